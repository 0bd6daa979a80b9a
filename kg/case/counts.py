"""Adding up lymph nodes. A report gives the same nodes several times: by part, in a summary, in a comment."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kg.model import Finding, Section


class Count(NamedTuple):
    positive: int | None
    examined: int | None
    evidence: tuple[int, ...]


def total_nodes(counts: Sequence[tuple[int, Finding]]) -> Count | None:
    """The greater of the parts' sum and any summary's."""
    parts: dict[str, dict[Section | None, list[Count]]] = defaultdict(lambda: defaultdict(list))
    summaries: dict[Section | None, list[Count]] = defaultdict(list)
    for number, finding in counts:
        positive, examined = (None if side == "?" else int(side) for side in str(finding.value).split("/"))
        into = parts[finding.specimen] if finding.specimen else summaries
        into[finding.section].append(Count(positive, examined, (number,)))
    totals = [_within(listed) for listed in summaries.values()]
    if parts:
        totals.append(_sum([max(map(_within, sections.values()), key=_fullness) for sections in parts.values()]))
    return max(totals, key=_fullness, default=None)


def _fullness(count: Count) -> tuple[bool, int, bool, int]:
    return count.examined is not None, count.examined or 0, count.positive is not None, count.positive or 0


def _within(counts: list[Count]) -> Count:
    """One passage's counts are added, unless one of them is the total of the others."""
    whole = [count for count in counts if count.examined is not None and count.positive is not None]
    if not whole:
        positive = max((count.positive for count in counts if count.positive is not None), default=None)
        examined = max((count.examined for count in counts if count.examined is not None), default=None)
        return Count(positive, examined, tuple(number for count in counts for number in count.evidence))
    largest = max(whole, key=_fullness)
    total = _sum(whole)
    most, half = largest.examined or 0, len(whole) // 2
    if most > 2 and (total.examined or 0) % most == 0:
        return largest._replace(evidence=total.evidence)
    said_twice = (
        half > 1 and most > 1 and [count[:2] for count in whole[:half]] == [count[:2] for count in whole[half:]]
    )
    return _sum(whole[:half]) if said_twice else total


def _sum(counts: list[Count]) -> Count:
    """A number that one of the counts lacks is unknown in their sum."""
    positive, examined, evidence = zip(*counts, strict=True)
    return Count(
        None if None in positive else sum(positive),
        None if None in examined else sum(examined),
        tuple(number for numbers in evidence for number in numbers),
    )
