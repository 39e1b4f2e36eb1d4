import pytest

from model.text.keywords import Keyword, top
from model.text.words import read


@pytest.mark.parametrize(
    ("typed", "reading"),
    [
        ("we are trapped geo:29.76,-95.36", "we are trapped 📍"),
        ("at 29.76043, -95.36980 now", "at 📍 now"),
        ("40°26'46\"N 79°58'56\"W roof", "📍 roof"),
        ("call 0532 555 45 67 12 Mill Rd", "call ☎ 12 Mill Rd"),
        ("Mannerheimintie 160 040 5550167", "Mannerheimintie 160 ☎"),
        ("713-555-0194 7731 Lake Dr", "☎ 7731 Lake Dr"),
        ("Apt 12 555-0194", "Apt 12 ☎"),
        ("Ph-9876555210 or +91 98765 55510", "Ph- ☎ or ☎"),
        ("电话13855501000被困", "电话 ☎ 被困"),
    ],
)
def test_a_position_or_a_phone_number_is_read_as_one_sign(typed, reading):
    assert read(typed).text == reading
    assert not {"📍", "☎"} & set(read(typed, version=2).text)


@pytest.mark.parametrize(
    "typed", ["on 06.02.2023", "in 2019-2020", "1,200 people", "Hwy 290 300 Main, 77026", "2.5 m"]
)
def test_other_figures_stay(typed):
    assert read(typed).text == typed


def test_words_after_a_placeholder_keep_their_places():
    typed = "+44 7700 900123 needs water"
    reading = read(typed)
    assert [typed[word.start : word.end] for word in reading.words] == ["needs", "water"]
    assert [reading.text[w.read_start : w.read_end] for w in reading.words] == ["needs", "water"]


@pytest.mark.parametrize(
    ("typed", "keywords"), [("And at roof on boat", ["roof", "boat"]), ("we are", ["we"])]
)
def test_a_function_word_is_a_keyword_only_if_there_is_no_other(typed, keywords):
    words = read(typed).words
    weighed = [Keyword(typed[w.start : w.end], 1 / (1 + w.start), w.start, w.end) for w in words]
    assert [keyword.word for keyword in top(weighed, words)] == keywords


def test_a_post_in_title_case_is_read_in_lower_case_but_a_short_address_is_not():
    plea = "my uncle has been missing since the landslide came down"
    assert read(plea.title()).text == plea
    assert read(plea.title(), version=2).text == plea.title()
    assert read("Rosa Lima 12 Mill Road").text == "Rosa Lima 12 Mill Road"
