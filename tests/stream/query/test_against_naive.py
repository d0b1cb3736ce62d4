"""The matcher against one that reads a post word by word, and shares no code with it."""

import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from brandpulse.stream.brands import Brand
from brandpulse.stream.matcher import Matcher
from brandpulse.stream.post import Post

# Each word of a query, and the words of a post that are spellings of it.
SPELLINGS = {
    "acme": {"acme"},
    "acmes": {"acmes"},
    "late": {"late"},
    "hoa": {"hoa"},
    "hòa": {"hòa", "hoà", "hoa"},
    "đẹp": {"đẹp", "dep"},
}
POST_WORDS = sorted({"hóa", "dẹp", "macme", "the"}.union(*SPELLINGS.values()))

words = st.sampled_from(sorted(SPELLINGS))
terms = st.one_of(
    st.tuples(st.just("word"), st.sampled_from(["", "", "@", "#", "$"]), words),
    st.tuples(st.just("phrase"), words, words),
    st.tuples(st.just("prefix"), st.sampled_from(["ac", "acme", "la"])),
)
queries = st.recursive(
    terms | st.tuples(st.just("near"), terms, terms, st.integers(0, 2)) | st.just(("author", "sam")),
    lambda inner: st.tuples(st.sampled_from(["AND", "OR", "NOT"]), inner, inner),
    max_leaves=5,
)
tokens = st.tuples(
    st.sampled_from([" ", " ", "\n ", ", ", "… "]),
    st.sampled_from(["", "", "", "@", "#", "$"]),
    st.sampled_from(POST_WORDS),
    st.sampled_from([str.lower, str.upper, str.title]),
)
posts = st.tuples(
    st.lists(tokens, max_size=8), st.sampled_from(["NFC", "NFD"]), st.sampled_from([None, "Sam"])
)


def spell(query):
    match query:
        case "word", sign, word:
            return sign + word
        case "phrase", first, second:
            return f'"{first} {second}"'
        case "prefix", start:
            return start + "*"
        case "near", left, right, distance:
            return f"{spell(left)} NEAR/{distance} {spell(right)}"
        case "author", name:
            return "author:" + name
        case operator, left, right:
            return f"({spell(left)} {operator} {spell(right)})"


def places(term, post):
    """The first and last word of each occurrence."""
    for at, (_, sign, word, _) in enumerate(post):
        match term, post[at + 1 : at + 2]:
            case ("word", wanted, name), _ if word in SPELLINGS[name] and wanted in ("", sign):
                yield at, at
            case ("prefix", start), _ if word.startswith(start):
                yield at, at
            case ("phrase", first, second), [(gap, "", following, _)] if gap.isspace():
                if word in SPELLINGS[first] and following in SPELLINGS[second]:
                    yield at, at + 1


def holds(query, post, author):
    match query:
        case "author", _:
            return author is not None
        case "near", left, right, distance:
            pairs = [(a, b) for a in places(left, post) for b in places(right, post)]
            return any(0 <= max(b[0] - a[1], a[0] - b[1]) - 1 <= distance for a, b in pairs)
        case "AND" | "OR" | "NOT" as operator, left, right:
            left, right = holds(left, post, author), holds(right, post, author)
            return {"AND": left and right, "OR": left or right, "NOT": left and not right}[operator]
    return any(places(query, post))


def write(post, form):
    return unicodedata.normalize(form, "".join(gap + sign + case(word) for gap, sign, word, case in post))


@settings(max_examples=200)
@given(st.lists(queries, min_size=1, max_size=4), st.lists(posts, min_size=3, max_size=8))
def test_both_find_the_same_brands(queries, posts):
    matcher = Matcher([Brand(str(number), "Acme", spell(query)) for number, query in enumerate(queries)])
    batch = [Post("test", "1", write(post, form), author=author) for post, form, author in posts]
    found = matcher.match(batch)
    assert [set(mentions) for mentions in found] == [
        {str(number) for number, query in enumerate(queries) if holds(query, post, author)}
        for post, _, author in posts
    ]
    assert found == [matcher.match([post])[0] for post in batch]
