"""A filled IHE SDC form, such as a CAP electronic cancer checklist, as a synoptic report. Only chosen answers count."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from kg.readers.limits import MAX_DEPTH, ReportError, TooDeep

_PROMPT = re.compile(r"\s*\((?:Notes? [^)]*|specify[^)]*|explain)\)|#+$|^[?+]")


def form_text(data: bytes) -> str:
    root = fromstring(data)
    if "urn:ihe:qrph:sdc" not in root.tag:
        raise ReportError("the XML is no SDC form, and other XML (CDA, FHIR) is not read")
    lines = [line for body in root.iterfind(".//{*}Body") for line in _items(body, 0)]
    if not lines:
        raise ReportError("no question of the SDC form is answered")
    return "\n".join(["SYNOPTIC REPORT:", *lines])


def _items(parent: Element, depth: int) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise TooDeep
    for item in parent.iterfind("{*}ChildItems/*"):
        chosen = [each for each in item.iterfind("{*}ListField/{*}List/{*}ListItem") if _is(each, "selected")]
        shown = [each for each in chosen if not _is(each, "omitWhenSelected")]
        answers = [": ".join(filter(None, (_title(each), _response(each, "ListItemResponseField")))) for each in shown]
        answers = list(filter(None, [*answers, _response(item, "ResponseField")]))
        below = [line for each in (*chosen, item) for line in _items(each, depth + 1)]
        title = _title(item)
        yield from (f"{title}: {answer}" if title else answer for answer in answers)
        if below and title and not answers:
            yield f"{title}:"
        yield from below


def _is(element: Element, flag: str) -> bool:
    return element.get(flag) in ("true", "1")


def _title(element: Element) -> str:
    worded = element.find("{*}Property[@propName='reportText']")
    title = element.get("title", "") if worded is None else worded.get("val", "")
    return "" if title == "{no text}" else _PROMPT.sub("", title).strip(" :")


def _response(element: Element, field: str) -> str:
    value = element.find(f"{{*}}{field}/{{*}}Response/*[@val]")
    units = element.find(f"{{*}}{field}/{{*}}ResponseUnits")
    return "" if value is None else f"{value.get('val')} {'' if units is None else units.get('val', '')}".strip()
