import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.text import keywords
from model.text.words import read


def words_of(text):
    return [text[word.start : word.end] for word in read(text).words]


@pytest.mark.parametrize(
    "post",
    [
        "RT @relief_news: we need water & tents, now",
        "@a @b.bsky.social @c@example.org we need water & tents, now",
        "we need water &amp; tents, now https://example.org/a?b=c#water",
        "we need water &amp;amp; tents @cc, now pic.twitter.com/Ab1 www.example.org",
        "we need #water &#38; #tents, nowhttp://example.org http:/…",
        "@José_Pérez we need Bit.ly/Ab water Ann@Mail.com & tents, aid.ht/help now",
        "we need water & tents, https://example.org/地震 now",
        "WE NEED WATER & TENTS,\n\tNOW via @api me@example.org",
    ],
)
def test_markup_leaves_what_the_encoder_reads_unchanged(post):
    assert read(post).text == "we need water & tents, now"


def test_a_hashtag_is_one_word_that_the_encoder_reads_as_several():
    assert words_of("#NeedWater #SOSKerala#food") == ["NeedWater", "SOSKerala", "food"]
    assert read("#NeedWater #SOSKerala#food").text == "Need Water sos Kerala food"


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("😀𠮷 我们需要食物https://example.org和水", ["𠮷", "我们", "需要", "食物", "和", "水"]),
        ("助けてください水が必要", ["助けてください", "水が", "必要"]),
        ("น้ำท่วมต้องการอาหาร", ["น้ำ", "ท่วม", "ต้องการ", "อาหาร"]),
        ("पानी चाहिए।", ["पानी", "चाहिए"]),
        ("l'eau à Port-au-Prince", ["l'eau", "à", "Port-au-Prince"]),
        ("caf&eacute; &lt;3 water.food", ["caf&eacute;", "3", "water", "food"]),
    ],
)
def test_words_are_whole_in_every_script(post, expected):
    assert words_of(post) == expected


FRAGMENTS = ["&amp;", "&#x1F600;", "@x", "#", "http://a.b", "水", "が", "น้ำ", "İS", " ", "𠮷", "-"]


@given(st.lists(st.text(max_size=6) | st.sampled_from(FRAGMENTS)).map("".join))
def test_word_spans_are_ordered_and_within_the_post(post):
    reading = read(post)
    end = read_end = 0
    for word in reading.words:
        assert end <= word.start < word.end <= len(post)
        assert read_end <= word.read_start < word.read_end <= len(reading.text)
        assert not any(character.isspace() for character in post[word.start : word.end])
        end, read_end = word.end, word.read_end


def test_keywords_are_distinct_and_never_numbers():
    post = "+509 555-0100 tel5550100 Water water tents"
    words, weights = read(post, version=2).words, [0.3, 0.25, 0.2, 0.1, 0.09, 0.06]
    attention = {word.read_start: weight for word, weight in zip(words, weights, strict=True)}
    weighed = keywords.weigh(post, words, attention)
    assert [(k.word, k.weight) for k in keywords.top(weighed, words)] == [
        ("Water", 0.1),
        ("tents", 0.06),
    ]


@pytest.mark.parametrize(
    ("post", "heaviest"),
    [
        ("#Rubble my aunt is under the house #quake #Rubble", "aunt"),
        ("my aunt is under the #Rubble of the house #quake", "Rubble"),
        ("help us #Rubble", "Rubble"),
    ],
)
def test_the_hashtags_around_a_post_are_keywords_only_if_it_says_little_else(post, heaviest):
    words = read(post).words
    attention = {w.read_start: 0.5 if post[w.start : w.end] == "Rubble" else 0.01 for w in words}
    assert keywords.top(keywords.weigh(post, words, attention), words)[0].word == heaviest
