"""Which of the names that a report gives one tumor is its histologic type."""

from collections import defaultdict
from collections.abc import Iterator

from kg.case.facts import VERDICTS, Facts, is_vague
from kg.case.kinship import is_mixed
from kg.knowledge.models import Chooser
from kg.knowledge.vocabulary import Concept
from kg.model import Finding, Section

_ANY_GLANDULAR = "8140/3"


def choose_name(mentions: list[Finding], facts: Facts, model: Chooser) -> str:
    """The narrowest name that the verdict gives. A small model weighs those that are not one another's."""
    concepts = facts.vocabulary.concepts
    by_name: dict[str, list[Finding]] = defaultdict(list)
    for finding in mentions:
        by_name[finding.concept or ""].append(finding)
    if len(by_name) < 2:
        return next(iter(by_name), "lesion")
    listed = [name for name, own in by_name.items() if any(finding.section in VERDICTS for finding in own)]
    names = _narrowest([concepts[name] for name in listed])
    if all(_detail(concept) < 2 for concept in names):  # the verdict leaves the type open, and prose may settle it
        in_prose = _narrowest([concepts[name] for name in by_name])
        names = list({concept.label: concept for concept in in_prose + [c for c in names if _detail(c)]}.values())
    diagnosed = (facts.concept(finding) for finding in mentions if finding.section in (Section.DIAGNOSIS, None))
    if (first := next((concept for concept in diagnosed if concept in names), None)) and is_mixed(first):
        return first.label  # what follows it are its components
    if len({concept.icdo for concept in names}) == 1:
        return max(names, key=lambda concept: (len(concept.ancestors), len(by_name[concept.label]))).label
    return model({concept.label: list(_features(concept, names, by_name, facts)) for concept in names})


def _detail(concept: Concept) -> int:
    """ "Cancer" says less than "adenocarcinoma", and that less than any other type."""
    return 0 if is_vague(concept) else 1 if concept.icdo == _ANY_GLANDULAR else 2


def _narrowest(names: list[Concept]) -> list[Concept]:
    most = max(map(_detail, names), default=0)
    names = [concept for concept in names if _detail(concept) == most]
    wider = {above for concept in names for above in concept.ancestors if above != concept.label}
    return [concept for concept in names if concept.label not in wider]


def _features(
    concept: Concept, rivals: list[Concept], by_name: dict[str, list[Finding]], facts: Facts
) -> Iterator[str]:
    own = by_name[concept.label]
    others = [finding for rival in rivals if rival is not concept for finding in by_name[rival.label]]
    yield f"code {(concept.icdo or '')[:4]}"
    yield f"detail {_detail(concept)}"
    yield f"named {min(3, len(own))} times"
    yield from sorted({f"in {finding.section}" for finding in own})
    yield f"in {min(3, len({finding.section for finding in own}))} sections"
    if is_mixed(concept):
        yield "mixed"
    if all(map(facts.has_spread, own)):
        yield "only in metastases"
    verdicts = sorted((finding for finding in own + others if finding.section in VERDICTS), key=lambda f: f.start)
    if verdicts and verdicts[0] in own:
        yield "first verdict"
    if verdicts and verdicts[-1] in own:
        yield "last verdict"
