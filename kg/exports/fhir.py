"""Reports as FHIR R4 Bundles: each a DiagnosticReport, with its tumors and findings as Observations."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

import orjson

from kg.exports.rows import Entry
from kg.graph.names import report_iri
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Assertion, Finding, Kind, Report, Specimen, Tumor

Resource = dict[str, Any]

_LOINC, _SNOMED, _UCUM = "http://loinc.org", "http://snomed.info/sct", "http://unitsofmeasure.org"
_HL7 = "http://terminology.hl7.org/CodeSystem/"
_SYSTEMS = {
    "ICDO": f"{_HL7}icd-o-3",
    "NCIT": "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl",
    "HGNC": "http://www.genenames.org",
}
_ANSWERS = {
    Assertion.PRESENT: ("52101004", "Present"),
    Assertion.ABSENT: ("2667000", "Absent"),
    Assertion.POSSIBLE: ("415684004", "Suspected"),
    Assertion.HISTORY: ("392521001", "History of"),
}
_RESULTS = _ANSWERS | {
    Assertion.PRESENT: ("10828004", "Positive"),
    Assertion.ABSENT: ("260385009", "Negative"),
    Assertion.POSSIBLE: ("42425007", "Equivocal"),
}
_MEASURED = {Kind.NODES: "nodeCount", Kind.MARGIN: "marginInvolvement", Kind.STAGE: "staging", Kind.GRADE: "grading"}
_SIZES = {"tumor": "tumorSize", "margin": "marginDistance", "depth": "invasionDepth"}
_OPEN = b'{"resourceType":"Bundle","type":"collection"'


def write_bundle(entries: Iterable[Entry], vocabulary: Vocabulary, file: IO[bytes]) -> None:
    """One Bundle of all the reports, in which each person stands once."""
    builder, people = _Builder(vocabulary), set[str]()
    file.write(_OPEN)
    before = b',"entry":['
    for entry in entries:
        listed = [each for each in builder.entries(entry) if each["fullUrl"] not in people]
        people.update(
            each["fullUrl"] for each in listed if each["resource"]["resourceType"] in ("Patient", "Practitioner")
        )
        file.write(before + orjson.dumps(listed)[1:-1])
        before = b","
    file.write(b"]}\n" if before == b"," else b"}\n")


def write_bundles(entries: Iterable[Entry], vocabulary: Vocabulary, file: IO[bytes]) -> None:
    """NDJSON, with a Bundle for each report."""
    builder = _Builder(vocabulary)
    for entry in entries:
        file.write(_OPEN + b',"entry":' + orjson.dumps(list(builder.entries(entry))) + b"}\n")


class _Builder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._terms: dict[str, Resource] = {}

    def entries(self, entry: Entry) -> Iterator[Resource]:
        report, case = entry.report, entry.case
        iri = report_iri(report.id)
        common: Resource = {"status": report.status or "unknown"}
        if report.patient or report.sex:
            patient = _entry("Patient", f"patient {report.patient}" if report.patient else f"{iri}#patient", {
                "identifier": report.patient and [_identifier("MR", report.patient)], "gender": report.sex,
            })  # fmt: skip
            common["subject"] = _to(patient)
            yield patient
        if report.date:
            common["effectiveDateTime"] = report.date
        parts = {each.label: self._specimen(each, iri, common) for each in case.specimens}
        findings = {
            at: _entry("Observation", f"{iri}#{at + 1}", common | body | {"specimen": _to(parts.get(each.specimen))})
            for at, each in enumerate(case.findings)
            if (body := self._finding(each))
        }
        tumors = [
            _entry("Observation", f"{iri}#tumor{number}", common | self._tumor(each, findings))
            for number, each in enumerate(case.tumors, 1)
        ]
        signer = report.pathologist and _entry(
            "Practitioner", f"pathologist {report.pathologist}", {"identifier": [{"value": report.pathologist}]}
        )
        yield _entry("DiagnosticReport", iri, common | _report(report) | {
            "resultsInterpreter": signer and [_to(signer)],
            "specimen": list(map(_to, parts.values())),
            "result": list(map(_to, (*tumors, *findings.values()))),
            "conclusionCode": [self._term(each.concept) for each in case.tumors],
        })  # fmt: skip
        yield from (*([signer] if signer else []), *parts.values(), *tumors, *findings.values())

    def _specimen(self, specimen: Specimen, iri: str, common: Resource) -> Resource:
        site = self._term(specimen.site) if specimen.site else None
        if site and specimen.side:
            site = site | {"text": f"{specimen.side} {specimen.site}"}
        collection = _filled({"method": specimen.procedure and self._term(specimen.procedure), "bodySite": site})
        identifiers = specimen.label and [{"value": specimen.label}]
        body = {"identifier": identifiers, "subject": common.get("subject"), "collection": collection}
        return _entry("Specimen", f"{iri}#part {specimen.label}", body)

    def _tumor(self, tumor: Tumor, findings: dict[int, Resource]) -> Resource:
        details = {"behavior": tumor.behavior, "origin": tumor.origin}
        details |= {name: field.value for name, field in tumor.fields.items()}  # type: ignore[misc]
        return {
            "code": _own("Tumor"),
            "valueCodeableConcept": self._term(tumor.concept),
            "bodySite": tumor.site and self._term(tumor.site),
            "hasMember": [_to(findings[at]) for at in tumor.findings if at in findings],
            "component": _components(details),
        }

    def _finding(self, finding: Finding) -> Resource | None:
        """None for one that has no term, or doesn't stand for this case."""
        kind, value, subject = finding.kind, finding.value, finding.subject
        name = _SIZES.get(finding.measures or "") if kind is Kind.SIZE else _MEASURED.get(kind)
        if finding.status or finding.assertion not in _ANSWERS or kind in (Kind.SITE, Kind.PROCEDURE):
            return None
        if not (
            code := _own(name) if name else kind is not Kind.SIZE and finding.concept and self._term(finding.concept)
        ):
            return None
        # Only what is present has its number as its value, so an earlier biopsy's grade never passes for this one's.
        if name and value is not None and finding.assertion is Assertion.PRESENT:
            answer, value = _value(value, "mm"), None
        else:
            answer = {
                "valueCodeableConcept": _coded(
                    _SNOMED, *(_RESULTS if kind is Kind.MARKER else _ANSWERS)[finding.assertion]
                )
            }
        details = {
            "value": value, "percent": finding.percent, "test": finding.test, "system": finding.system,
            "qualifier": ", ".join(finding.qualifiers) or None, "subject": subject and subject.concept,
            "role": subject and subject.role, "assessedFor": finding.concept if name else None,
            "start": finding.start, "end": finding.end,
        }  # fmt: skip
        return answer | {
            "code": code,
            "bodySite": finding.site and self._term(finding.site),
            "method": finding.method and self._term(finding.method),
            "component": _components(details),
        }

    def _term(self, label: str) -> Resource:
        if label not in self._terms:
            codings = []
            if concept := self._vocabulary.concepts.get(label):
                codings.append({"system": "urn:pathkg:dpv", "code": concept.name, "display": label})
                for whole in concept.codes:
                    prefix, _, code = whole.partition(":")
                    if prefix in _SYSTEMS:
                        codings.append({"system": _SYSTEMS[prefix], "code": whole if prefix == "HGNC" else code})
            self._terms[label] = _filled({"coding": codings, "text": label})
        return self._terms[label]


def _report(report: Report) -> Resource:
    text = base64.b64encode(report.text.encode()).decode()
    return {
        "identifier": [_identifier("ACSN", report.id)],
        "category": [_coded(_LOINC, "LP7839-6", "Pathology")],
        "code": _coded(_LOINC, "11526-1", "Pathology study"),
        "presentedForm": [{"contentType": "text/plain; charset=utf-8", "data": text}],
    }


def _entry(kind: str, name: str, body: Resource) -> Resource:
    """Its id is a UUID made from the name, so that a second export gives the same."""
    digits = hashlib.sha256(name.encode()).hexdigest()
    uuid = f"{digits[:8]}-{digits[8:12]}-8{digits[13:16]}-a{digits[17:20]}-{digits[20:32]}"
    return {"fullUrl": f"urn:uuid:{uuid}", "resource": {"resourceType": kind, "id": uuid} | _filled(body)}


def _filled(element: Resource) -> Resource:
    """FHIR forbids null and empty elements."""
    return {name: value for name, value in element.items() if value or value == 0}


def _to(entry: Resource | None) -> Resource | None:
    return entry and {"reference": entry["fullUrl"]}


def _coded(system: str, code: str, display: str) -> Resource:
    return {"coding": [{"system": system, "code": code, "display": display}]}


def _own(name: str) -> Resource:
    return {"coding": [{"system": "urn:pathkg:dpo", "code": name}]}


def _identifier(kind: str, value: str) -> Resource:
    return {"type": {"coding": [{"system": f"{_HL7}v2-0203", "code": kind}]}, "value": value}


def _components(details: Resource) -> list[Resource]:
    return [
        {"code": _own(name)} | _value(value, "%" if name == "percent" else "mm")
        for name, value in details.items()
        if value is not None and value != ""
    ]


def _value(value: object, unit: str) -> Resource:
    if isinstance(value, float):
        return {"valueQuantity": {"value": value, "unit": unit, "system": _UCUM, "code": unit}}
    return {"valueInteger": value} if isinstance(value, int) else {"valueString": value}
