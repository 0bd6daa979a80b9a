"""Time `pathkg extract` and `pathkg ingest` beside a peer, on a JSON Lines file of reports.

    python benchmarks/speed.py REPORTS.jsonl --peer PEER.py --peer-python PEER/bin/python

It prints the table of docs/speed.md. The peer is a script that takes the file and prints its reports per CPU second,
without its start-up. PathKG's figures count everything: start-up, reading, writing and every child process.
"""

import argparse
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from kg import Workspace
from kg.parallel import cores


class Timing(NamedTuple):
    wall: float
    cpu: float


def pathkg(*arguments: object) -> Timing:
    def now() -> Timing:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Timing(time.perf_counter(), usage.ru_utime + usage.ru_stime)

    before = now()
    subprocess.run([sys.executable, "-m", "service", *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)
    after = now()
    return Timing(after.wall - before.wall, after.cpu - before.cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--peer", type=Path, help="the peer's script")
    parser.add_argument("--peer-python", default=sys.executable, help="the Python that has the peer installed")
    parser.add_argument("--limit", type=int, help="use only the first reports")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, options.reports.open("rb") as source:
        lines = list(islice(source, options.limit))
        reports, one, folder = (Path(scratch, name) for name in ("all.jsonl", "one.jsonl", "workspace"))
        reports.write_bytes(b"".join(lines))
        one.write_bytes(lines[0])
        print(f"{len(lines):,} reports, {cores()} cores, Python {platform.python_version()}\n")
        print("| | reports per CPU second | times the peer | reports per second | times the peer |")
        print("|---|---|---|---|---|")
        peer = None
        if options.peer:
            peer = float(subprocess.check_output([options.peer_python, options.peer, reports]).split()[-1])
            print(f"| peer | {peer:,.0f} | | | |", flush=True)
        for name, arguments in {
            "extract --jobs 1": ("extract", reports, "--jobs", 1),
            "extract": ("extract", reports),
            "ingest": ("ingest", reports, "--workspace", folder),
            "ingest, unchanged": ("ingest", reports, "--workspace", folder),
            "rebuild": ("rebuild", "--workspace", folder),
        }.items():
            wall, cpu = (len(lines) / seconds for seconds in pathkg(*arguments))
            cells = (f"{rate:,.0f} | {f'{rate / peer:.1f}' if peer else ''}" for rate in (cpu, wall))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
        cold = statistics.median(pathkg("extract", one).wall for _ in range(5))
        print(f"\nextract of one report from a cold start: {cold:.2f} s (median of 5)")
        with Workspace(folder) as workspace:
            count = "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } FILTER (?g != <urn:pathkg:dpo>) }"
            quads = int(str(next(iter(workspace.query(count).bindings[0].values()))))
        size = sum(file.stat().st_size for file in folder.rglob("*"))
        print(f"for each report: {quads / len(lines):.0f} quads, {size / len(lines) / 1000:.0f} kB on disk")


if __name__ == "__main__":
    main()
