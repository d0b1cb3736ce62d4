import io
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import xlsxwriter

from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.formats.records import decode_record
from brandpulse.stream.post import Post, Rejection
from tests.stream.formats.shapes import WRITTEN, X_ID

CLEAN = (
    "id,created_at,author,followers,text\n"
    '1,2026-03-02 18:30:00,mai,1200,"Café, “Acme”\nsaid ""no"""\n'
    "2,2026-03-14 18:30:00,bob,,I don’t mind\n"
)
POSTS = [
    Post("other", "1", 'Café, “Acme”\nsaid "no"', WRITTEN, author="mai", followers=1200),
    Post("other", "2", "I don’t mind", WRITTEN + 12 * 86_400_000, author="bob"),
]
HEADER, BODY = CLEAN.split("\n", 1)
SAIGON = ZoneInfo("Asia/Ho_Chi_Minh")


def delimited(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"Café{delimiter}", "Café,")


def workbook(*sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy", "remove_timezone": True}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return file.getvalue()


RESAVED = {
    "clean": CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "Unicode text": delimited("\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "semicolons": delimited(";"),
    "spaces after commas": delimited(", "),
    "sep line": "sep=;\n" + delimited(";"),
    "titles": "Comments\nTitle,March; all\nDate,2026-03-15\n\n,,,,\n" + CLEAN,
    "group names": "Post,,Author,,\n" + CLEAN,
    "other names": "Comment ID,Date ,User Name,Follower Count,BODY\n" + BODY,
    "Vietnamese names": "ID,Ngày đăng,Tác giả,Người theo dõi,Nội dung\n" + BODY,
    "empty rows": CLEAN.replace("\n2,", "\n\n  \n,,,,\n2,") + ",,,,\n\n",
    "two files joined": CLEAN.replace("\n2,", f"\n\ufeff{HEADER}\n2,"),
    "a wrapped name": CLEAN.replace("followers", '"Follower\ncount"'),
    "code fence": f"```csv\n{CLEAN}```\n",
    "trailing commas": CLEAN.replace('"""\n', '""",\n').replace("mind", "mind,,"),
    "numbers with points": CLEAN.replace("\n1,", "\n1.0,").replace("1200", "1.200"),
    "day first": CLEAN.replace("2026-03-02", "02/03/2026").replace("2026-03-14", "14/03/2026"),
    "month first": CLEAN.replace("2026-03-02", "3/2/26").replace("2026-03-14", "3/14/26"),
    "date and time apart": CLEAN.replace("created_at", "Date,Time").replace(" 18:30", ",18:30"),
    "xlsx": workbook(
        [["Summary"]],
        [
            [],
            ["Mentions in March"],
            HEADER.split(","),
            [1, datetime(2026, 3, 2, 18, 30, tzinfo=UTC), "mai", 1200, POSTS[0].text],
            [],
            [2, "2026-03-14 18:30", "bob", None, POSTS[1].text],
        ],
    ),
}


@pytest.mark.parametrize("content", RESAVED.values(), ids=RESAVED)
def test_a_resaved_table_reads_the_same(read, content):
    assert read(content) == POSTS


def test_an_accent_far_into_the_file_settles_its_encoding_and_the_user_is_told(read, caplog):
    content = "text\n" + "plain words\n" * 20_000 + "café\nI don’t\n"
    assert [post.text for post in read(content.encode("cp1252"))[-2:]] == ["café", "I don’t"]
    assert "Windows-1252" in caplog.text


def test_an_accent_after_the_first_mebibyte_is_not_guessed_at(read):
    content = ("text\n" + f"{'plain ' * 1000}\n" * 200 + "café\n").encode("cp1252")
    assert "--encoding" in read(content)[-1].reason
    assert read(content, encoding="cp1252")[-1].text == "café"


def test_a_stray_byte_spoils_only_its_row(read):
    first, bad, last = read("text\ntệ quá\n".encode() + b"caf\xe9\n" + "đều ổn\n".encode())
    assert (first.text, last.text) == ("tệ quá", "đều ổn")
    assert "--encoding" in bad.reason


def test_a_named_encoding(read):
    assert read("text\nđơn hàng\n".encode("cp1258"), encoding="windows-1258")[0].text == "đơn hàng"


@pytest.mark.parametrize("opening", [b"plain", "ï¿½".encode("latin-1"), b"\x8d"])
def test_sentiment140(read, opening):
    row = b'"0","%d","Mon Mar 02 11:30:00 PDT 2026","NO_QUERY","mai","%s"\n'
    posts = read(row % (1, opening) + row % (2, b"caf\xe9 &amp; th\xe9"))
    assert posts[1] == Post("x", "2", "café & thé", WRITTEN, author="mai")


def test_brandwatch(read):
    rows = [
        ["Report:", "Bulk Mentions Download"],
        ["Brand:", "Acme"],
        [],
        [
            "Query Name",
            "Date",
            "Title",
            "Url",
            "Page Type",
            "Author",
            "Full Text",
            "Resource Id",
            "X Followers",
        ],
        [
            "Acme",
            "2026-03-02 18:30:00.0",
            "A…",
            f"http://twitter.com/mai/statuses/{X_ID}",
            "",
            "mai",
            "A b",
            "f1",
            9,
        ],
        ["Acme", "2026-03-02 18:30:00.0", "News", "http://news.example/1", "news", "", "Long", "f2", ""],
    ]
    for content in (workbook(rows), "".join(",".join(map(str, row)) + "\n" for row in rows)):
        tweet, news = read(content, zone=SAIGON)
        assert (tweet.source, tweet.id, tweet.text, tweet.followers) == ("x", X_ID, "A b", 9)
        assert (news.source, news.id, news.created_at) == ("news", "f2", WRITTEN)


X_LINK = f"https://twitter.com/mai/statuses/{X_ID}"
EXPORTS = {
    "Meltwater": "Date,URL,Opening Text,Hit Sentence,Source,Tweet Id,Twitter Screen Name,Twitter Followers\n"
    f'02-Mar-2026 06:30PM,{X_LINK},Acme,,Twitter,"""{X_ID}""",mai,9\n',
    "Sprinklr": "UniversalMessageId,SenderScreenName,Sender Followers Count,Message,CreatedTime,Permalink\n"
    f"TWITTER_2_{X_ID},mai,9,Acme,2026-03-02 18:30:00,{X_LINK}\n",
    "rtweet": "status_id,created_at,screen_name,text,source,followers_count,retweet_status_id\n"
    f"x{X_ID},2026-03-02 18:30:00,mai,Acme,Twitter Web App,9,NA\n",
}


@pytest.mark.parametrize("content", EXPORTS.values(), ids=EXPORTS)
def test_another_tools_export_gives_the_post_that_the_api_does(read, content):
    [post] = read(content)
    assert (post.source, post.id, post.text) == ("x", X_ID, "Acme")
    assert (post.created_at, post.author, post.followers, post.repost_of) == (WRITTEN, "mai", 9, None)


def test_twarcs_csv_has_spelt_line_breaks_and_the_originals_numbers_on_a_repost(read):
    header = "id,conversation_id,referenced_tweets.retweeted.id,text,public_metrics.retweet_count,__twarc.url"
    assert read(f"{header}\n2,2,1,Bad:\\nAcme,900,\n") == [Post("x", "2", "Bad:\nAcme", repost_of="1")]


@pytest.mark.parametrize(
    ("written", "source"),
    [
        ("https://www.forum.example/t/1", "forum.example"),
        ("Twitter for iPhone", "x"),
        ("Reddit.com", "reddit"),
    ],
)
def test_a_source_that_is_a_link_or_an_app(read, written, source):
    assert read(f"text,source\na,{written}\n")[0].source == source


@pytest.mark.parametrize(("column", "hours"), [("date", -7), ("Date (UTC)", 0)])
def test_a_time_with_no_offset_is_local_unless_its_column_says_utc(read, column, hours):
    [post] = read(f"{column},text\n2026-03-02 18:30,a\n", zone=SAIGON)
    assert post.created_at == WRITTEN + hours * 3_600_000


@pytest.mark.parametrize("others", ["", "14/03/2026,b\n03/14/2026,c\n"])
def test_dates_that_the_file_does_not_settle_need_the_flag(read, others):
    content = f"date,text\n02/03/2026 18:30,a\n{others}"
    with pytest.raises(BrandpulseError, match=r'posts.csv:2: the date "02/03/2026".*--dates day-first'):
        read(content)
    assert read(content, dates="day-first")[0].created_at == WRITTEN


def test_two_possible_texts_need_the_flag(read):
    content = "Body,Comment,Comments\na,b,3\n"
    with pytest.raises(BrandpulseError, match=r'"Body" or "Comment"; say which with --column text='):
        read(content)
    assert read(content, columns=["text=body"])[0].text == "a"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ([], r'no "text" column.*"Who", "Said".*--column text='),
        (["text=Said", "author=Whom"], 'no "Whom" column'),
    ],
)
def test_a_missing_column_is_named(read, columns, message):
    with pytest.raises(BrandpulseError, match=message):
        read("Who,Said\nmai,Acme\n", columns=columns)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('2,"never closed,bob', "quote"),
        ("2,a comma, unquoted,bob", "4 cells"),
        ("2,,bob", "empty"),
        ("2," + "long " * 30_000 + ",bob", "over the limit of 100,000"),
    ],
    ids=range(4),
)
@pytest.mark.parametrize("after", ["c", '"c"'])
def test_a_bad_row_is_rejected_and_its_neighbours_are_read(read, row, cause, after):
    first, bad, third, fourth = read(f'id,text,author\n1,"a\na",mai\n{row}\n3,b,eve\n4,{after},eve\n')
    assert [first.text, third.text, fourth.text] == ["a\na", "b", "c"]
    assert cause in bad.reason
    assert bad.position.endswith("posts.csv:4")
    assert bad.raw.startswith(b"{")


def test_a_rejected_row_can_be_mended_and_sent_again(read):
    [bad] = read(
        "No,When,Said\n7,someday,Acme\n", columns=["text=Said", "id=No", "created_at=When"], source="Shop"
    )
    assert isinstance(bad, Rejection)
    mended = bad.raw.replace(b"someday", b"2026-03-02T18:30Z")
    assert decode_record(mended, "p") == [Post("shop", "7", "Acme", WRITTEN)]


def test_a_rejection_in_a_workbook_names_the_row_that_excel_shows(read):
    [bad] = read(workbook([[], [], ["date", "text"], ["someday", "a"]]), "book.xlsx")
    assert bad.position.endswith("book.xlsx:4")


def test_unquoted_texts(read):
    assert [post.text for post in read('text\nfine, really\n"Great" shop\n')] == [
        "fine, really",
        '"Great" shop',
    ]
    assert [post.text for post in read('id\ttext\n1\t"so, it\n2\t"a" b\n')] == ['"so, it', '"a" b']


@pytest.mark.parametrize(
    ("written", "followers"),
    [
        *(
            (text, 12_300)
            for text in ("12,300", "12.300", "12\u00a0300", "12300.0", "1.23E+04", "12.3K", "１２３００")
        ),
        *((text, None) for text in ("", "n/a", "#REF!", "NaN", "inf", "-1", "1e99", "about 5")),
        ("0", 0),
    ],
)
def test_counts(read, written, followers):
    assert read(f"text;followers\na;{written}\n")[0].followers == followers


def test_a_row_of_words_that_are_also_column_names_is_not_the_header(read):
    posts = read("Body,Type,Role\nAcme is bad,comment,user\nAcme is good,post,user\n")
    assert [post.text for post in posts] == ["Acme is bad", "Acme is good"]


def test_a_title_is_read_with_its_body(read):
    content = "title,body\nAcme is bad,Never again\nAcme is down,\n"
    assert [post.text for post in read(content)] == ["Acme is bad\n\nNever again", "Acme is down"]
    assert read(content, columns=["text=body"])[0].text == "Never again"
