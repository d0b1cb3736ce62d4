import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brandpulse.inference.language.codes import language_code
from brandpulse.inference.language.detector import LanguageDetector
from brandpulse.inference.sentiment import Passage

POSTS = {
    "en": [
        "Two hours on hold and still no refund",
        "nah bruh dat ting peng af",
        "sooooo gooood omggg yesss",
        "Ha Noi and Ho Chi Minh flights were delayed",
        "Los Angeles to San Jose delayed",
        "banh mi and pho for lunch",
        "I love sushi 寿司",
        "great show #방탄소년단 #사랑해",
        "@el_gato_de_la_casa #LaVidaEsBella https://example.com/la-casa-de-papel nice",
        "𝐆𝐫𝐞𝐚𝐭 𝐬𝐞𝐫𝐯𝐢𝐜𝐞",
        "¯\\_(ツ)_/¯",
        "ಠ_ಠ",
        "gracias",
        "meh",
        "😡😡",
        "\ud83d",
        "",
    ],
    "vi": [
        "Giao hàng quá chậm",
        unicodedata.normalize("NFD", "Dịch vụ quá tệ"),
        "hoa phat giao hang cham, that vong qua",
        "GIAO HANG QUA CHAM",
        "sp ok",
        "k thich",
        "ship nhanh, good quality",
        "shop rep inbox cham",
        "đẹppppp",
        "tệ",
        "ngon",
    ],
    "es": ["El paquete llegó tarde y nadie contesta", "muy malo", "PESIMO SERVICIO, NO LO RECOMIENDO"],
    "fr": ["Le service client ne répond jamais", "Très déçu"],
    "de": ["Der Service ist eine Katastrophe"],
    "pt": ["Não gostei do atendimento de vocês"],
    "it": ["Il pacco è arrivato rotto, che delusione"],
    "nl": ["Mijn pakket is weer niet bezorgd"],
    "tr": ["Kargom hala gelmedi, çok kötü"],
    "id": ["Pengirimannya lama banget, kecewa aku"],
    "tl": ["Ang pangit ng serbisyo nila"],
    "ar": ["الخدمة سيئة جدا"],
    "fa": ["کیفیت خیلی بد بود"],
    "th": ["บริการแย่มาก"],
    "ja": ["配送が遅すぎる", "iPhone 15 Pro Max 買った"],
    "zh": ["服务太差了"],
    "ko": ["배송이 너무 느려요"],
    "hi": ["सेवा बहुत खराब है"],
    "ru": ["Ужасный сервис", "ужасно"],
    "uk": ["Дуже поганий сервіс"],
    "und": ["Zerbitzua oso txarra izan da eta nire dirua itzultzea nahi dut"],
}


def detect(text, tag=None, served=("en", "vi")):
    [language] = LanguageDetector(served).detect([Passage(text, language=tag)])
    return language


@pytest.mark.parametrize("language", POSTS)
def test_posts_are_named(language):
    found = LanguageDetector().detect([Passage(text) for text in POSTS[language]])
    assert list(zip(POSTS[language], found, strict=True)) == [(text, language) for text in POSTS[language]]


@pytest.mark.parametrize(
    ("text", "tag", "language"),
    [
        ("haha nice one", "tl", "en"),
        ("so slow", "ja", "en"),
        ("gracias", "es", "en"),
        ("😡", "es", "en"),
        ("El paquete llegó tarde y nadie contesta", "en", "es"),
        ("giao hang qua cham", "en", "vi"),
        ("Two hours on hold and no refund", "vi", "en"),
        ("ok", "vi-VN", "vi"),
        ("👍", "vi", "vi"),
        ("No me gusta", "es", "es"),
        (POSTS["und"][0], "eu", "eu"),
        ("配送遅延", "ja", "ja"),
    ],
)
def test_a_tag_only_tips_a_close_call(text, tag, language):
    assert detect(text, tag) == language


def test_a_model_for_a_rarer_language_gets_its_posts():
    assert detect(POSTS["und"][0], served=("eu", "en", "vi")) == "eu"
    assert detect(POSTS["es"][0], served=("eu", "en", "vi")) == "es"
    assert detect("Много лошо обслужване", served=("bg", "en", "vi")) == "bg"


@given(st.lists(st.text() | st.sampled_from([text for texts in POSTS.values() for text in texts])))
def test_neighbours_change_nothing(texts):
    detector = LanguageDetector()
    passages = [Passage(text) for text in texts]
    assert detector.detect(passages) == [detector.detect([passage])[0] for passage in passages]


def test_tags_are_reduced_to_one_code():
    tags = ["EN-gb", "pt_BR", "in", "fil", "Vietnamese", "und", "qme", "", None, "not a tag"]
    assert list(map(language_code, tags)) == ["en", "pt", "id", "tl", "vi", None, None, None, None, None]
