"""A sentence on its way to a curator, and back as a mark."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from kg.archive.marks import Labelled
from kg.errors import RecogniserError
from kg.masking import MASK
from kg.recogniser import CATEGORIES, NAMES

if TYPE_CHECKING:
    from kg.recogniser.lessons import Offer

_CONTEXT = 160  # characters on each side of a sentence
_Number = Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)]


class _Entity(msgspec.Struct):
    start: _Number
    end: _Number
    category: str


class _Mark(msgspec.Struct):
    report: str
    start: _Number
    end: _Number
    entities: list[_Entity] | None
    version: _Number | None = None
    check: bool = False


def as_task(report: str, version: int, shown: str, offer: Offer) -> dict[str, Any]:
    """`shown` is the report's text as the visitor may see it. What is masked needs no label."""
    sentence = offer.sentence
    start, end = sentence.spans[0][0], sentence.spans[-1][1]
    entities = (Labelled(*sentence.span(each), each.category) for each in offer.entities)
    return {
        "report": report,
        "version": version,
        "start": start,
        "end": end,
        "text": shown[start:end],
        "before": shown[max(0, start - _CONTEXT) : start],
        "after": shown[end : end + _CONTEXT],
        "words": sentence.spans,
        "entities": [each._asdict() for each in entities if MASK not in shown[each.start : each.end]],
        "check": offer.check,
    }


def read_mark(data: bytes) -> dict[str, Any]:
    """The arguments of `Recogniser.mark`, from a task's JSON."""
    try:
        mark = msgspec.json.decode(data, type=_Mark)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RecogniserError(f"not a marked sentence in JSON: {error}") from None
    entities = None if mark.entities is None else [msgspec.structs.astuple(each) for each in mark.entities]
    return msgspec.structs.asdict(mark) | {"entities": entities}


def checked(
    given: Iterable[Sequence[Any]], words: Sequence[tuple[int, int]], hidden: Sequence[tuple[int, int]]
) -> tuple[Labelled, ...]:
    entities, (starts, ends) = sorted(Labelled(*each) for each in given), map(set, zip(*words, strict=True))
    done = 0
    for start, end, category in entities:
        if category not in CATEGORIES:
            raise RecogniserError(f"a category is one of {', '.join(CATEGORIES)}")
        if start not in starts or end not in ends or start >= end:
            raise RecogniserError(f"the entity from {start} to {end} is not whole words of the sentence")
        if start < done:
            raise RecogniserError(f"the entity from {start} to {end} overlaps another")
        if category not in NAMES and any(start <= word[0] < end for word in hidden):
            raise RecogniserError("a masked word can only be part of a person, an organization or a location")
        done = end
    return tuple(entities)
