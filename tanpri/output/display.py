"""Draws posts in a terminal. A post's text is never markup or a control sequence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import orjson
import regex
from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

from model.details.records import Details
from model.verdict import Verdict
from stream.kafka.subscribe import headers_of

_BAR_WIDTH = 40
# Control characters, and the marks that reverse the direction of the text after them.
_UNSAFE = regex.compile(r"[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]")
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def inert(text: str) -> str:
    """Keeps the length, so that keyword offsets still hold."""
    return _UNSAFE.sub(" ", text)


def show(record: Any) -> None:
    try:
        console.print(request_line(orjson.loads(record.value or b"")))
    except (ValueError, KeyError, TypeError):
        console.print(inert(as_json(record).decode()))


def request_line(event: dict[str, Any]) -> Text:
    text = Text(inert(event["text"]))
    keywords = event["keywords"][:3]
    for keyword in keywords:
        text.stylize("bold reverse", keyword["start"], keyword["end"])
    details = inert("keywords: " + ", ".join(keyword["word"] for keyword in keywords))
    if event["needs"]:
        details += inert("   needs: " + ", ".join(event["needs"]))
    heading = inert(f"{event['score']:.2f} {event['lang'] or '':<3}")
    below = "".join(f"\n{'':9}{line}" for line in [details, *_detail_lines(event)])
    return Text.assemble((heading, "cyan"), " ", text, (below, "dim"))


def _detail_lines(event: Mapping[str, Any]) -> list[str]:
    """Where, then who and how urgent. An event from the first release has none of it."""
    position = event.get("position")
    where = {
        "where": " / ".join(place["text"] for place in event.get("locations", ())),
        "position": position and _position(position),
    }
    who = {
        "urgency": event.get("urgency") and f"{event['urgency']:.2f}",
        "people": event.get("people")
        and ("at least " if event.get("people_at_least") else "") + str(event["people"]),
        "signs": ", ".join(event.get("signs", ())).replace("_", " "),
        "phone": ", ".join(phone["number"] for phone in event.get("phones", ())),
        "from": event.get("author"),
        "reply to": event.get("reply_to"),
        "confirmed": event.get("confirmed") and "by a person",
    }
    lines = ("   ".join(f"{k}: {v}" for k, v in line.items() if v) for line in (where, who))
    return [inert(line) for line in lines if line]


def _position(position: Mapping[str, Any]) -> str:
    longitude, latitude = position["coordinates"]
    # In the order that a map's search box takes.
    point = f"{latitude:.5f}, {longitude:.5f} within {position['radius_m']:,} m"
    return f"{point} ({position['name']})" if position["name"] else point


def as_json(record: Any) -> bytes:
    """An event as it is. A dead letter, or anything else that is not JSON, is wrapped."""
    headers = headers_of(record)
    try:
        if "reason" not in headers:
            return orjson.dumps(orjson.loads(record.value or b"null"))
    except orjson.JSONDecodeError:
        pass
    value = (record.value or b"").decode(errors="backslashreplace")
    return orjson.dumps({"headers": headers, "value": value})


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    drawn = Table(*header, title=inert(title), title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        drawn.add_row(*(Text(inert(cell)) for cell in row))
    # A pipe has no width to fit, and a cut figure would be a wrong one.
    Console(markup=False, emoji=False, width=None if console.is_terminal else 200).print(drawn)


def figures(title: str, rows: Mapping[str, Mapping[str, float]]) -> None:
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    table(
        title,
        ["", *(name.replace("_", " ") for name in names)],
        [[label, *(_figure(row.get(name)) for name in names)] for label, row in rows.items()],
    )


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def explanation(text: str, verdict: Verdict, details: Details) -> None:
    label = "request" if verdict.is_request else "other"
    console.print(Text.assemble((f"{verdict.score:.2f} {label}", "cyan"), "  ", inert(text)))
    needs = [f"needs: {', '.join(verdict.needs)}"] if verdict.needs else []
    for line in [*needs, *_detail_lines(asdict(details))]:
        console.print(f"  {line}")
    width = max((cell_len(word.word) for word in verdict.attention), default=0)
    for word in verdict.attention:
        bar = "█" * round(_BAR_WIDTH * word.weight)
        padded = set_cell_size(inert(word.word), min(width, _BAR_WIDTH))
        console.print(Text.assemble(f"  {padded} {word.weight:.2f} ", (bar, "red")))
