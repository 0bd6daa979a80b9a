"""A report's findings, with what its parts and the vocabulary say of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kg.knowledge.vocabulary import Concept, Vocabulary
from kg.model import Assertion, Finding, Kind, Origin, Role, Section, Specimen, Triple
from kg.text.specimens import UNLABELLED

SIDES = ("left", "right", "bilateral")
VERDICTS = (Section.DIAGNOSIS, Section.SYNOPTIC, Section.ADDENDUM, None)  # None: the report has no headings
EARLY, FINAL, LATE = range(3)
_PHASES = {Section.SPECIMENS: EARLY, Section.GROSS: EARLY, Section.FROZEN: EARLY, Section.ADDENDUM: LATE}
_ONE_ORGAN = {"C55": "C54"}  # "uterus" is its body

Numbered = list[tuple[int, Finding]]  # findings with their indexes


def stands(finding: Finding) -> bool:
    """Whether it is a statement about this case."""
    earlier = finding.assertion is Assertion.HISTORY or finding.section is Section.HISTORY
    return finding.status is None and not earlier


def phase(finding: Finding) -> int:
    return _PHASES.get(finding.section, FINAL) if finding.section else FINAL


def is_background(finding: Finding) -> bool:
    return finding.subject is not None and finding.subject.role is Role.BACKGROUND


def is_labelled(specimen: str | None) -> bool:
    """Whether the report itself gives the part its letter or number, so that every section calls it the same."""
    return specimen is not None and not specimen.startswith(UNLABELLED)


def is_vague(concept: Concept) -> bool:
    """ "Prostate cancer" and "lung carcinoma" name any cancer of their organ."""
    return (concept.icdo or "8000")[:4] in ("8000", "8001", "8004", "8010", "8046")


def own_side(finding: Finding) -> str | None:
    return next((name for name in finding.qualifiers if name in SIDES), None)


def differ(one: str | None, other: str | None) -> bool:
    """Of two sides or organs: both are known, and they are not the same."""
    return one != other and not {one, other} & {None, "bilateral"}


@dataclass(frozen=True)
class Facts:
    findings: Sequence[Finding]
    parts: dict[str | None, Specimen]
    vocabulary: Vocabulary
    triples: Sequence[Triple]

    @cached_property
    def clause_starts(self) -> frozenset[int]:
        return frozenset(span.start for subject, _, rest in self.triples if (span := subject or rest))

    def concept(self, finding: Finding) -> Concept:
        return self.vocabulary.concepts[finding.concept or ""]

    def is_neoplasm(self, finding: Finding) -> bool:
        return finding.kind is Kind.DIAGNOSIS and self.vocabulary.is_a(finding.concept, "neoplasm")

    def side(self, finding: Finding) -> str | None:
        """Its own, or else its part's. A margin's side is only its name."""
        part = self.parts.get(finding.specimen)
        own = own_side(finding) if finding.qualifiers and finding.kind is not Kind.MARGIN else None
        return own or (part.side if part else None)

    def organ(self, site: str | None) -> str | None:
        """The three characters of a site's ICD-O code."""
        code = self.vocabulary.concepts[site].icdo if site else None
        return code and _ONE_ORGAN.get(code[:3], code[:3])

    def part_site(self, finding: Finding) -> str | None:
        part = self.parts.get(finding.specimen)
        return part.site if part else None

    def in_nodes(self, finding: Finding) -> bool:
        return self.vocabulary.is_a(self.part_site(finding), "lymph node")

    def has_spread(self, finding: Finding) -> bool:
        """Whether a diagnosis is of a metastasis: it says so, or it is in nodes and no tumor of them."""
        part = self.parts.get(finding.specimen)
        if finding.origin is Origin.METASTATIC or (part and part.procedure == "metastasectomy"):
            return True
        in_nodes = self.in_nodes(finding) or self.vocabulary.is_a(finding.site, "lymph node")
        return in_nodes and not self.vocabulary.is_a(finding.concept, "hematolymphoid neoplasm")
