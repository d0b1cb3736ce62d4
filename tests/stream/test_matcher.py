import unicodedata

import pytest

from brandpulse.stream.brands import Brand
from brandpulse.stream.errors import BrandpulseError
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.post import Post


def named(brand, text, **fields):
    """The words that name the brand in the text, or None if it does not match."""
    [mentions] = Matcher([brand]).match([Post("test", "1", text, **fields)])
    return [text[start:end] for start, end in mentions[brand.id]] if mentions else None


def acme(query):
    return Brand("acme", "Acme", query)


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Grab", "grabbed lunch", None),
        ("Grab", "@grabbag hi", None),
        ("Grab", "@GrabBag @grab_fan #grabbag", None),
        ("Grab", "Grab's driver was kind", ["Grab"]),
        ("Grab", "#GrabTet vui quá", ["#Grab"]),
        ("Grab", "#LoveGrab #love_grab #Grab2026 #GRABFail", ["Grab", "grab", "#Grab", "#GRAB"]),
        ("Acme", "Acme😡😡", ["Acme"]),
        ("Acme", "my Acme order came💓💓💓", ["Acme"]),
        ("Acme", "I don’t like ACME", ["ACME"]),
        ("Acme", "@acme, #acme and $ACME", ["@acme", "#acme", "$ACME"]),
        ("Acme", "𝐀𝐜𝐦𝐞 and Ａｃｍｅ and Acme™", ["𝐀𝐜𝐦𝐞", "Ａｃｍｅ", "Acme"]),
        ("Acme", "Acmeは最悪", ["Acme"]),
        ("Acme", "https://example.test/acme#AcmeNews or sam@acme.example", None),
        ("Acme", "thanks@acme and @acme@social.example", ["@acme", "@acme"]),
        ("Acme", "\ud83d\0acme", ["acme"]),
        ("Hòa Phát", "Hòa Phát giao hàng quá tệ", ["Hòa Phát"]),
        ("Hòa Phát", nfd("Tệ quá, Hòa Phát ạ"), [nfd("Hòa Phát")]),
        ("Hòa Phát", "Hoà Phát giao hàng quá tệ", ["Hoà Phát"]),
        (nfd("Hoà Phát"), "HÒA PHÁT", ["HÒA PHÁT"]),
        ("Hòa Phát", "hoa phat giao hang cham, that vong qua", ["hoa phat"]),
        ("Hòa Phát", nfd("#hoaphat #YêuHòaPhát"), ["#hoaphat", nfd("HòaPhát")]),
        ("Hòa Phát", "hóa phát", None),
        ("Thúy Hà", nfd("mua ở Thuý Hà"), [nfd("Thuý Hà")]),
        ("Đông Á", "dong a, Ðông Á", ["dong a", "Ðông Á"]),
        ("Cộng", "công ty", None),
        ("Tiki", "tí kì", None),
        ("Be", "em bé", None),
        ("Nestlé", "nestle", ["nestle"]),
        ("Nestle", nfd("Nestlé, #NestléFail"), [nfd("Nestlé"), nfd("#Nestlé")]),
        ("L'Oreal", "L’Oréal and loréal", ["L’Oréal", "loréal"]),
        ("Tiki", "#tíkì", None),
        ("Virgin America", "@VirginAmerica #virginamerica", ["@VirginAmerica", "#virginamerica"]),
        ("Virgin America", "virgin \n america @virgin_america", ["virgin \n america", "@virgin_america"]),
        ("Virgin America", "olive oil, virgin. America loves it", None),
        ("AT&T", "at&t, AT & T, @ATT, #ATTFail", ["at&t", "AT & T", "@ATT", "#ATT"]),
        ("H&M", "hm, h m", None),
        ("McDonald's", "McDonald’s, mcdonalds, @McDonalds", ["McDonald’s", "mcdonalds", "@McDonalds"]),
        ("Ben & Jerry's", "ben & jerrys", ["ben & jerrys"]),
        ("Ben & Jerry's", "Ben and Jerry's, ben and jerrys", ["Ben and Jerry's", "ben and jerrys"]),
        ("Ben & Jerry's", "@benandjerrys #BenAndJerrysFail", ["@benandjerrys", "#BenAndJerrys"]),
        ("Ben & Jerry's", "Ben Jerry's, Ben. And Jerry's", None),
        ("H&S", "hands #hands", None),
        ("Coca-Cola", "coca cola, CocaCola", ["coca cola", "CocaCola"]),
        ("Dr. Pepper", "dr pepper", ["dr pepper"]),
        ("Disney+", "disney, Disney+ and disney", ["Disney+"]),
        ("Yahoo!", "yahoo mail", ["yahoo"]),
        ("@acme", "acme #acme @Acme", ["@Acme"]),
        ("OR", "this or that", ["or"]),
        ("Яндекс", "ЯНДЕКС, яндекса", ["ЯНДЕКС"]),
        ("Weißbräu", "Weißbräu, weißbrau", ["Weißbräu", "weißbrau"]),
        ("Virgin America", "Virgin\u200b Americaʼs", ["Virgin\u200b America"]),
        ("น้ำทิพย์", "ซื้อน้ำทิพย์มา", ["น้ำทิพย์"]),
        ("Bĳenkorf", "de Bĳenkorf, de bijenkorf", ["Bĳenkorf", "bijenkorf"]),
        ("Studio 8½", "at Studio 8½ today, not Studio 81", ["Studio 8½"]),
        ("Ac\u00adme\u200e", "Ac\u00adme or Acme", ["Ac\u00adme", "Acme"]),
        ("Ac\u200bme", "Ac\u200bme or Acme", ["Ac\u200bme", "Acme"]),
        ('Toys "R" Us', "Toys “R” Us, toys r us", ["Toys “R” Us", "toys r us"]),
        ("삼성", nfd("삼성은"), [nfd("삼성")]),
    ],
)
def test_a_name_matches_as_people_write_it(name, text, expected):
    assert named(Brand.from_name(name), text) == expected


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("acme AND (delayed OR flight)", "acme flight delayed", ["acme"]),
        ("(delayed OR flight) AND acme", "acme flight delayed", ["acme"]),
        ("acme flight", "acme train", None),
        ("roadrunner AND terrible", "terrible roadrunner", ["roadrunner"]),
        ("acme NOT cartoon", "acme cartoon", None),
        ("acme AND NOT (cartoon OR film)", "acme anvil", ["acme"]),
        ("@acme OR acme anvil NOT cartoon", "acme anvil cartoon by @acme", ["@acme"]),
        ("terrible NEAR/2 acme", "Acme's so very terrible", ["Acme"]),
        ("acme NEAR/2 terrible", "acme is so very terrible", None),
        ("acme NEAR/0 (bad OR poor)", "poor, acme", ["acme"]),
        ("acme NEAR/1 tệ", nfd("acme thật tệ"), ["acme"]),
        ("acme NEAR/3 acme", "acme", None),
        ("acm*", "Acmes #AcmesSuck #acmsucks macme", ["Acmes", "#Acme", "#acm"]),
        ('"road run*"', "the road runner ran", ["road runner"]),
        ("“road runner”", "road-runner", ["road-runner"]),
        ('"acme sucks" OR #acmefail', "acme sucks #acmefail", ["acme", "#acme"]),
        ("@acmecare", "@AcmeCare", ["@AcmeCare"]),
        ("#acme", "#AcmeSucks @acme acme", None),
        ("$ACME", "$acme up", ["$acme"]),
        ("acme AND 😡", "acme😡", ["acme"]),
        ('road OR "road runner" OR runner', "road runner", ["road runner"]),
    ],
)
def test_spans_cover_the_name_and_leave_the_context_readable(query, text, expected):
    assert named(acme(query), text) == expected


def test_every_word_of_the_name_is_covered():
    brand = Brand("kb", "Killer Burger", "burger AND killer AND opens")
    assert named(brand, "Killer Burger opens at nine") == ["Killer", "Burger"]


def test_an_author_stands_for_the_brand():
    assert named(acme("author:@AcmeHQ"), "hello", author="acmehq") == []
    assert named(acme('author:"Acme HQ" AND sorry'), "sorry", author="Acme HQ") == []
    assert named(acme("author:acmehq"), "hello") is None
    assert named(acme("acme NOT author:acmehq"), "acme", author="@AcmeHQ") is None


def test_a_language_is_detected_when_the_post_gives_none():
    vietnamese, english = "Acme giao hàng quá chậm", "Acme was late with my order"
    assert named(acme("lang:vi AND acme"), vietnamese) == ["Acme"]
    assert named(acme("lang:vi AND acme"), english) is None
    assert named(acme("acme NOT lang:vi"), english) == ["Acme"]
    assert named(acme("lang:vi"), vietnamese, language="vi") == []


def test_a_claim_takes_the_post_and_its_comments():
    matcher = Matcher([Brand("acme", "Acme", "acme", claims=("v1",)), Brand("ad", "Ad", "", claims=("v1",))])
    posts = [
        Post("test", "v1", "our film"),
        Post("test", "2", "lovely", thread="v1"),
        Post("test", "3", "Acme!", reply_to="v1"),
        Post("test", "4", "lovely", thread="v2"),
    ]
    claimed = {"acme": [], "ad": []}
    assert matcher.match(posts) == [claimed, claimed, {"acme": [(0, 4)], "ad": []}, {}]


def test_two_brands_each_get_their_own_spans():
    matcher = Matcher([Brand.from_name("Acme"), Brand.from_name("Globex")])
    post = Post("test", "1", "Globex lost my order again, so glad I moved to Acme")
    assert matcher.match([post]) == [{"globex": [(0, 6)], "acme": [(47, 51)]}]


def test_a_phrase_does_not_run_into_the_next_post():
    posts = [Post("test", "1", "virgin"), Post("test", "2", "america"), Post("test", "3", "")]
    assert Matcher([Brand.from_name("Virgin America")]).match(posts * 200) == [{}] * 600


def test_a_brand_at_the_end_of_a_long_post_is_found():
    assert named(acme("acme NEAR/1 trip OR acme"), "word " * 3000 + "Acme ruined my trip.") == ["Acme"]


def test_no_brands_and_no_posts():
    assert Matcher([]).match([Post("test", "1", "#Acme")]) == [{}]
    assert Matcher([acme("acme")]).match([]) == []


def test_the_id_of_a_name_is_lower_case_with_hyphens():
    assert Brand.from_name(" Virgin  America ").id == "virgin-america"
    assert Brand.from_name(nfd("Hòa Phát")).id == "hòa-phát"


@pytest.mark.parametrize("name", ["", "  ", "!!!"])
def test_a_name_needs_a_letter(name):
    with pytest.raises(BrandpulseError, match="no letter"):
        Brand.from_name(name)
