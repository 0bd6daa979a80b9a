"""Adding up lymph nodes. A report gives the same nodes several times: by part, in a summary, in a comment.

Each way of adding them up offers a total. Where the ways differ, a small model weighs them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from kg.case.facts import Facts, Numbered
from kg.findings.node_records import counted
from kg.knowledge.models import NO_CHOICE, Chooser
from kg.model import INCLUDED, TOTAL, UNCOUNTED, Field, Finding, Section

_LISTS_PARTS = (Section.DIAGNOSIS, None)
_NO_CHANCE = 4  # nodes; smaller counts agree or add up by chance: 0/1, 0/1 and 0/2
_MOST = 100  # counts


class _Count(NamedTuple):
    positive: int | None
    examined: int
    number: int
    finding: Finding

    @property
    def is_total(self) -> bool:
        return TOTAL in self.finding.qualifiers


_Sum = list[_Count]  # counts that are taken to be of different nodes


def node_fields(
    facts: Facts, numbered: Numbered, category: Field | None, model: Chooser
) -> Iterator[tuple[str, Field]]:
    told = [pair for pair in numbered if INCLUDED not in pair[1].qualifiers]
    told = [pair for pair in told if pair[1].section is not Section.GROSS] or [
        p for p in told if None not in counted(p[1])
    ]
    counts, open_ended = [], []
    for number, finding in told[:_MOST]:
        positive, examined = counted(finding)
        if examined is None:
            open_ended.append((number, finding))
        else:
            counts.append(_Count(positive, examined, number, finding))
    counts = [count for count in counts if count.examined] or ([] if open_ended else counts)
    ways: dict[int, dict[str, _Sum]] = defaultdict(dict)
    for name, terms in _ways(counts):
        if not _holds_own_total(terms):
            ways[_examined(terms)][name] = terms
    chosen = _choose(ways, counts, model)
    sums = list(ways[chosen].values()) if chosen is not None else [s for own in ways.values() for s in own.values()]
    complete = chosen is not None and _is_complete(sums, counts, open_ended, facts)
    if chosen is not None and complete:
        yield "nodes_examined", Field(chosen, _evidence(sums[0]))
    if all(_add_positive(terms) is None for terms in sums) and (whole := [c for c in counts if c.positive is not None]):
        sums = [_by_part(whole)]
    if chosen != 0 and (positive_nodes := _positive(sums, open_ended, unanimous=chosen is None)):
        too_many = complete and int(positive_nodes.value) > (chosen or 0)
        if not too_many and not _contradicts(category, int(positive_nodes.value)):
            yield "nodes_positive", positive_nodes


def _contradicts(category: Field | None, positive: int) -> bool:
    """N0 has no positive node. N1c may be tumor deposits alone."""
    return category is not None and category.value != "N1c" and str(category.value).startswith("N0") == (positive > 0)


def _holds_own_total(terms: _Sum) -> bool:
    """One count is the sum of the others, and that of their positive nodes too."""
    examined, positive = _examined(terms), _add_positive(terms)
    return examined >= 2 * _NO_CHANCE and any(
        count.positive and (2 * count.positive, 2 * count.examined) == (positive, examined) for count in terms
    )


def _choose(ways: dict[int, dict[str, _Sum]], counts: list[_Count], model: Chooser) -> int | None:
    if len(ways) < 2:
        return next(iter(ways), None)
    chosen = model({str(total): list(_features(total, own, counts)) for total, own in ways.items()})
    return None if chosen == NO_CHOICE else int(chosen)


def _ways(counts: list[_Count]) -> Iterator[tuple[str, _Sum]]:
    """Each way to add up the whole report, its parts, or one of its sections."""
    if len(counts) == 1:
        yield "sum", counts
        return
    accounts: dict[str, _Sum] = defaultdict(list)
    for count in counts:
        section = count.finding.section
        accounts["all"].append(count)
        accounts["verdict" if section in _LISTS_PARTS else str(section)].append(count)
        if count.finding.specimen:
            accounts["parts"].append(count)
    for account, own in accounts.items():
        if account == "all" or len(own) < len(counts):
            yield from ((f"{way} in {account}", terms) for way, terms in _sums(own) if terms)


def _sums(counts: _Sum) -> Iterator[tuple[str, _Sum]]:
    at = max(range(len(counts)), key=lambda at: counts[at].examined)
    largest = counts[at]
    others = [count for count in counts if count.examined != largest.examined]
    yield "by part", _by_part(counts)
    yield "without repeats", _without_repeats(counts)
    yield "sum", counts
    yield "numbered", [count for count in counts if UNCOUNTED not in count.finding.qualifiers]
    yield "whole", [count for count in counts if count.positive is not None]
    yield "items", [count for count in counts if not count.is_total]
    yield "totals", [count for count in counts if count.is_total]
    yield "distinct", list({(count.finding.specimen, *count[:2]): count for count in counts}.values())
    yield "largest", [largest]
    yield "largest once", [largest, *others]
    yield "others", others
    yield "largest and later", [largest, *(count for count in counts[at:] if count.examined != largest.examined)]


def _by_part(counts: _Sum) -> _Sum:
    """Each part's fullest passage. What is said outside the parts stands against all of them together."""
    parts: dict[str | None, _Sum] = {}
    for (part, _), passage in groupby(counts, lambda count: (count.finding.specimen, count.finding.section)):
        parts[part] = max(parts.get(part, []), _within(list(passage)), key=_examined)
    outside = parts.pop(None, [])
    return max([count for terms in parts.values() for count in terms], outside, key=_examined)


def _within(passage: _Sum) -> _Sum:
    numbered = [count for count in passage if UNCOUNTED not in count.finding.qualifiers]
    if not numbered:
        return [max(passage, key=lambda count: count.positive or 0)]
    totals = list({count[:2]: count for count in numbered if count.is_total}.values())
    items = [count for count in numbered if not count.is_total]
    return max(_without_repeats(items), _without_repeats(totals), key=_examined)


def _without_repeats(counts: _Sum) -> _Sum:
    """Leave out a list that is given twice, a count that is given again, and the shares beside their sum."""
    half = len(counts) // 2
    if half > 1 and [count[:2] for count in counts[:half]] == [count[:2] for count in counts[half:]]:
        counts = counts[:half]
    kept = list(counts)
    for whole in sorted(counts, key=lambda count: -count.examined):
        if whole not in kept or not (whole.examined >= _NO_CHANCE or whole.is_total or whole.positive):
            continue
        telling = whole.examined >= 2 * _NO_CHANCE or whole.is_total or (whole.examined > 1 and whole.positive)
        if telling:
            kept = [count for count in kept if count is whole or not _repeats(count, whole)]
        at = kept.index(whole)
        shares = _shares(whole, kept[:at][::-1]) + _shares(whole, kept[at + 1 :])
        kept = [count for count in kept if count not in shares]
    return kept


def _repeats(count: _Count, whole: _Count) -> bool:
    one, other = count.finding, whole.finding
    two_items = one.specimen != other.specimen and one.section == other.section and count.is_total == whole.is_total
    return count.examined == whole.examined and count.positive in (None, whole.positive) and not two_items


def _shares(whole: _Count, beside: _Sum) -> _Sum:
    sums = list(accumulate(count.examined for count in beside))
    shares = beside[: sums.index(whole.examined) + 1] if whole.examined in sums else []
    return shares if len(shares) > 1 and whole.positive in (None, _add_positive(shares)) else []


def _features(total: int, ways: dict[str, _Sum], counts: list[_Count]) -> Iterator[str]:
    yield from ways
    yield from {name.partition(" in ")[0] for name in ways}
    largest = max(count.examined for count in counts)
    stated = [count for count in counts if count.examined == total]
    added = max(ways.values(), key=len)
    if total < largest:
        yield "less than a count"
    if stated and len(added) > 1:
        yield f"stated and added up, {'surely' if total >= _NO_CHANCE else 'small'}"
        if any(count.positive and count.positive == _add_positive(added) for count in stated):
            yield "stated and added up, with the positive"
    yield f"stated {min(3, len(stated))} times"
    if len(counts) > 1 and counts[-1] in stated:
        yield "stated last"
    for count in stated[:1] + stated[1:][-1:]:
        how, where = "as total " * count.is_total, " of a part" * bool(count.finding.specimen)
        yield f"stated {how}in {count.finding.section}{where}"
    shortest = min(ways.values(), key=len)
    if len({count.finding.section for count in shortest}) > 1:
        yield "adds sections"
    if len({count.is_total for count in shortest}) > 1:
        yield "adds totals to items"
    if len(parts := [count.finding.specimen for count in shortest]) > 1:
        yield "each of its own part" if len(set(parts)) == len(parts) and None not in parts else "shares a part"
    if len(shortest) > 1 and any(count.examined * 2 == total for count in shortest):
        yield "twice a count"
    most_positive = max(count.positive or 0 for count in counts)
    if all((_add_positive(terms) or 0) < most_positive for terms in ways.values()):
        yield "loses positive nodes"
    yield f"share {round(4 * total / sum(count.examined for count in counts))}"
    if len({count.finding.section for count in counts}) == 1 and not any(count.is_total for count in counts):
        yield f"one list, {'all' if len(added) == len(counts) else 'some'}"
    if stated and total == largest:
        rest = _examined(_by_part([count for count in counts if count.examined != total]))
        yield f"the rest {'exceeds it' if rest > total else f'is {round(3 * rest / total)} thirds'}"
        if (_add_positive([count for count in counts if count.examined != total]) or 0) > (stated[-1].positive or 0):
            yield "the rest has more positive"
    named = {count.finding.specimen for terms in ways.values() for count in terms}
    left_out = [count for count in counts if count.finding.specimen not in named and count.finding.specimen]
    if left_out:
        yield f"leaves out a part, {'as total' if any(count.is_total for count in stated) else 'as item'}"


def _is_complete(sums: list[_Sum], counts: list[_Count], open_ended: Numbered, facts: Facts) -> bool:
    """Nodes without a number leave a sum open: those of a part of their own, or positive ones that no count holds."""
    if any(len(terms) == 1 and terms[0].is_total for terms in sums):
        return True
    if open_ended and all(UNCOUNTED in count.finding.qualifiers for count in counts):
        return False
    parts = {count.finding.specimen for count in counts}
    for _, finding in open_ended:
        own_part = finding.specimen not in parts and facts.in_nodes(finding) and finding.section in _LISTS_PARTS
        if (own_part and parts != {None}) or (counted(finding)[0] and _add_positive(sums[0]) == 0):
            return False
    return not all(_is_passing(count) for count in counts)


def _is_passing(count: _Count) -> bool:
    """ "A hilar node" in prose is not all that were examined."""
    finding = count.finding
    return UNCOUNTED in finding.qualifiers and finding.specimen is None and finding.section is not Section.DIAGNOSIS


def _positive(sums: list[_Sum], open_ended: Numbered, unanimous: bool) -> Field | None:
    """What most of the sums say. "Two positive nodes" counts where they have none."""
    totals = [terms for terms in sums if len(terms) == 1 and terms[0].is_total and terms[0].positive is not None]
    sums = sums if unanimous else totals or sums
    votes = Counter(positive for terms in sums if (positive := _add_positive(terms)) is not None)
    if unanimous and len(votes) > 1:
        return None
    best = max(votes, key=lambda positive: votes[positive], default=None)
    if not best and open_ended:
        stated = _stated_positive(open_ended)
        if stated.value or best is None:
            return stated
    return None if best is None else Field(best, _evidence(next(s for s in sums if _add_positive(s) == best)))


def _stated_positive(open_ended: Numbered) -> Field:
    """Each part's highest number, added up, unless one outside the parts is higher."""
    ranked = sorted((counted(finding)[0] or 0, number, finding.specimen) for number, finding in open_ended)
    by_part = {part: (positive, number) for positive, number, part in ranked}
    outside = [by_part.pop(None)] if None in by_part else []
    terms = max(list(by_part.values()), outside, key=lambda own: (sum(positive for positive, _ in own), len(own)))
    return Field(sum(positive for positive, _ in terms), tuple(sorted(number for _, number in terms)))


def _examined(terms: _Sum) -> int:
    return sum(count.examined for count in terms)


def _add_positive(terms: _Sum) -> int | None:
    known = [count.positive for count in terms if count.positive is not None]
    return sum(known) if known else None


def _evidence(terms: Iterable[_Count]) -> tuple[int, ...]:
    return tuple(sorted(count.number for count in terms))
