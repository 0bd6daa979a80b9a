"""Which of the sizes that are given for a tumor is its own greatest dimension."""

from collections import defaultdict
from collections.abc import Iterator

from kg.case.facts import VERDICTS, Facts, Numbered
from kg.case.tumors import Lesion
from kg.knowledge.models import NO_CHOICE, Chooser
from kg.model import BOUND, Field, Finding, Kind

_MOST = 30  # different sizes
_NEAR = 40  # characters


def tumor_size(facts: Facts, sizes: Numbered, tumor: Lesion | None, model: Chooser) -> Field | None:
    """A verdict with one size is plain. Where it has several or none, a small model picks one, or none."""
    by_value: dict[float, Numbered] = defaultdict(list)
    for number, finding in sizes:
        if finding.measures == "tumor" and finding.value and BOUND not in finding.qualifiers:
            by_value[float(finding.value)].append((number, finding))
    values = sorted(by_value, reverse=True)[:_MOST]
    stated = [value for value in values if any(_is_verdict(facts, *pair) for pair in by_value[value])]
    if len(stated) == 1:
        size = stated[0]
    elif values:
        candidates = {str(value): list(_features(facts, value, by_value, values, stated, tumor)) for value in values}
        organ = facts.organ(tumor.place.site) if tumor else None
        chosen = model(candidates if stated else candidates | {NO_CHOICE: ["none", f"none in {organ}"]})
        if chosen == NO_CHOICE:
            return None
        size = float(chosen)
    else:
        return None
    return Field(int(size) if size.is_integer() else size, tuple(number for number, _ in by_value[size]))


def _is_verdict(facts: Facts, number: int, finding: Finding) -> bool:
    return finding.section in VERDICTS and not _is_deposit(facts, number, finding)


def _is_deposit(facts: Facts, number: int, finding: Finding) -> bool:
    """The size of a metastasis in a node."""
    before = facts.findings[max(0, number - 3) : number]
    after_count = any(other.kind is Kind.NODES and finding.start - other.end < 3 * _NEAR for other in before)
    return after_count or facts.in_nodes(finding)


def _features(
    facts: Facts, value: float, by_value: dict[float, Numbered], values: list[float], stated: list[float],
    tumor: Lesion | None,
) -> Iterator[str]:  # fmt: skip
    own = by_value[value]
    yield f"rank {min(3, values.index(value))}"
    yield f"magnitude {len(bin(int(value)))}"
    yield f"in {min(3, len({finding.section for _, finding in own}))} sections"
    if value in stated:
        yield f"verdict {min(2, stated.index(value))}"
    if all(own[0][0] <= by_value[other][0][0] for other in (stated if value in stated else values)):
        yield "first"
    yield from sorted({feature for pair in own[:5] for feature in _surroundings(facts, *pair, tumor)})


def _surroundings(facts: Facts, number: int, finding: Finding, tumor: Lesion | None) -> Iterator[str]:
    where = "verdict" if finding.section in VERDICTS else "description"
    yield f"in {finding.section}"
    yield f"{where} of {min(3, (finding.end - finding.start) // 6)} numbers"
    if _is_deposit(facts, number, finding):
        yield f"{where} of a deposit"
    if tumor and finding.specimen:
        yield "in its part" if finding.specimen in tumor.specimens else "in another part"
    for name, at in ("after", number - 1), ("before", number + 1):
        other = facts.findings[at] if 0 <= at < len(facts.findings) else finding
        if other is not finding and max(finding.start - other.end, other.start - finding.end) < _NEAR:
            is_tumor = tumor is not None and at in tumor.mentions
            what = "spread" if is_tumor and facts.has_spread(other) else "the tumor" if is_tumor else other.kind
            yield f"{name} {what} {other.measures or ''}".strip()
