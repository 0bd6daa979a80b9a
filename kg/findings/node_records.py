"""From a count of lymph nodes to its finding, which may be one that an earlier statement began."""

from typing import NamedTuple

from kg.findings.reading import Reading
from kg.findings.stance import UNSTATED, Stance
from kg.knowledge import tags as T
from kg.model import INCLUDED, TOTAL, UNCOUNTED, Finding, Kind

_NEAR = 120  # characters within which two statements are one count
_LONGEST_SPAN = 60  # characters


class Count(NamedTuple):
    first: int
    stop: int
    positive: int | None
    examined: int | None
    kind: str | None = None  # UNCOUNTED, TOTAL or INCLUDED


def named_nodes(reading: Reading) -> int | None:
    """The item that names the nodes that the sentence is about."""
    at = reading.tags.rfind(T.NODE, reading.sentence.first, reading.sentence.stop)
    return at if at >= 0 else reading.topic[1] if reading.topic and reading.topic[0] == T.NODE else None


def record_count(reading: Reading, count: Count) -> None:
    """A count that completes or repeats the one just before it becomes one with it."""
    start, end = reading.passage.span(count.first, count.stop)
    last = reading.last_count
    if last and _is_near(reading, earlier := reading.findings[last[0]], start):
        if count.kind == UNCOUNTED and last[1] >= reading.sentence.first - 12:
            return
        if merged := _merged(reading, earlier, count):
            kinds = (TOTAL,) if TOTAL in (count.kind, *earlier.qualifiers) else ()
            start = earlier.start if end - earlier.start < _LONGEST_SPAN else start
            reading.findings[last[0]] = earlier._replace(value=merged, qualifiers=kinds, start=start, end=end)
            reading.last_count = last[0], count.stop
            return
    named = named_nodes(reading)
    stance = Stance(UNSTATED) if count.examined == 0 else reading.frame(count.first)  # no node, no status
    kinds = (count.kind,) if count.kind else ()
    reading.last_count = len(reading.findings), count.stop
    reading.add(
        Kind.NODES, count.first, count.stop, stance, value=_written(count.positive, count.examined),
        site=reading.entries[named].value if named is not None else None, qualifiers=kinds,
    )  # fmt: skip


def _is_near(reading: Reading, earlier: Finding, start: int) -> bool:
    sentence = reading.sentence
    same_sentence = earlier.start >= reading.passage.starts[sentence.first]
    return (
        earlier.specimen == sentence.specimen and start - earlier.end < _NEAR and (same_sentence or not sentence.fresh)
    )


def _merged(reading: Reading, earlier: Finding, count: Count) -> str | None:
    old_positive, old_examined = counted(earlier)
    positive, examined = count.positive, count.examined
    if UNCOUNTED in earlier.qualifiers and (positive is None or bool(positive) == bool(old_positive)):
        return _written(0 if positive is None and not old_positive else positive, examined)
    if count.kind == INCLUDED or not _agree(old_positive, positive) or not _agree(old_examined, examined):
        return None
    if None not in (old_positive, old_examined, positive, examined) and not _repeats(reading, earlier, count):
        return None
    positive = old_positive if positive is None else positive
    examined = old_examined if examined is None else examined
    return None if positive and examined is not None and positive > examined else _written(positive, examined)


def _agree(one: int | None, other: int | None) -> bool:
    return one is None or other is None or one == other


def _repeats(reading: Reading, earlier: Finding, count: Count) -> bool:
    """The digits in "Four lymph nodes. No tumor (0/4)"."""
    in_words = "/" not in reading.passage.text[earlier.start : earlier.end]
    return in_words and reading.tags[count.first - 1] == T.OPEN


def counted(finding: Finding) -> tuple[int | None, int | None]:
    """How many nodes a finding gives as positive, and as examined."""
    positive, examined = (None if number == "?" else int(number) for number in str(finding.value).split("/"))
    return positive, examined


def _written(positive: int | None, examined: int | None) -> str:
    return "/".join("?" if number is None else str(number) for number in (positive, examined))
