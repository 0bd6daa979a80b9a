"""FHIR R4 DiagnosticReport and DocumentReference."""

import base64
import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from kg.model import Report, ReportStatus
from kg.readers import values
from kg.readers.documents import attachment_text, document_text
from kg.readers.fhir_index import Index, Resource, relative, resources
from kg.readers.files import decoded
from kg.readers.limits import MAX_DEPTH, ReportError, TooDeep, TooLarge
from kg.readers.observations import Observation, narrative
from kg.readers.records import checked

_STATUSES = {
    **dict.fromkeys(("registered", "partial", "preliminary"), ReportStatus.PRELIMINARY),
    **dict.fromkeys(("amended", "corrected", "appended"), ReportStatus.CORRECTED),
    **dict.fromkeys(("cancelled", "entered-in-error"), ReportStatus.WITHDRAWN),
}
_PLAINEST_FIRST = ("text/plain", "html", "rtf", "word", "pdf", "")


def read_resources(item: Resource, index: Index) -> Iterator[Report | ReportError]:
    for url, resource in resources(item):
        if (kind := resource.get("resourceType")) not in ("DiagnosticReport", "DocumentReference"):
            continue
        try:
            yield checked((_diagnostic if kind == "DiagnosticReport" else _document)(resource, url, index))
        except ReportError as error:
            yield error
        except AttributeError, TypeError, KeyError, IndexError:
            yield ReportError(f"not a valid FHIR R4 {kind}: an element has the wrong type")


def _diagnostic(resource: Resource, url: str | None, index: Index) -> Report:
    status = _STATUSES.get(resource.get("status") or "", ReportStatus.FINAL)
    text = "" if status is ReportStatus.WITHDRAWN else _diagnostic_text(resource, index)
    performers = [each for each in resource.get("performer") or () if "Practitioner" in each.get("reference", "")]
    when = resource.get("effectiveDateTime") or (resource.get("effectivePeriod") or {}).get("start")
    report = Report(
        _id(resource, url),
        text,
        pathologist=_signer(resource.get("resultsInterpreter") or performers, resource, index),
        status=status,
        issued=_issued(resource, "issued"),
        study=next((each.get("code") for each in (resource.get("code") or {}).get("coding") or ()), None),
    )
    if text.lstrip().lower().startswith("addendum") and resource.get("status") == "appended":
        report = report._replace(addendum=True)
    return _about(report, when or resource.get("issued"), resource, index)


def _diagnostic_text(resource: Resource, index: Index) -> str:
    """The presented form, else the results, else the narrative; and the conclusion, where that adds to them."""
    results = resource.get("result") or ()
    conclusion = (resource.get("conclusion") or "").strip()
    written = resource.get("text") or {}
    cause = None
    try:
        text = _attached(resource.get("presentedForm") or [], resource, index)
    except TooLarge:
        raise
    except ReportError as error:
        text, cause = "", error
    seen: set[str] = set()
    text = text or narrative(each for result in results for each in _observations(result, resource, index, seen))
    # A generated narrative only repeats the elements, with their codes and their names.
    if not text and written.get("div") and not (written.get("status") == "generated" and (conclusion or cause)):
        text = document_text(written["div"].encode(), "html") if written.get("status") != "empty" else ""
    if " ".join(conclusion.lower().split()) not in " ".join(text.lower().split()):
        text = f"{text}\n\nCONCLUSION:\n{conclusion}" if text else conclusion
    text = text or "\n".join(filter(None, map(_words, resource.get("conclusionCode") or ())))
    if not text.strip():
        absent = ", and its results are references to resources that are not in the input" if results else ""
        raise ReportError(f"{cause or 'the report has no presented form, conclusion or narrative'}{absent}")
    return text


def _document(resource: Resource, url: str | None, index: Index) -> Report:
    status = _STATUSES.get(resource.get("docStatus") or "", ReportStatus.FINAL)
    relations = {each.get("code") for each in resource.get("relatesTo") or ()}
    if resource.get("status") == "entered-in-error":
        status = ReportStatus.WITHDRAWN
    elif resource.get("status") == "superseded":
        raise ReportError("the document is marked as superseded; give the one that replaces it")
    elif "replaces" in relations and status is ReportStatus.FINAL:
        status = ReportStatus.CORRECTED
    attachments = [each.get("attachment") or {} for each in resource.get("content") or ()]
    text = "" if status is ReportStatus.WITHDRAWN else _attached(attachments, resource, index)
    if addendum := "appends" in relations and "replaces" not in relations:
        text = text if text.lstrip().lower().startswith("addendum") or not text.strip() else f"ADDENDUM:\n{text}"
    signers = [resource["authenticator"]] if resource.get("authenticator") else resource.get("author") or []
    report = Report(
        _first_document(resource, url, index),
        text,
        pathologist=_signer(signers, resource, index),
        status=status,
        issued=_issued(resource, "date"),
        addendum=addendum,
    )
    when = ((resource.get("context") or {}).get("period") or {}).get("start") or resource.get("date")
    return _about(report, when, resource, index)


def _first_document(resource: Resource, url: str | None, index: Index) -> str:
    """A document that replaces or appends to another is a version of that one, and goes under its id."""
    for _ in range(MAX_DEPTH):
        earlier = [
            each["target"] for each in resource.get("relatesTo") or () if each["code"] in ("replaces", "appends")
        ]
        if not earlier:
            return _id(resource, url)
        if not (found := index.resolve(earlier[0].get("reference"), resource)):
            own = _identifier(resource.get("identifier"), "ACSN")
            return (earlier[0].get("identifier") or {}).get("value") or own or _tail(earlier[0]) or _id(resource, url)
        resource, url = found, earlier[0]["reference"]
    raise TooDeep


def _id(resource: Resource, url: str | None) -> str:
    found = _identifier(resource.get("identifier"), "ACSN", "FILL") or (resource.get("masterIdentifier") or {}).get(
        "value"
    )
    if not str(found := found or resource.get("id") or (url or "").removeprefix("urn:uuid:")).strip():
        raise ReportError("the resource has neither an identifier nor an id")
    return found


def _identifier(identifiers: list[Resource] | None, *types: str) -> str | None:
    """The one of a wanted type, else the first. A social security number is never used."""

    def codes(identifier: Resource) -> set[str]:
        return {each.get("code") for each in (identifier.get("type") or {}).get("coding") or ()}

    usable = [
        each
        for each in identifiers or ()
        if each.get("value") and "SS" not in codes(each) and not each.get("system", "").endswith("us-ssn")
    ]
    usable.sort(key=lambda each: (each.get("use") == "old", codes(each).isdisjoint(types)))
    return usable[0]["value"] if usable else None


def _tail(reference: Resource) -> str | None:
    """The id in a reference, where it names a resource outside this one."""
    target = reference.get("reference") or ""
    return None if target.startswith("#") else relative(target).rpartition("/")[2].removeprefix("urn:uuid:") or None


def _about(report: Report, when: str | None, resource: Resource, index: Index) -> Report:
    subject = resource.get("subject") or {}
    patient = index.resolve(subject.get("reference"), resource)
    known = _identifier(patient.get("identifier"), "MR") or (subject.get("identifier") or {}).get("value")
    day = _day(when)
    return report._replace(
        patient=known or _tail(subject),
        date=day.isoformat() if day else None,
        sex=values.coded_sex(patient.get("gender") or ""),
        age=values.age_on(_day(patient.get("birthDate")), day),
    )


def _day(written: str | None) -> date | None:
    """FHIR allows a year or a month alone, which is no day."""
    if not written or re.fullmatch(r"\d{4}(?:-\d\d)?", written):
        return None
    try:
        return date.fromisoformat(written.partition("T")[0])
    except ValueError:
        raise ReportError("a date is not in FHIR's form, such as 2024-03-01") from None


def _issued(resource: Resource, name: str) -> str | None:
    return values.moment(resource.get(name) or (resource.get("meta") or {}).get("lastUpdated") or "")


def _signer(references: list[Resource], within: Resource, index: Index) -> str | None:
    for reference in references:
        found = index.resolve(reference.get("reference"), within)
        if role := found.get("practitioner"):
            reference, found = role, index.resolve(role.get("reference"), within)
        known = _identifier(found.get("identifier"), "NPI") or (reference.get("identifier") or {}).get("value")
        return known or _tail(reference) or reference.get("display")
    return None


def _attached(attachments: list[Resource], within: Resource, index: Index) -> str:
    """Attachments of different types are forms of one text; those of one type are its parts."""
    cause = None
    held = [each if each.get("data") else index.resolve(each.get("url"), within) or each for each in attachments]
    types = dict.fromkeys(each.get("contentType") or "" for each in held)
    for media_type in sorted(types, key=lambda name: [kind in name for kind in _PLAINEST_FIRST].index(True)):
        try:
            parts = [_content(each) for each in held if (each.get("contentType") or "") == media_type]
            if text := "\n\n".join(dict.fromkeys(part for part in parts if part.strip())):
                return text
        except TooLarge:
            raise
        except ReportError as error:
            cause = cause or error
    if cause:
        raise cause
    return ""


def _content(attachment: Resource) -> str:
    if not attachment.get("data"):
        raise ReportError("the attachment has no data, and a link to it is never fetched")
    try:
        data = base64.b64decode("".join(attachment["data"].split()), validate=True)
    except binascii.Error, ValueError:
        raise ReportError("the attachment's data is not valid base64") from None
    media_type, _, charset = (attachment.get("contentType") or "").lower().partition("charset=")
    if media_type.startswith("text/plain") and charset:
        with suppress(LookupError, UnicodeError):
            return decoded(data.decode(charset.strip('"; ')).encode())
    return attachment_text(data, media_type)


def _observations(reference: Resource, within: Resource, index: Index, seen: set[str]) -> Iterator[Observation]:
    waiting = [reference]
    while waiting:
        target = waiting.pop().get("reference") or ""
        found = {} if target in seen else index.resolve(target, within)
        seen.add(target)
        if found.get("status") in ("cancelled", "entered-in-error"):
            continue
        for part in (found, *(found.get("component") or ())):
            code = part.get("code") or {}
            first = next((each.get("code") for each in code.get("coding") or ()), None)
            if value := _value(part):
                yield Observation(first or "", _words(code), value)
        yield from (Observation("", "Comment", note["text"]) for note in found.get("note") or ())
        waiting += reversed(found.get("hasMember") or ())


def _value(part: Resource) -> str:
    if quantity := part.get("valueQuantity"):
        unit = quantity.get("unit") or quantity.get("code", "")
        return f"{quantity.get('comparator', '')}{quantity.get('value', '')} {unit}".strip()
    if (answer := part.get("valueBoolean")) is not None:
        return "yes" if answer else "no"
    if (number := part.get("valueInteger")) is not None:
        return str(number)
    concepts = [part.get("valueCodeableConcept") or {}, *(part.get("interpretation") or ())]
    return part.get("valueString") or next(filter(None, map(_words, concepts)), "")


def _words(concept: Resource) -> str:
    return concept.get("text") or next(
        (each["display"] for each in concept.get("coding") or () if "display" in each), ""
    )
