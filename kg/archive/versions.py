"""Which report stands, given all that was received under one id.

The outcome depends on the order of arrival only where the sender's status and time leave a tie, so a folder may be
read in any order, and read again.
"""

import re
from collections.abc import Sequence
from typing import Any

from kg.model import Report, ReportStatus

_RANK = {None: 1, ReportStatus.PRELIMINARY: 0, ReportStatus.FINAL: 1, ReportStatus.CORRECTED: 2}
_ADDENDUM = re.compile(r"^\W*addend(?:um|a)\b[^\n:]{0,20}(?::|$)", re.IGNORECASE | re.MULTILINE)


def standing_report(received: Sequence[Report]) -> Report | None:
    """`received` is in the order of arrival. None if the sender has withdrawn the report."""
    # A report without a status, such as a text file, replaces whatever came before it.
    start = max((at for at, report in enumerate(received) if report.status is None), default=0)
    sent = _not_withdrawn(_in_time(received[start:]))
    if not sent:
        return None
    bodies, addenda = _bodies([each for each in sent if not each.addendum]), [each for each in sent if each.addendum]
    main = bodies[0] if bodies else addenda[-1]
    parts = [part for part in (*bodies, *_addenda(addenda, bodies, sent)) if _same_patient(part, main)]
    known: dict[str, Any] = {
        name: next((value for part in (main, *parts, *reversed(sent)) if (value := getattr(part, name)) is not None
                    and _same_patient(part, main)), None)
        for name in ("patient", "date", "sex", "age")
    }  # fmt: skip
    return main._replace(text="\n\n".join(part.text for part in parts), **known)


def _in_time(received: Sequence[Report]) -> list[Report]:
    timed = all(report.issued for report in received if report.status)
    return sorted(received, key=lambda report: report.issued or "") if timed else list(received)


def _not_withdrawn(sent: list[Report]) -> list[Report]:
    """A withdrawal takes back what was issued before it: of its own study if that is known, else everything."""
    kept: list[Report] = []
    for report in sent:
        if report.status is not ReportStatus.WITHDRAWN:
            kept.append(report)
        elif report.addendum:
            kept = [each for each in kept if not each.addendum]
        else:
            others = [each for each in kept if report.study and each.study and each.study != report.study]
            kept = others if any(not each.addendum for each in others) else []
    return kept


def _bodies(sent: list[Report]) -> list[Report]:
    """The best version of each study. Histology and flow cytometry may be signed apart under one accession number."""
    studies = [report.study for report in sent if report.status is ReportStatus.FINAL and report.study]
    best: dict[str | None, Report] = {}
    for report in sent:
        study = report.study if report.study in studies else studies[0] if studies else None
        if study not in best or _RANK[report.status] >= _RANK[best[study].status]:
            best[study] = report
    bodies = list(best.values())
    return [body for at, body in enumerate(bodies) if not any(_holds(later, body) for later in bodies[at + 1 :])]


def _addenda(addenda: list[Report], bodies: list[Report], sent: list[Report]) -> list[Report]:
    """Those that nothing later repeats or replaces."""
    place = {id(report): at for at, report in enumerate(sent)}
    # A whole report that has addenda of its own is the sender's full account up to that time.
    complete = max((place[id(body)] for body in bodies if _ADDENDUM.search(body.text)), default=-1)
    signed = any(each.status is not ReportStatus.PRELIMINARY for each in addenda)
    kept: list[Report] = []
    for addendum in addenda:
        if place[id(addendum)] < complete or any(_holds(each, addendum) for each in (*bodies, *kept)):
            continue
        if addendum.status is ReportStatus.PRELIMINARY and signed:
            continue
        kept = [each for each in kept if not _holds(addendum, each) and each.status is not ReportStatus.PRELIMINARY]
        kept.append(addendum)
    return kept or ([] if bodies else addenda[-1:])


def _holds(whole: Report, part: Report) -> bool:
    return " ".join(part.text.split()) in " ".join(whole.text.split())


def _same_patient(one: Report, other: Report) -> bool:
    return not (one.patient and other.patient) or one.patient == other.patient
