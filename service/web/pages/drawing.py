"""A report's graph laid out from left to right: the report, its tumors, the anchors of their findings, and terms.

Findings of one anchor and predicate share a box, and a term that is repeated there is drawn once.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from kg.knowledge.ontology import Ontology
from kg.model import Assertion
from service.web.pages.marking import state_of

_WIDTH, _HEIGHT, _GAP, _LETTER = 1240, 26, 6, 6.9
_REPORT, _TUMOR, _ANCHOR, _TERMS = (4, 120), (200, 300), (550, 150), 810  # where each column starts, and its width
_MOST = 400  # terms


class Box(NamedTuple):
    x: float
    y: float  # of its middle
    width: float
    label: str
    title: str
    style: str
    finding: int | None = None


class Line(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    label: str


class Drawing(NamedTuple):
    width: int
    height: float
    boxes: list[Box]
    lines: list[Line]
    left_out: int


_Terms = dict[str, tuple[int, str]]  # by label, the first finding and its state


def draw(report: Mapping[str, Any], ontology: Ontology) -> Drawing:
    boxes: list[Box] = []
    lines: list[Line] = []
    branches, y, terms = [], float(_HEIGHT), 0
    for label, edge, groups in _branches(report, ontology):
        anchors = []
        for (anchor, predicate), named in groups.items():
            row = list(_flow(dict(list(named.items())[: max(0, _MOST - terms)]), y))
            terms += len(named)
            if row:
                anchors.append(_box(_ANCHOR, y, anchor, "anchor"))
                lines.append(Line(sum(_ANCHOR), y, _TERMS, y, predicate))
                boxes += row
                y = row[-1].y + _HEIGHT + 2 * _GAP
        if anchors:
            branch = _box(_TUMOR, (anchors[0].y + anchors[-1].y) / 2, label, "tumor" if edge == "hasTumor" else "loose")
            lines += (Line(sum(_TUMOR), branch.y, _ANCHOR[0], anchor.y, "") for anchor in anchors)
            boxes += (branch, *anchors)
            branches.append((branch, edge))
            y += 3 * _GAP
    root = _box(_REPORT, (branches[0][0].y + branches[-1][0].y) / 2 if branches else y, report["id"], "report")
    lines += (Line(sum(_REPORT), root.y, _TUMOR[0], branch.y, edge) for branch, edge in branches)
    return Drawing(_WIDTH, max(y - _HEIGHT, 2 * _HEIGHT), [root, *boxes], lines, max(0, terms - _MOST))


def _branches(
    report: Mapping[str, Any], ontology: Ontology
) -> Iterator[tuple[str, str, dict[tuple[str, str], _Terms]]]:
    findings = report["findings"]
    owned = [
        (f"Tumor {n}: {tumor['concept']}", "hasTumor", tumor["findings"]) for n, tumor in enumerate(report["tumors"], 1)
    ]
    taken = {index for *_, indexes in owned for index in indexes}
    rest = [index for index in range(len(findings)) if index not in taken]
    for label, edge, indexes in (*owned, ("About no tumor" if owned else "Findings", "hasFinding", rest)):
        groups: dict[tuple[str, str], _Terms] = {}
        for index in indexes:
            finding = findings[index]
            if term := _term(finding):
                anchor = ontology.anchors[finding["anchor"] or ontology.by_kind[finding["kind"]]]
                predicate = anchor.predicates[Assertion.UNSTATED if finding.get("status") else finding["assertion"]]
                groups.setdefault((anchor.name, predicate), {}).setdefault(term, (index, state_of(finding)))
        yield label, edge, dict(sorted(groups.items(), key=lambda item: (item[0][0] != "Diagnosis", item[0])))


def _term(finding: Mapping[str, Any]) -> str | None:
    """None for what the graph leaves out."""
    value, system = finding["value"], finding.get("system") or ""
    match finding["kind"]:
        case "size":
            return f"{finding['measures']} {value:g} mm" if finding.get("measures") not in (None, "other") else None
        case "nodes":
            return f"{value} nodes"
        case "margin":
            return " ".join((*finding.get("qualifiers", ()), "margin involvement"))
        case "stage" | "grade":
            return f"{system}{'' if str(value)[0] in 'TNM' else ' '}{value}".strip()
    background = finding["subject"] and finding["subject"]["role"] == "background" and finding["kind"] == "marker"
    return f"{finding['concept']}{' (background)' if background else ''}" if finding["concept"] else None


def _flow(named: _Terms, y: float) -> Iterator[Box]:
    x = float(_TERMS)
    for term, (index, state) in named.items():
        width = min(len(term) * _LETTER + 20, _WIDTH - _TERMS - 2)
        if x + width > _WIDTH:
            x, y = _TERMS, y + _HEIGHT + _GAP
        yield _box((x, width), y, term, state)._replace(finding=index)
        x += width + _GAP


def _box(column: tuple[float, float], y: float, label: str, style: str) -> Box:
    room = round((column[1] - 12) / _LETTER)
    return Box(column[0], y, column[1], label if len(label) <= room else f"{label[: room - 1]}…", label, style)
