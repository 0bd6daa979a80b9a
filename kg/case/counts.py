"""Adding up lymph nodes. A report gives the same nodes several times: by part, in a summary, in a comment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from kg.case.facts import Numbered, is_labelled
from kg.findings.nodes import counted
from kg.model import INCLUDED, TOTAL, UNCOUNTED, Finding, Section

_VERDICTS = (Section.DIAGNOSIS, None)
_SAME_PASSAGE = 900  # characters between two counts; past that, the report is telling them again


class Count(NamedTuple):
    positive: int | None
    examined: int | None
    evidence: tuple[int, ...]


def total_nodes(findings: Sequence[tuple[int, Finding]]) -> Count | None:
    """The sum over the parts, unless a statement of the total is fuller or surer."""
    told = [pair for pair in findings if pair[1].section is not Section.GROSS and INCLUDED not in pair[1].qualifiers]
    if not told:
        return None
    if total := _stated_total(told):
        return total
    parts, summaries = _accounts(told)
    summary = max(summaries, key=_fullness, default=None)
    if not parts or not summary:
        return _add(parts) if parts else summary
    return _reconcile(parts, summary)


def _stated_total(told: Numbered) -> Count | None:
    """The largest count, wherever it stands, if the others add up to it."""
    largest = max((_count(pair) for pair in told), key=_fullness)
    others = [pair for pair in told if counted(pair[1])[1] != largest.examined]
    parts, _ = _accounts(others)
    rest = _add(parts) if len(parts) > 1 else None
    if rest is None or rest.examined != largest.examined:
        return None
    if largest.positive is None:
        return rest
    is_summary = any(_sums_up(finding) for _, finding in told if counted(finding) == largest[:2])
    # Small counts add up by chance: 0/1, 0/1 and 0/2.
    by_chance = (largest.examined or 0) < 8 and not is_summary
    return largest if rest.positive == largest.positive and not by_chance or is_summary else None


def _sums_up(finding: Finding) -> bool:
    return TOTAL in finding.qualifiers or finding.section in (Section.SYNOPTIC, Section.COMMENT)


def _accounts(told: Numbered) -> tuple[list[Count], list[Count]]:
    """Each part's fullest count, and the counts of the passages that are about no one part."""
    parts: dict[str | None, list[Count]] = defaultdict(list)
    summaries = []
    for passage in _passages(told):
        finding = passage[0][1]
        if is_labelled(finding.specimen) or (finding.specimen and finding.section in _VERDICTS):
            parts[finding.specimen].append(_within(passage))
        elif (count := _within(passage, in_prose=finding.section not in _VERDICTS)) and count[:2] != (None, None):
            summaries.append(count)
    return [max(counts, key=_fullness) for counts in parts.values()], summaries


def _passages(told: Numbered) -> Iterator[Numbered]:
    passage: Numbered = []
    for number, finding in told:
        if passage:
            last = passage[-1][1]
            moved_on = (last.specimen, last.section) != (finding.specimen, finding.section)
            if moved_on or finding.start - last.end > _SAME_PASSAGE:
                yield passage
                passage = []
        passage.append((number, finding))
    if passage:
        yield passage


def _within(passage: Numbered, in_prose: bool = False) -> Count:
    """One passage's counts are added, apart from those that sum up others."""
    numbered = [pair for pair in passage if UNCOUNTED not in pair[1].qualifiers]
    if not numbered and (in_prose or passage[0][1].specimen is None):
        # "A hilar node" in prose is not all that were examined.
        clear = all(counted(finding)[0] == 0 for _, finding in passage)
        return Count(0 if clear else None, None, _evidence(map(_count, passage)))
    if not numbered:
        return max(map(_count, passage), key=lambda count: (count.positive, count.examined or 0))
    totals = [_count(pair) for pair in numbered if TOTAL in pair[1].qualifiers]
    items = [_count(pair) for pair in numbered if TOTAL not in pair[1].qualifiers]
    distinct = list({count[:2]: count for count in totals}.values())
    sums = [_add_items(counts) for counts in (distinct, items) if counts]
    best = max(sums, key=_fullness)
    return best if best.positive is not None else best._replace(positive=sums[-1].positive)


def _add_items(counts: list[Count]) -> Count:
    whole = [count for count in counts if None not in count[:2]]
    if whole:
        return _add(_without_totals(whole))
    positive = [count.positive for count in counts if count.positive is not None]
    examined = [count.examined for count in counts if count.examined is not None]
    return Count(max(positive, default=None), max(examined, default=None), _evidence(counts))


def _without_totals(counts: list[Count]) -> list[Count]:
    """Leave out a count that repeats the largest, or is the sum of those just before or after it."""
    half = len(counts) // 2
    if half > 1 and [count[:2] for count in counts[:half]] == [count[:2] for count in counts[half:]]:
        counts = counts[:half]
    at = max(range(len(counts)), key=lambda at: _fullness(counts[at]))
    largest = counts[at]
    if (largest.examined or 0) < 4:
        return counts
    sides = [[count for count in side if count[:2] != largest[:2]] for side in (counts[:at][::-1], counts[at + 1 :])]
    repeated = sum(map(len, sides)) < len(counts) - 1
    if repeated and (largest.examined or 0) < 8 and len(counts) > 2 and not largest.positive:
        return counts
    for side in sides:
        sums = list(accumulate(count.examined or 0 for count in side))
        shares = sums.index(largest.examined) + 1 if largest.examined in sums else 0
        if shares > 1 and _add(side[:shares]).positive == largest.positive:
            del side[:shares]
    return [largest, *sides[0], *sides[1]]


def _reconcile(parts: list[Count], summary: Count) -> Count:
    added = _add(parts)
    if summary.examined is None or not summary.examined and added.examined:
        known = [count.positive for count in (added, summary) if count.positive is not None]
        return added._replace(positive=known[0] if known else None)
    of_one_part = any(part.examined == summary.examined for part in parts)
    if added.examined and added.examined > summary.examined and (of_one_part or added.examined % summary.examined):
        return added if added.positive is not None else added._replace(positive=summary.positive)
    return summary if summary.positive is not None else summary._replace(positive=added.positive)


def _count(pair: tuple[int, Finding]) -> Count:
    return Count(*counted(pair[1]), (pair[0],))


def _fullness(count: Count) -> tuple[bool, int, bool, int]:
    return count.examined is not None, count.examined or 0, count.positive is not None, count.positive or 0


def _evidence(counts: Iterable[Count]) -> tuple[int, ...]:
    return tuple(sorted(number for count in counts for number in count.evidence))


def _add(counts: list[Count]) -> Count:
    """A number that one of the counts lacks is unknown in their sum."""
    positive = [count.positive for count in counts if count.positive is not None]
    examined = [count.examined for count in counts if count.examined is not None]
    return Count(
        sum(positive) if len(positive) == len(counts) else None,
        sum(examined) if len(examined) == len(counts) else None,
        _evidence(counts),
    )
