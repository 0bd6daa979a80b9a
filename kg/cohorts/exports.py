"""A cohort as CSV, XLSX or RDF. Study codes stand for ids and years for dates, and no report text goes in."""

from collections.abc import Callable, Iterator
from typing import IO

from pyoxigraph import RdfFormat, parse, serialize

from kg.archive import StudyCodes
from kg.archive.cohorts import CohortError
from kg.cohorts.cases import OWN_COLUMNS, Row, marker_counts
from kg.cohorts.study import Study
from kg.exports.tables import write_csv, write_xlsx
from kg.graph.aliases import with_stable_names
from kg.graph.names import PREFIXES, TYPE, XSD, dpo, dpv, literal
from kg.graph.results import TERM_EDGES

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "ttl": "text/turtle",
}
_COLUMNS = (*OWN_COLUMNS, "stage_prefix", "grade_system")
_OLDEST = 90  # an age over 89 may tell who it is


class Export:
    def __init__(self, study: Study, codes: StudyCodes, masked: Callable[[str], str]) -> None:
        self._study, self._codes, self._masked = study, codes, masked
        self._hits = {hit.id: hit for hit in study.hits}
        self._rows = sorted(study.rows(), key=lambda row: (codes.report(row.report.id), row.entry.tumor))

    def write(self, form: str, file: IO[bytes]) -> None:
        if form == "csv":
            write_csv(self._table(), file)
        elif form == "xlsx":
            about = [("Property", "Value"), *self._about().items()]
            write_xlsx({"Cohort": self._table(), "Excluded": self._excluded(), "About": about}, file)
        elif form != "ttl":
            raise CohortError(f"a cohort is exported as {', '.join(MEDIA_TYPES)}")
        else:
            triples = parse("".join(f"{s} {p} {o} .\n" for s, p, o in self._triples()), RdfFormat.N_TRIPLES)
            serialize(triples, file, RdfFormat.TURTLE, prefixes=PREFIXES)

    def _heading(self, row: Row) -> dict[str, str | int | None]:
        report = row.report
        return {
            "report_code": self._codes.report(report.id),
            "patient_code": self._codes.patient(report.patient) if report.patient else None,
            "tumor": row.entry.tumor or None,
            "year": int(report.date[:4]) if report.date else None,
            "sex": report.sex,
            "age": None if report.age is None else min(report.age, _OLDEST),
        }

    def _table(self) -> Iterator[list[object]]:
        markers = list(marker_counts(self._rows))
        names = [f"marker_{name.replace(' ', '_')}" for name in markers]  # ER is no second column er
        amounts = sorted({name for row in self._rows for name in row.amounts})
        names += (name.replace(" ", "_") for name in amounts)
        heading = ("report_code", "patient_code", "tumor", "year", "sex", "age")
        yield [*heading, "review", "reason", "unsure", *_COLUMNS, *names]
        for row in self._rows:
            hit = self._hits[row.report.id]
            review = (self._study.state(hit), self._reason(hit.id), "yes" if hit.unsure else "no")
            yield [
                *self._heading(row).values(),
                *review,
                *map(row.values.get, _COLUMNS),
                *map(row.markers.get, markers),
                *map(row.amounts.get, amounts),
            ]

    def _excluded(self) -> list[tuple[str, str | None]]:
        hits = (hit for hit in self._study.hits if self._study.state(hit) == "excluded")
        return [("report_code", "reason"), *sorted((self._codes.report(hit.id), self._reason(hit.id)) for hit in hits)]

    def _reason(self, report_id: str) -> str | None:
        decision = self._study.decisions.get(report_id)
        return self._masked(decision.reason) if decision and decision.reason else None

    def _about(self) -> dict[str, str | int]:
        study, saved = self._study, self._study.saved
        about: dict[str, str | int] = {"name": self._masked(saved.name)} if saved.name else {}
        about |= {"criteria": saved.criteria, "per": saved.per, "in words": study.words, **study.counts()}
        return about | {"citation": study.citation() or "Not frozen: it may change.", "SPARQL": study.sparql}

    def _triples(self) -> Iterator[tuple[str, str, str]]:
        """The same edges as the workspace's graph has, so queries on tumors carry over."""
        study, cohort = self._study, "<urn:pathkg:study>"
        yield cohort, TYPE, dpo("Cohort")
        yield cohort, dpo("criteria"), literal(study.saved.criteria)
        yield cohort, f"<{PREFIXES['rdfs']}comment>", literal(study.citation() or study.words)
        if frozen := study.saved.frozen:
            yield cohort, dpo("frozenOn"), f"{literal(frozen.time)}^^<{XSD}dateTime>"
            yield cohort, dpo("pipelineVersion"), literal(f"{frozen.extractor}-{frozen.vocabulary}")
        reports = {row.report.id: self._heading(row) for row in self._rows}
        yield from ((cohort, dpo("member"), f"<urn:pathkg:study:{each['report_code']}>") for each in reports.values())
        for row in self._rows:
            iri = f"urn:pathkg:study:{self._codes.report(row.report.id)}"
            report, tumor = f"<{iri}>", f"<{iri}#tumor{row.entry.tumor}>" if row.entry.tumor else f"<{iri}>"
            if heading := reports.pop(row.report.id, None):
                yield report, TYPE, dpo("Report")
                for name, key in (("id", "report_code"), ("year", "year"), ("sex", "sex"), ("age", "age")):
                    if (value := heading[key]) is not None:
                        yield report, dpo(name), literal(value)
                if heading["patient_code"]:
                    yield report, dpo("patient"), f"<urn:pathkg:study:{heading['patient_code']}>"
            yield report, dpo("scope"), tumor
            if row.entry.tumor:
                yield report, dpo("hasTumor"), tumor
                yield tumor, TYPE, dpo("Tumor")
            for edge, end in sorted((each[:2] for each in row.entry.results if " " not in each[0]), key=str):
                yield (
                    tumor,
                    dpo(edge),
                    with_stable_names(dpv(end), study.aliases) if edge in TERM_EDGES else literal(end),
                )
