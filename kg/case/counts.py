"""Adding up lymph nodes. A report gives the same nodes several times: by part, in a summary, in a comment."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kg.model import UNCOUNTED, Finding, Section


class Count(NamedTuple):
    positive: int | None
    examined: int | None
    evidence: tuple[int, ...]


def total_nodes(counts: Sequence[tuple[int, Finding]]) -> Count | None:
    """The fullest of the parts' sum and any summary's."""
    parts: dict[str, dict[Section | None, list[Count]]] = defaultdict(lambda: defaultdict(list))
    summaries: dict[Section | None, list[Count]] = defaultdict(list)
    for number, finding in counts:
        positive, examined = (None if side == "?" else int(side) for side in str(finding.value).split("/"))
        if finding.section is Section.GROSS:
            continue
        if UNCOUNTED in finding.qualifiers and (
            finding.specimen is None or finding.section not in (Section.DIAGNOSIS, None)
        ):
            positive, examined = (
                (None if positive else 0),
                None,
            )  # "a hilar node" in prose is not all that were examined
        in_part = finding.specimen and finding.section is not Section.SYNOPTIC
        listed = (parts[finding.specimen or ""] if in_part else summaries)[finding.section]
        listed.append(Count(positive, examined, (number,)))
    totals = [_within(listed) for listed in summaries.values()]
    if parts:
        totals.append(_add_parts([max(map(_within, sections.values()), key=_fullness) for sections in parts.values()]))
    return max(totals, key=_fullness, default=None)


def _add_parts(counts: list[Count]) -> Count:
    """The last "part" may be the summary of the others."""
    *others, last = counts
    if len(others) > 1 and last.examined and _sum(others).examined == last.examined:
        return last
    whole = [count for count in counts if count.examined is not None]
    return (
        _sum(counts)._replace(examined=_sum(whole).examined)
        if len(whole) > 2 * (len(counts) - len(whole)) - 1 and whole
        else _sum(counts)
    )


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
