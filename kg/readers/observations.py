"""The text that HL7 and FHIR send as a series of coded observations, laid out as a report."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

ADDENDUM = "ADDENDUM"
SYNOPTIC = "SYNOPTIC REPORT"

# The LOINC codes that NAACCR Volume V gives to the sections of a report.
_HEADINGS = {
    "22633-2": "SPECIMEN RECEIVED",
    "22634-0": "GROSS DESCRIPTION",
    "22635-7": "MICROSCOPIC DESCRIPTION",
    "22636-5": "CLINICAL HISTORY",
    "22637-3": "FINAL DIAGNOSIS",
    "22638-1": "COMMENT",
    "22639-9": ADDENDUM,
    "35265-8": ADDENDUM,
    "33746-9": "DIAGNOSIS",
    "34574-4": "FINAL DIAGNOSIS",
    "60568-3": SYNOPTIC,
}
# A checklist's source, name and version. The name ("Carcinoma of the Breast") would read as a diagnosis.
_TEMPLATE = ("60572-5", "60573-3", "60574-1")
_ADDENDUM = re.compile(r"\b(?:addend|supplement)", re.IGNORECASE)


class Observation(NamedTuple):
    code: str
    label: str
    value: str


def section_of(code: str, label: str) -> str | None:
    return _HEADINGS.get(code) or (ADDENDUM if _ADDENDUM.search(label) else None)


def narrative(observations: Iterable[Observation]) -> str:
    lines: list[str] = []
    section = None
    for (code, label), group in groupby(observations, lambda each: (each.code, each.label.strip(" :"))):
        values = [each.value.rstrip() for each in group]
        text = "\n".join(values).strip("\n")
        if not text.strip():
            continue
        heading = SYNOPTIC if code in _TEMPLATE else section_of(code, label)
        if section == "CLINICAL HISTORY" and not heading:
            heading = "RESULTS"  # or what follows would be read as history
        if heading and heading != section:
            section = heading
            repeated = text.lstrip().upper().startswith((f"{heading}:", f"{heading}\n"))
            lines += [""] if repeated else ["", f"{heading}:"]
        if code in _TEMPLATE:
            continue
        if section_of(code, label) or not label or _ADDENDUM.match(text.lstrip(" *\n")):
            lines.append(text)
        elif label.lower() == "header" or text == "SECTION":
            lines += [f"{title.strip(' :')}:" for title in ([label] if text == "SECTION" else values)]
        else:
            lines.append(f"{label}:\n{text}" if "\n" in text else f"{label}: {text}")
    return "" if all(not line or line == f"{SYNOPTIC}:" for line in lines) else "\n".join(lines).strip("\n")
