"""HL7 v2 ORU messages, as NAACCR Volume V lays them out."""

import base64
import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from kg.model import Report, ReportStatus
from kg.readers import values
from kg.readers.documents import attachment_text
from kg.readers.files import Source
from kg.readers.hl7_syntax import Segment, messages, segments
from kg.readers.limits import ReportError
from kg.readers.observations import ADDENDUM, Observation, narrative, section_of
from kg.readers.records import Placed, attempt, checked

# Tables 0123 and 0085, from the least to the most settled.
_STATUSES = {
    **dict.fromkeys("XDW", ReportStatus.WITHDRAWN),
    **dict.fromkeys("OISARPN", ReportStatus.PRELIMINARY),
    **dict.fromkeys("FU", ReportStatus.FINAL),
    **dict.fromkeys("CM", ReportStatus.CORRECTED),
}
_ORDER = list(dict.fromkeys(_STATUSES.values()))
_CODED = ("CE", "CWE", "CNE", "CF")
_TIME = re.compile(r"(\d{8})((?:\d\d){0,3}(?:\.\d+)?)([+-]\d{4})?")
_KEYS = "patient|name|mrn|dob|accession|case|date|collected|received"
_BANNER = rf"[^\w\n]*+(?:.{{0,40}}(?:report *$|(?:{_KEYS})[^:\n]{{0,12}}:.{{0,80}}))?\n"
_OPENS_ADDENDUM = re.compile(
    rf"(?:[^\n:]{{1,40}}:\n)?(?>{_BANNER}){{0,20}}?[^\w\n]*(?:addendum|supplement(?:al|ary) report)\b",
    re.IGNORECASE | re.MULTILINE,
)
_WHOLE_REPORT = re.compile(r"^\W*(?:final diagnosis|gross description)\b", re.IGNORECASE | re.MULTILINE)
_COVER_NOTE = 200  # characters of text that only point to an attached report


@dataclass
class _Order:
    """An OBR segment with what stands under it."""

    patient: Segment | None
    request: Segment
    id: str
    below: list[Segment] = field(default_factory=list)

    @property
    def results(self) -> list[Segment]:
        return [each for each in self.below if each.name == "OBX"]

    @property
    def status(self) -> ReportStatus:
        own = _STATUSES.get(self.request.get(25).upper())
        given = {_STATUSES.get(each.get(11).upper()) for each in self.results} - {None}
        if own is ReportStatus.WITHDRAWN or given == {ReportStatus.WITHDRAWN}:
            return ReportStatus.WITHDRAWN
        if own in (None, ReportStatus.FINAL) and ReportStatus.CORRECTED in given:
            return ReportStatus.CORRECTED
        return own or (ReportStatus.PRELIMINARY if ReportStatus.PRELIMINARY in given else ReportStatus.FINAL)


def read_hl7(source: Source) -> Placed:
    number = 0
    for lines in messages(source):
        if isinstance(lines, ReportError):
            yield source.name, lines
            continue
        place = f"{source.name} message {(number := number + 1)}"
        try:
            header, *rest = segments(lines)
            for orders in _cases(header, rest):
                yield place, attempt(_report, header, orders)
        except ReportError as error:
            yield place, error


def _cases(header: Segment, rest: list[Segment]) -> Iterator[list[_Order]]:
    """The orders of each patient and accession number."""
    if (kind := header.get(9).upper()) != "ORU":
        raise ReportError(
            f"the message is {kind if re.fullmatch('[A-Z]{3}', kind) else 'of no type'}, not a result (ORU)"
        )
    orders: list[_Order] = []
    patient = common = order = None
    for segment in rest:
        if segment.name == "PID":
            patient, common, order = segment, None, None
        elif segment.name == "ORC":
            common, order = segment, None
        elif segment.name == "OBR":
            orders.append(
                order := _Order(patient, segment, segment.get(3) or (common and common.get(3)) or segment.get(2))
            )
        elif order:
            order.below.append(segment)
        elif segment.name == "OBX" and common:
            raise ReportError("an OBX segment stands before its OBR segment")
    if not orders:
        raise ReportError("the message has no OBR segment")
    results = orders[-1].results
    if len(results) > 1 and results[-1] is rest[-1] and len(rest[-1]) <= 5 and all(len(r) > 10 for r in results[:-1]):
        raise ReportError("the message is cut off in its last OBX segment")
    cases: dict[tuple[str | None, str], list[_Order]] = {}
    for order in orders:
        cases.setdefault((_patient(order.patient), order.id), []).append(order)
    yield from cases.values()


def _report(header: Segment, orders: list[_Order]) -> Report:
    if not orders[0].id:
        raise ReportError("no accession number in OBR-3, ORC-3 or OBR-2")
    standing = [order for order in orders if order.results and order.status is not ReportStatus.WITHDRAWN]
    texts = [_text(order) for order in standing]
    whole = [order for order, text in zip(standing, texts, strict=True) if not _is_addendum(order, text)]
    deciding = whole or standing or orders
    main, patient = deciding[0].request, orders[0].patient
    status = max((order.status for order in deciding), key=_ORDER.index)
    addendum = not whole if standing else all(_is_addendum(order, "") for order in orders)
    if addendum and main.get(25) == "A":  # "some results are available", which senders use for a signed addendum
        status = ReportStatus.FINAL
    text = "\n\n".join(filter(None, texts))
    if not text.strip() and status is not ReportStatus.WITHDRAWN:
        raise ReportError("the message has no result text in OBX-5")
    collected = (each.get(17) for each in deciding[0].below if each.name == "SPM")
    day = next(filter(None, map(_day, (main.get(7), *collected, main.get(14), main.get(22)))), None)
    issued = max(filter(None, (_moment(order.request.get(22)) for order in orders)), default=None)
    report = Report(
        orders[0].id,
        text,
        _patient(patient),
        day.isoformat() if day else None,
        values.coded_sex(patient.get(8)) if patient else None,
        values.age_on(_day(patient.get(7)), day) if patient else None,
        next(filter(None, map(_signer, deciding + orders)), None),
        status,
        issued or _moment(header.get(7)),
        main.get(4) or None,
        addendum,
    )
    return checked(report)


def _text(order: _Order) -> str:
    found: list[Observation] = []
    attached: list[Segment] = []
    dropped = False
    for segment in order.below:
        if segment.name == "OBX":
            dropped = _STATUSES.get(segment.get(11).upper()) is ReportStatus.WITHDRAWN
            if not dropped and segment.get(2) == "ED":
                attached.append(segment)
            elif not dropped and segment.get(2) != "RP":  # a pointer to a picture
                found.append(_observation(segment, order.request))
        elif segment.name == "NTE" and not dropped:
            found.append(Observation("", "Comment", segment.text(3)))
    text = narrative(found)
    if len(text) < _COVER_NOTE and attached:
        try:
            text = "\n\n".join(filter(None, (text, *map(_attachment, attached))))
        except ReportError:
            if not any(section_of(each.code, each.label) for each in found):
                raise
    if text and _is_addendum(order, text) and not _OPENS_ADDENDUM.match(text):
        return f"{ADDENDUM}:\n{text}"
    return text


def _observation(segment: Segment, request: Segment) -> Observation:
    code, kind = segment.get(3), segment.get(2)
    # Without a coding system, the first component is the question's own wording.
    label = segment.get(3, 2) or segment.get(3, 5) or ("" if segment.get(3, 3) else code)
    if segment.get(3, 1, 2) == "ADT":  # the standard's suffix for addendum text
        label = ADDENDUM
    elif code and code == request.get(4):
        label = ""  # the whole report, a line to each segment
    if kind in _CODED:
        words = ((segment.get(5, at, 1, each) for at in (2, 9, 5, 1)) for each in segment.repetitions(5))
        value = ", ".join(next(filter(None, each), "") for each in words)
    elif kind == "SN":
        value = "".join(segment.get(5, at) for at in range(1, 5))
    else:
        value = segment.text(5)
    if value.startswith("{\\rtf"):
        value = attachment_text(value.encode(), "rtf")
    unit = segment.get(6) if value.strip() and kind not in ("TX", "FT") else ""
    return Observation(code, label, f"{value} {unit}" if unit else value)


def _attachment(segment: Segment) -> str:
    data, encoding = segment.get(5, 5), segment.get(5, 4).lower()
    try:
        if encoding in ("base64", "hex"):
            content = base64.b64decode(data) if encoding == "base64" else bytes.fromhex(data)
        else:
            content = data.encode()
    except binascii.Error, ValueError:
        raise ReportError(f"the attachment in OBX-5 is not valid {encoding}") from None
    return attachment_text(content, f"{segment.get(5, 2)}/{segment.get(5, 3)}".strip("/"))


def _is_addendum(order: _Order, text: str) -> bool:
    sections = {
        ADDENDUM if each.get(3, 1, 2) == "ADT" else section_of(each.get(3), each.get(3, 2) or each.get(3))
        for each in order.results
    }
    if ADDENDUM in sections and sections <= {ADDENDUM, "COMMENT"}:
        return True
    if section_of(order.request.get(4), order.request.get(4, 2)) == ADDENDUM:
        return "GROSS DESCRIPTION" not in sections
    # Uncoded text: an addendum's heading with no more than the report's banner above it.
    return bool(_OPENS_ADDENDUM.match(text)) and not _WHOLE_REPORT.search(text.removeprefix("FINAL DIAGNOSIS:\n"))


def _patient(segment: Segment | None) -> str | None:
    """The medical record number, else another identifier; a social security number only if there is no other."""
    if not segment:
        return None
    given = [(segment.get(3, 1, 1, each), segment.get(3, 5, 1, each)) for each in segment.repetitions(3)]
    given = [each for each in given if each[0]] or [(segment.get(at), "") for at in (2, 4) if segment.get(at)]
    return min(given, key=lambda each: (each[1] not in ("MR", "MRN"), each[1] == "SS"))[0] if given else None


def _signer(order: _Order) -> str | None:
    """OBR-32, the principal result interpreter, else OBX-16: an identifier, or else a name."""
    request = order.request
    people = [
        [request.get(32, 1, at) or request.get(32, at) for at in (1, 2, 3)],
        *([each.get(16, at) for at in (1, 2, 3)] for each in order.results[:1]),
    ]
    return next((number or f"{family}, {given}" for number, family, given in people if number or family), None)


def _day(written: str) -> date | None:
    try:
        return date.fromisoformat(written[:8]) if re.match(r"(?!0000)\d{4}(?!00)\d\d(?!00)\d\d", written) else None
    except ValueError:
        raise ReportError("a date in PID-7, OBR-7, OBR-14, OBR-22 or SPM-17 is no day of the form YYYYMMDD") from None


def _moment(written: str) -> str | None:
    found = _TIME.fullmatch(written)
    return values.moment(f"{found[1]}T{found[2] or '00'}{found[3] or ''}") if found else None
