"""Kill ingest, POST, rebuild and erase at random moments, or let them run out of disk, and look at what is left.

    python benchmarks/kills.py --rounds 50
    python benchmarks/kills.py --rounds 5 --fill FOLDER     # on a file system of its own, of 1 GB at most

After each fault, and before any recovery, the graph must show every acknowledged report, and only whole ones.
Then `check` must find nothing, and the same work must succeed.
"""

import argparse
import json
import math
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPException
from pathlib import Path

from pyoxigraph import QuerySolutions, Store
from running import Process, address, pathkg, post, texts

from kg import Workspace
from kg.graph.snapshots import Snapshots

KINDS = ("ingest", "post", "rebuild", "erase")
_SIZES = "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } FILTER (?g != <urn:pathkg:dpo>) } GROUP BY ?g"


class Trial:
    def __init__(self, folder: Path, inputs: Path, size: int, seed: int, fill: bool) -> None:
        self.folder, self.inputs, self.size, self.fill = folder / "workspace", inputs, size, fill
        self.random, self.texts = random.Random(seed), texts(None)
        self.acknowledged: dict[str, str] = {}
        self.sent: dict[str, str | None] = {}  # not acknowledged, so either outcome is right; None for an erasure
        self.serial = 0
        self.stages: Counter[str] = Counter()
        first = {f"first{number}": text for number, text in enumerate(self.texts)}
        start = time.monotonic()
        with pathkg(self.folder, "ingest", self.write(first)) as process:
            said = process.communicate()[0]
        assert not process.returncode, said
        self.seconds = dict.fromkeys(KINDS, time.monotonic() - start)  # within which a kill comes
        self.acknowledged |= first
        sizes = self.graph_sizes()
        self.quads = {text: sizes[key] for key, text in first.items()}
        with Workspace(self.folder) as workspace:
            self.token = workspace.tokens.add("kills", "admin")

    def ingest(self) -> bool:
        """New reports and new versions of known ones."""
        keys = [*(f"r{number}" for number in range(self.size)), *(self.new_id() for _ in range(10))]
        reports = {key: self.random.choice(self.texts) for key in keys}
        self.sent = dict(reports)
        file = self.write(reports)
        return self.interrupt(lambda workspace: workspace.ingest(file).failures, "ingest", file)

    def rebuild(self) -> bool:
        with closing(sqlite3.connect(self.folder / "archive.sqlite")) as archive, archive:
            archive.execute("UPDATE reports SET pipeline = 'older' WHERE rowid % 4 = 0")
        return self.interrupt(Workspace.rebuild, "rebuild")

    def erase(self) -> bool:
        key, text = f"erased-{self.new_id()}", self.random.choice(self.texts)
        with Workspace(self.folder) as workspace:
            workspace.add({"id": key, "text": text})
        self.acknowledged[key], self.sent = text, {key: None}
        hit = self.interrupt(lambda workspace: not workspace.erase(report=key), "erase", "--report", key, "--yes")
        left = [file for file in self.folder.rglob("*") if file.is_file() and key.encode() in file.read_bytes()]
        assert not left, f"{key} is still in {left}"
        return hit

    def post(self) -> bool:
        def client(host: str, keys: list[str]) -> bool:
            for key in keys:
                self.sent[key] = text = random.Random(key).choice(self.texts)
                try:
                    status, answer = post(host, self.token, {"id": key, "text": text})
                except OSError, HTTPException, ValueError:
                    assert not self.fill, "the service went down"
                    return True
                if status != 201:
                    assert self.fill and "disk is full" in answer["error"], answer
                    return True
                self.acknowledged[key] = text
            return False

        with pathkg(self.folder, "serve", "--port", 0) as server, ThreadPoolExecutor(3) as clients:
            host = address(server)
            with self.short_of_space(1 << 21):
                batches = [[self.new_id() for _ in range(200)] for _ in range(3)]
                hits = clients.map(client, [host] * 3, batches)
                if not self.fill:
                    time.sleep(self.random.uniform(0, self.seconds["ingest"] / 2))
                    self.kill(server)
                hit = any(list(hits))
        self.inspect()
        file = self.write({key: text for key, text in self.sent.items() if text})
        self.finish(lambda workspace: workspace.ingest(file).failures)
        return hit

    def interrupt(self, again: Callable[[Workspace], object], kind: str, *arguments: object) -> bool:
        """False if the command ended before the fault reached it."""
        before = Snapshots(self.folder / "graph").newest()
        used = sum(file.stat().st_size for file in self.folder.rglob("*"))
        with self.short_of_space(used // 2), pathkg(self.folder, kind, *arguments) as process:
            try:
                said = process.communicate(timeout=None if self.fill else self.moment(kind))[0]
                assert not process.returncode or (self.fill and "disk is full" in said), said
                assert "Traceback" not in said, said
            except subprocess.TimeoutExpired:
                self.kill(process)
        if not process.returncode:
            self.acknowledge()
            return False
        self.stages[f"{kind} {self.stage(before)}"] += 1
        self.inspect()
        if kind != "erase" or self.sent.keys() & self.graph_sizes().keys():
            self.finish(again)
        self.acknowledge()
        return True

    def stage(self, before: Path | None) -> str:
        """How far the write had got, by what it left."""
        if Snapshots(self.folder / "graph").newest() != before:
            return "after a snapshot"
        return "in a draft" if any(self.folder.rglob("scrap-*")) else "before a draft"

    def moment(self, kind: str) -> float:
        """More often late than early, because a command spends its first part on loading."""
        return self.seconds[kind] * math.sqrt(self.random.random())

    def kill(self, process: Process) -> None:
        """The whole group, or the parent alone, whose workers must then end by themselves."""
        self.random.choice((os.kill, os.killpg))(process.pid, signal.SIGKILL)
        process.communicate(timeout=60)

    @contextmanager
    def short_of_space(self, most: int) -> Iterator[None]:
        ballast = self.folder.with_name("ballast")
        if self.fill:
            leave = int(most * self.random.random() ** 3)
            with ballast.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, max(1, shutil.disk_usage(self.folder).free - leave))
        try:
            yield
        finally:
            ballast.unlink(missing_ok=True)

    def finish(self, work: Callable[[Workspace], object]) -> None:
        """The same work again, which must succeed. `work` gives its failures."""
        with Workspace(self.folder) as workspace:
            assert not (failures := work(workspace)), failures
        self.acknowledge()

    def acknowledge(self) -> None:
        self.acknowledged = {key: text for key, text in (self.acknowledged | self.sent).items() if text}
        self.sent = {}

    def inspect(self) -> None:
        sizes = self.graph_sizes()
        with Workspace(self.folder) as workspace:
            for key in {*sizes, *self.acknowledged, *self.sent}:
                allowed = {self.acknowledged.get(key), self.sent.get(key, self.acknowledged.get(key))}
                assert sizes.get(key) in [self.quads.get(text or "") for text in allowed], f"{key} is lost or partial"
                assert workspace.text(key) in allowed, f"the archive has lost {key}"
            assert not (faults := workspace.check()), faults
            assert not workspace.status().pending
        assert len(stores := list(self.folder.rglob("CURRENT"))) == 1, stores

    def graph_sizes(self) -> dict[str, int]:
        """Straight from the snapshot, because opening the workspace would mend it."""
        rows = Store.read_only(str(Snapshots(self.folder / "graph").newest())).query(_SIZES)
        assert isinstance(rows, QuerySolutions)
        return {row["g"].value.removeprefix("urn:pathkg:report:"): int(row["n"].value) for row in rows}

    def write(self, reports: dict[str, str]) -> Path:
        file = self.inputs / "reports.jsonl"
        lines = reports.items() or [("first0", self.texts[0])]
        file.write_text("".join(json.dumps({"id": key, "text": text}) + "\n" for key, text in lines))
        return file

    def new_id(self) -> str:
        self.serial += 1
        return f"n{self.serial:06}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=50, help="faults that must hit each kind of write")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--reports", type=int, default=600, help="in each ingest")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fill", type=Path, metavar="FOLDER", help="fill this folder's disk instead of killing")
    options = parser.parse_args()
    if options.fill and shutil.disk_usage(options.fill).total > 1 << 30:
        parser.error("--fill needs a file system of its own, of 1 GB at most")
    hits: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(dir=options.fill) as folder, tempfile.TemporaryDirectory() as inputs:
        trial = Trial(Path(folder), Path(inputs), options.reports, options.seed, bool(options.fill))
        for kind in options.kinds * options.rounds:
            while not getattr(trial, kind)():
                trial.seconds[kind] *= 0.8
            trial.seconds[kind] *= 1.05  # so the moments keep up with the command's length
            hits[kind] += 1
            print(f"{kind} {hits[kind]}", file=sys.stderr, flush=True)
        trial.inspect()
    print(*(f"{stage}: {count}" for stage, count in sorted(trial.stages.items())), sep="\n", file=sys.stderr)
    counts = ", ".join(f"{count} of {kind}" for kind, count in hits.items())
    print(f"{hits.total()} faults ({counts}): {len(trial.acknowledged):,} reports acknowledged, none lost or partial")


if __name__ == "__main__":
    main()
