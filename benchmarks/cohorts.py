"""Time 20 cohorts on a large workspace, and on a small one beside the same SPARQL in rdflib's own store.

    python benchmarks/cohorts.py REPORTS.jsonl [--large 50000] [--small 2000] [--keep FOLDER] [--cpu]

The reports are repeated under new ids, with a date each and a patient for every two. The large workspace is asked
through the web application by a reader, so masking and the audit log are counted. No answer is cached.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from rdflib import Graph

from kg import Workspace
from kg.cohorts.cohort import Cohort
from kg.graph.pool import Limits
from kg.graph.sparql import GRAPH_FORMATS, Query
from service.web.app import create_app

COHORTS = (
    ("carcinoma", "tumor"),
    ("not necrosis", "tumor"),
    ("lymphoma and CD20+", "tumor"),
    ('"invasive ductal carcinoma" and ER+ and not HER2+', "tumor"),
    ("triple negative and site = C50", "tumor"),
    ("HER2 ihc 2+ or HER2 amplified", "tumor"),
    ("Ki-67 >= 20%", "tumor"),
    ("margin = positive and pt = T3", "tumor"),
    ("adenocarcinoma and site = lung and tumor_size_mm > 20", "tumor"),
    ("gleason >= 4+3 and pni = present", "tumor"),
    ("renal cell carcinoma and Fuhrman grade 3", "tumor"),
    ("melanoma and origin = metastatic", "tumor"),
    ("carcinoma and no lymphovascular invasion and nodes_positive > 0", "tumor"),
    ("possible neoplasm or history of cancer", "tumor"),
    ("squamous cell carcinoma and date >= 2020-01-01", "tumor"),
    ("(sarcoma or glioma) and (necrosis or grade >= G3)", "tumor"),
    ("carcinoma and carcinoma in situ and not margin = positive", "report"),
    ("cancer and pn >= N1 and not (pm = M1 or pt = T4)", "report"),
    ("carcinoma and melanoma", "patient"),
    ("adenocarcinoma and not year = 2018", "patient"),
)
Timer = Callable[..., float]


def filled(folder: Path, texts: Sequence[str], count: int) -> Workspace:
    workspace = Workspace(folder / f"workspace-{count}", limits=Limits(seconds=600))
    status = workspace.status()
    if status.reports != count:
        source = folder / f"reports-{count}.jsonl"
        with source.open("w") as file:
            for number, text in enumerate(islice(cycle(texts), count)):
                day = date(2010, 1, 1) + timedelta(number * 7919 % 5479)
                record = {"id": f"R{number}", "patient": f"P{number // 2}", "date": day.isoformat(), "text": text}
                print(json.dumps(record), file=file)
        workspace.ingest(source)
    elif status.stale:
        workspace.rebuild()
    return workspace


def timed(clock: Callable[[], float], work: Callable[[], object], times: int = 3) -> float:
    def once() -> float:
        start = clock()
        work()
        return (clock() - start) * 1000

    return statistics.median(once() for _ in range(times))


def summarize(name: str, figures: Sequence[float]) -> None:
    print(f"{name}: median {statistics.median(figures):,.1f}, least {min(figures):,.1f}, most {max(figures):,.1f}")


def time_large(workspace: Workspace, milliseconds: Timer) -> None:
    client = create_app(workspace).test_client()
    workspace.tokens.revoke("benchmark")
    headers = {"Authorization": f"Bearer {workspace.tokens.add('benchmark')}"}

    def get(path: str, criteria: str, per: str) -> None:
        if (status := client.get(path, query_string={"q": criteria, "per": per}, headers=headers).status_code) != 200:
            raise SystemExit(f"{path} answered {status} for {criteria}")

    print(
        f"the first answer after a start: {milliseconds(partial(get, '/api/cohort', 'seminoma', 'tumor'), 1):,.0f} ms"
    )
    print(f"{'reports':>8}{'API ms':>8}{'page ms':>8}")
    api, page = [], []
    for criteria, per in COHORTS:
        api.append(milliseconds(partial(get, "/api/cohort", criteria, per)))
        page.append(milliseconds(partial(get, "/", criteria, per)))
        print(f"{workspace.cohort(criteria, per).reports:8,}{api[-1]:8.0f}{page[-1]:8.0f}  {criteria} (per {per})")
    summarize("API, ms", api)
    summarize("search page with facets, ms", page)


def time_small(workspace: Workspace, milliseconds: Timer) -> None:
    everything = workspace.answer(Query("CONSTRUCT WHERE { ?s ?p ?o }", None, GRAPH_FORMATS["ntriples"]))
    peer = Graph().parse(data=everything.body, format="nt")  # one graph, which rdflib queries faster than a union
    peer.query("ASK {}")  # its parser is made on first use

    def by_peer(found: Cohort) -> None:
        if [str(next(iter(row.values()))) for row in peer.query(found.sparql).bindings] != found.ids:
            raise SystemExit(f"rdflib finds other reports for {found.criteria}")

    print(f"{'reports':>8}{'ms':>8}{'rdflib':>10}{'times':>8}")
    ratios = []
    for criteria, per in COHORTS:
        found = workspace.cohort(criteria, per)
        ours = milliseconds(partial(workspace.cohort, criteria, per))
        theirs = milliseconds(partial(by_peer, found), 1)
        ratios.append(theirs / ours)
        print(f"{found.reports:8,}{ours:8.1f}{theirs:10,.0f}{ratios[-1]:8.0f}  {criteria} (per {per})", flush=True)
    summarize("times faster than rdflib", ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--large", type=int, default=50_000, help="0 leaves it out")
    parser.add_argument("--small", type=int, default=2_000, help="0 leaves it out")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the workspaces for the next run")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a machine that has other work")
    options = parser.parse_args()
    with options.reports.open("rb") as source:
        texts = [json.loads(line)["text"] for line in source]
    with tempfile.TemporaryDirectory() as scratch:
        for count, measure in ((options.small, time_small), (options.large, time_large)):
            if count:
                with filled(options.keep or Path(scratch), texts, count) as workspace:
                    print(f"\n{count:,} reports")
                    measure(workspace, partial(timed, time.process_time if options.cpu else time.perf_counter))


if __name__ == "__main__":
    main()
