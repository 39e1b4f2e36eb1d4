import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.words import MAX_CHARACTERS
from stream.posts import Post, Record, Unreadable, parse
from stream.process import process
from tests import tiny


def read(value):
    return parse(Record(value, "tweets:1:7"))


@pytest.mark.parametrize(
    ("value", "post_id", "text"),
    [
        (b'{"id": 123456789012345678901234, "text": "dlo"}', "123456789012345678901234", "dlo"),
        (b'{"id": 0, "text": "dlo"}', "0", "dlo"),
        (b'\xef\xbb\xbf{"text": "dlo"}', "tweets:1:7", "dlo"),
        (b'{"id": {}, "lang": [], "text": "cut \\ud83d"}', "tweets:1:7", "cut \ufffd"),
        (b"[URGENT] water", "tweets:1:7", "[URGENT] water"),
        (b"911", "tweets:1:7", "911"),
    ],
)
def test_posts_are_read(value, post_id, text):
    assert read(value) == Post("plain", post_id, text)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2010-01-17T04:30:00-05:00", "2010-01-17T09:30:00Z"),
        (1263720600, "2010-01-17T09:30:00Z"),
        ("20100117", "20100117"),
        ("01/02/2010", "01/02/2010"),
        ("2010-01-17 09:30", "2010-01-17 09:30"),
    ],
)
def test_a_time_becomes_utc_only_where_its_zone_is_known(written, expected):
    assert read(json.dumps({"text": "x", "created_at": written}).encode()).created_at == expected


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (b"caf\xe9", "not UTF-8"),
        ("dlo".encode("utf-16-le"), "not UTF-8"),
        (b'{"text": "cut', "broken JSON"),
        (b'{"text": 5}', '"text"'),
        (b'[{"text": "x"}]', "array"),
        (b"[" * 100_000, "nested"),
        (b"x" * (MAX_CHARACTERS + 1), "characters"),
    ],
    ids=range(7),
)
def test_an_unreadable_record_names_the_cause(value, reason):
    with pytest.raises(Unreadable, match=reason):
        read(value)


@given(st.lists(st.binary(max_size=30) | st.text().map(lambda t: json.dumps({"text": t}).encode())))
def test_any_batch_gives_one_outcome_for_each_record(tiny_classifier, values):
    outcomes = process([Record(value, "origin") for value in values], tiny_classifier)
    assert len(outcomes) == len(values)
    for outcome in outcomes:
        if outcome and not isinstance(outcome, Unreadable):
            event = json.loads(outcome.to_json())
            for keyword in event["keywords"]:
                assert event["text"][keyword["start"] : keyword["end"]] == keyword["word"]


def test_an_event_id_repeats_only_for_the_same_platform_id_and_text(tiny_classifier):
    post = {"id": "1", "text": tiny.REQUEST}
    posts = [post, post, post | {"id": "2"}, post | {"text": "x"}, post | {"platform": "sms"}]
    records = [Record(json.dumps(p).encode(), f"t:0:{n}") for n, p in enumerate(posts)]
    ids = [event.event_id for event in process(records, tiny_classifier)]
    assert ids[0] == ids[1]
    assert len(set(ids)) == 4
