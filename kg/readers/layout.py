"""Which column of a table, or key of a record, holds what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from kg.readers.limits import ReportError

_NUMBER = ("id", "number", "no", "num", "nr", "nbr")


def _numbered(*names: str) -> str:
    return " ".join(name + ending for name in names for ending in _NUMBER)


def _dated(*names: str) -> str:
    forms = ("{}date", "{}datetime", "{}dt", "{}dttm", "date{}", "dateof{}")
    return " ".join(form.format(name) for name in names for form in forms)


# For each field, its usual names from the best kind down. Two columns of the best kind present are ambiguous.
_USUAL = {
    "id": (
        "id reportid reportnumber reportno pathreportnumber pathologyreportnumber noteid documentid docid "
        "accession case " + _numbered("accession", "case", "acc", "pathology", "path", "lab"),
        _numbered("specimen", "sample", "order") + " filename",
    ),
    "text": (
        "text report reporttext reportbody fulltext fullreport freetext pathologyreport pathreport pathologytext "
        "reporttxt notetxt resulttxt rpttext rpttxt "
        "pathologyreporttext pathreporttext pathtext notetext resulttext documenttext narrative body content linetext",
        "note notes result results description findings document",
    ),
    "patient": (
        "patientid patientnumber patientno patientidentifier patid ptid pid personid subjectid mrn patientmrn patmrn "
        "ptmrn mrnno mrnnumber patientnum patientnr patno ptno medicalrecord medicalrecordnumber medicalrecordno "
        "medicalrecordnum medrec medrecno medrecnum medrecnumber hospitalnumber hospitalno nhsnumber nhsno",
        "patient",
    ),
    "date": (
        "date",
        _dated("collection", "collected", "specimen", "procedure", "biopsy", "surgery", "service") + " collected",
        _dated("received", "receipt", "accession") + " received",
        _dated("report", "reported", "result", "note") + " reported",
        _dated("signout", "signed", "signedout", "verified") + " signedout",
    ),
    "sex": ("sex patientsex ptsex", "gender patientgender ptgender"),
    "age": ("age patientage ptage ageyears ageinyears ageatcollection ageatprocedure",),
    "birth": ("dob dateofbirth birthdate birthday patientdob ptdob born",),
    "pathologist": ("pathologist signingpathologist signoutpathologist reportingpathologist pathologistid signedby",),
    "line": ("line linenumber lineno linenum linenbr seq seqno sequence sequencenumber",),
    "section": ("section sectionname sectiontitle reportsection heading component componentname",),
    "status": ("status reportstatus resultstatus",),
}  # fmt: skip
FIELDS = tuple(_USUAL)
_KINDS = {name: [frozenset(kind.split()) for kind in kinds] for name, kinds in _USUAL.items()}
_SECTION = re.compile(
    "(?:final|pathologic|pathological|pathology|clinical)*(?:diagnosis|dx|history)|(?:gross|macroscopic|microscopic)"
    "(?:description|examination)?|(?:macro|micro)(?:scopy)?|comments?|addend(?:um|a)|synoptic(?:report)?|conclusion"
)


@dataclass(frozen=True)
class Layout:
    """What settles a table or a JSON record that could be read in more than one way."""

    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)  # such as {"text": "Final report"}
    dates: str | None = None  # "dmy" or "mdy"

    def __post_init__(self) -> None:
        if unknown := [name for name in self.columns if name not in FIELDS]:
            raise ReportError(f"no field is called {unknown[0]}; they are {', '.join(FIELDS)}")
        if several := [name for name in self.columns if name != "text" and len(self.named(name)) > 1]:
            raise ReportError(f"only the text can come from several columns, not the {several[0]}")
        if self.dates not in (None, "dmy", "mdy"):
            raise ReportError("the order of dates is dmy or mdy")

    @classmethod
    def parse(cls, columns: Sequence[str] = (), dates: str | None = None) -> Layout:
        """From settings of the form FIELD=NAME."""
        named: dict[str, list[str]] = {}
        for setting in columns:
            name, equals, column = setting.partition("=")
            if not equals:
                raise ReportError("name a column as FIELD=NAME, such as text=Diagnosis")
            named.setdefault(name.strip().lower(), []).append(column)
        return cls(named, dates or None)

    def named(self, name: str) -> list[str]:
        given = self.columns.get(name, ())
        return [column for column in ([given] if isinstance(given, str) else given) if column]

    def candidates(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each field, the columns that may hold it."""
        keys = [name_key(name) for name in header]
        found = {
            name: [at for column in self.named(name) for at, key in enumerate(keys) if key == name_key(column)]
            for name in self.columns
        }
        taken = {at for columns in found.values() for at in columns}
        free = [(at, key) for at, key in enumerate(keys) if at not in taken]
        for name, kinds in _KINDS.items():
            if name not in self.columns:
                found[name] = next(filter(None, ([at for at, key in free if key in kind] for kind in kinds)), [])
        if "text" not in self.columns:
            found["text"] = sorted(found["text"] + [at for at, key in free if _SECTION.fullmatch(key)])
        return {name: columns for name, columns in found.items() if columns}

    def joins(self, names: Sequence[str]) -> bool:
        """Whether these text columns are the sections of one report, and not rivals."""
        keys = [name_key(name) for name in names]
        return len(set(keys)) == len(keys) and ("text" in self.columns or all(map(_SECTION.fullmatch, keys)))


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Without case, spaces and signs: "Accession #" and "ACCESSION_" are one name."""
    return re.sub(r"[\W_]+", "", name[:200].casefold()) or name[:200].strip()


def heading(name: str) -> str:
    """A column's name as a heading: "finalDiagnosis" and "final_diagnosis" are "FINAL DIAGNOSIS:"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_\s]+", " ", name).strip(" :").upper() + ":"
