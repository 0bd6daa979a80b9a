"""A text cut into pieces, so that a template can wrap each finding in an element."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple


class Piece(NamedTuple):
    text: str = ""
    opens: int | None = None  # the index of the finding that starts here
    closes: bool = False


def state_of(finding: Mapping[str, Any]) -> str:
    """Its assertion, or `aside` for what doesn't stand for this case."""
    return "aside" if finding.get("status") or finding["assertion"] == "unstated" else str(finding["assertion"])


def marked(text: str, findings: Sequence[Mapping[str, Any]]) -> Iterator[Piece]:
    """Elements nest, so a finding that starts inside another ends with it at the latest."""
    at, ends = 0, [len(text)]

    def close_up_to(place: int) -> Iterator[Piece]:
        nonlocal at
        while ends[1:] and ends[-1] <= place:
            yield Piece(text[at : ends[-1]], closes=True)
            at = ends.pop()

    for index, finding in sorted(enumerate(findings), key=lambda pair: (pair[1]["start"], -pair[1]["end"])):
        yield from close_up_to(finding["start"])
        yield Piece(text[at : finding["start"]], opens=index)
        at = finding["start"]
        ends.append(min(finding["end"], ends[-1]))
    yield from close_up_to(len(text))
    yield Piece(text[at:])
