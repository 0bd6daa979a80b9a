"""The values that the stages hand to each other. Offsets count code points in the untouched text."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """What a finding is."""

    DIAGNOSIS = "diagnosis"
    FEATURE = "feature"
    MARKER = "marker"
    SIZE = "size"
    NODES = "nodes"
    MARGIN = "margin"
    STAGE = "stage"
    GRADE = "grade"
    SITE = "site"
    PROCEDURE = "procedure"
    CELL = "cell"  # a population that is named, but is no observation by itself
    TISSUE = "tissue"  # tissue that is said to be benign or normal
    PHRASE = "phrase"  # something stated that the vocabulary lacks, and whose kind is not clear


class Assertion(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    POSSIBLE = "possible"
    HISTORY = "history"
    UNSTATED = "unstated"


class Status(StrEnum):
    """Why a finding does not stand for this case."""

    SUPERSEDED = "superseded"
    PENDING = "pending"  # also not performed, not assessed, or only named
    RELATIVE = "relative"
    EARLIER_NEGATIVE = "earlier negative"
    REJECTED = "rejected"  # by a curator


class Section(StrEnum):
    HISTORY = "history"
    SPECIMENS = "specimens"
    GROSS = "gross"
    FROZEN = "frozen"
    MICROSCOPIC = "microscopic"
    DIAGNOSIS = "diagnosis"
    SYNOPTIC = "synoptic"
    STUDIES = "studies"
    COMMENT = "comment"
    ADDENDUM = "addendum"


class Test(StrEnum):
    """What a marker was tested for."""

    __test__ = False  # pytest would collect the class by its name

    EXPRESSION = "expression"
    MUTATION = "mutation"
    AMPLIFICATION = "amplification"
    REARRANGEMENT = "rearrangement"
    DELETION = "deletion"
    METHYLATION = "methylation"


class Origin(StrEnum):
    PRIMARY = "primary"
    METASTATIC = "metastatic"
    RECURRENT = "recurrent"


class Role(StrEnum):
    LESIONAL = "lesional"
    BACKGROUND = "background"


class ReportStatus(StrEnum):
    """How far the sender has got with a report."""

    PRELIMINARY = "preliminary"
    FINAL = "final"
    CORRECTED = "corrected"
    WITHDRAWN = "withdrawn"  # cancelled, or entered in error; it has no text


class Report(NamedTuple):
    id: str
    text: str
    patient: str | None = None
    date: str | None = None  # ISO 8601
    sex: str | None = None  # female, male or other
    age: int | None = None  # whole years on that date
    pathologist: str | None = None  # who signed it: an identifier, or else a name
    # HL7 and FHIR also say how one message relates to others with its id.
    status: ReportStatus | None = None
    issued: str | None = None  # ISO 8601, with the time
    study: str | None = None  # the code of the examination
    addendum: bool = False  # the text is an addendum and no more


class Span(NamedTuple):
    start: int
    end: int


class Triple(NamedTuple):
    """An open triple. Either end may be compound, and any of the three may be missing."""

    subject: Span | None
    relation: Span | None
    object: Span | None


class Subject(NamedTuple):
    """The cells or the lesion that carry a finding."""

    start: int
    end: int
    concept: str | None
    role: Role | None = None


class Finding(NamedTuple):
    """One atomic fact. Apart from `specimen`, no field holds text of the report: concepts are vocabulary labels."""

    kind: Kind
    assertion: Assertion
    start: int
    end: int
    concept: str | None = None  # None where unmatched; sizes, nodes, margins, stages and grades need none
    subject: Subject | None = None
    value: str | float | None = None  # size: mm; nodes: "1/12"; stage: "T2a"; grade: "G2"; marker: its score, "2+"
    specimen: str | None = None  # the part's letter or number
    section: Section | None = None
    anchor: str | None = None  # the ontology's class for the n-ary relation
    relation: str | None = None  # the ontology's relation that stated it
    cue: Span | None = None  # the words that decided the assertion
    status: Status | None = None  # None where it stands
    qualifiers: tuple[str, ...] = ()  # of a margin: its names; of a site: its side
    site: str | None = None  # where it is, what is invaded, or which nodes
    measures: str | None = None  # size: tumor, margin, depth or other
    method: str | None = None  # marker: a test method
    test: Test | None = None  # marker
    percent: float | None = None  # marker
    system: str | None = None  # grade: Fuhrman, WHO, …; stage: the prefix (p, yp, c) or the system (FIGO)
    origin: Origin | None = None  # diagnosis; on a site, PRIMARY says that the tumor comes from there
    correction: int | None = None  # the number of the curator's correction that made, fixed or rejected it


class Specimen(NamedTuple):
    """One part of the case, such as "A. Left breast, excision"."""

    label: str | None  # None for a report without parts
    start: int  # where it is first named
    site: str | None = None
    side: str | None = None
    procedure: str | None = None


class Extraction(NamedTuple):
    """What a text states, sentence by sentence."""

    triples: tuple[Triple, ...]
    findings: tuple[Finding, ...]
    specimens: tuple[Specimen, ...]


# The qualifiers of a node count
UNCOUNTED = "uncounted"  # its number comes from the grammar: "the node is benign"
TOTAL = "total"  # it sums up: "number examined: 12"
INCLUDED = "included"  # it is a share of the count before it

# The qualifiers of a diagnosis in an addendum
REVISED = "revised"  # it takes the place of the earlier one
ADDED = "added"  # it stands beside the earlier one

# The qualifiers of a marker that is given to one of two tumors in a part
FOCI = ("first focus", "second focus")

# The qualifier of a size that is no one lesion's: a stage's limit, or a sum
BOUND = "bound"

# The fields of a tumor and of a report, in the order of an export.
FIELDS = (
    "site", "histology", "laterality", "grade", "pt", "pn", "pm", "tumor_size_mm", "nodes_examined",
    "nodes_positive", "margin", "lvi", "pni", "er", "pr", "her2", "gleason",
)  # fmt: skip


class Field(NamedTuple):
    value: str | int | float
    evidence: tuple[int, ...]  # indexes of findings


class Tumor(NamedTuple):
    concept: str
    behavior: str | None  # benign, uncertain, in situ or malignant
    origin: Origin
    site: str | None  # of the primary tumor, which for a metastasis is not the specimen's
    specimens: tuple[str, ...]
    findings: tuple[int, ...]  # indexes of the findings about it
    unsure: tuple[int, ...]  # those of them that may as well be about another tumor of the report
    fields: dict[str, Field]


class Case(NamedTuple):
    """A report read as a whole: its findings, with those superseded marked so, and its tumors, the main one first."""

    triples: tuple[Triple, ...]
    findings: tuple[Finding, ...]
    specimens: tuple[Specimen, ...]
    tumors: tuple[Tumor, ...]
    fields: dict[str, Field]  # the main tumor's; of a report without one, what its findings give
