"""How many decisions in the queue bring back the findings of frequent concepts that were removed.

    python benchmarks/curation.py REPORTS.jsonl [--reports 500] [--concepts 200] [--round 100] [--most 2000]

The reports are spread over the file's odd lines, on which the queue's models were not trained. A simulated curator
goes down the queue, a round at a time, accepts each that names a removed concept and rejects any other. An accepted
phrase brings back only its own wording and its variants, never the concept's other spellings. The curator knows the
concept's old parents, site and behavior. A finding is back when one at its place has the same concept and assertion.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from kg import Workspace
from kg.graph.statements import has_own_term
from kg.knowledge.changes import Add, Change, Retire, Spell
from kg.knowledge.reserved import reserved_labels
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Finding
from kg.pipeline import Pipeline
from kg.workspace.queue import Item

GOAL = 0.9


class Curator:
    def __init__(self, whole: Pipeline, removed: set[str]) -> None:
        self.whole, self.removed = whole, removed
        self.labels: dict[str, str] = {}  # for each concept that is back, its new label
        self.proposed = Counter[bool]()  # whether the proposed parent was a broader term of the concept

    def meaning(self, item: Item) -> str | None:
        if concept := self.whole.vocabulary.find(item.phrase):
            return concept.label if concept.label in self.removed else None
        # As "clear cell renal carcinoma" is: no listed spelling, but no word of it is spare.
        words = item.phrase.split()
        found = [self._read(" ".join(each)) for each in (words, words[1:], words[:-1])]
        return found[0] if found[0] in self.removed and found[0] not in found[1:] else None

    def _read(self, phrase: str) -> str | None:
        findings = [each for each in self.whole.extract(f"DIAGNOSIS: {phrase}.").findings if has_own_term(each)]
        return max(findings, key=lambda each: each.end - each.start).concept if findings else None

    def changes(self, item: Item, label: str, now: Vocabulary) -> list[Change]:
        if label in self.labels:
            return [Spell(self.labels[label], each) for each in (item.phrase, *item.variants)]
        concept = self.whole.vocabulary.concepts[label]
        proposal = item.proposal[0]
        self.proposed[isinstance(proposal, Add) and self._old(proposal.parents[0]) in concept.ancestors] += 1
        self.labels[label] = item.phrase
        parents = tuple(dict.fromkeys(above for parent in concept.parents for above in self._nearest(parent)))
        site = next(iter(self._nearest(concept.site)), None) if concept.site else None
        return [Add(item.phrase, parents, tuple(item.variants), behavior=concept.behavior, site=site)]

    def _nearest(self, label: str) -> list[str]:
        if label not in self.removed or label in self.labels:
            return [self.labels.get(label, label)]
        return [above for parent in self.whole.vocabulary.concepts[label].parents for above in self._nearest(parent)]

    def _old(self, label: str) -> str:
        return next((old for old, new in self.labels.items() if new == label), label)


def share_back(workspace: Workspace, lost: dict[str, list[Finding]], labels: dict[str, str]) -> float:
    back = 0
    for report_id, findings in lost.items():
        now = (workspace.report(report_id) or {})["findings"]
        for old in findings:
            same = (
                f for f in now if (f["concept"], f["assertion"]) == (labels.get(old.concept or "", ""), old.assertion)
            )
            back += any(f["start"] < old.end and old.start < f["end"] for f in same)
    return back / sum(map(len, lost.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    for name, default in (("reports", 500), ("concepts", 200), ("round", 100), ("most", 2000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    odd = args.file.read_text(encoding="utf-8").splitlines()[1::2]
    lines = odd[:: max(1, len(odd) // args.reports)][: args.reports]
    whole = Pipeline()
    found = {row["id"]: list(filter(has_own_term, whole.read(row["text"]).findings)) for row in map(json.loads, lines)}
    counts = Counter(each.concept or "" for findings in found.values() for each in findings)
    removed = set([label for label, _ in counts.most_common() if label not in reserved_labels()][: args.concepts])
    lost = {key: [each for each in findings if each.concept in removed] for key, findings in found.items()}
    print(f"{len(removed)} concepts with {sum(map(len, lost.values())):,} findings in {len(lines)} reports")

    curator, decisions, accepted, share = Curator(whole, removed), 0, 0, 0.0
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "workspace")) as workspace:
        workspace.editor.apply([Retire(label) for label in sorted(removed)])
        Path(folder, "reports.jsonl").write_text("\n".join(lines), encoding="utf-8")
        workspace.ingest(Path(folder, "reports.jsonl"), jobs=1)
        while share < GOAL and decisions < args.most and (items := workspace.queue.items(args.round)):
            changes: list[Change] = []
            for item in items:
                if label := curator.meaning(item):
                    changes += curator.changes(item, label, workspace.pipeline.vocabulary)
                    accepted += 1
                else:
                    workspace.queue.reject(item.id)
            decisions += len(items)
            if changes:
                workspace.editor.apply(changes)
                share = share_back(workspace, lost, curator.labels)
            print(
                f"{decisions} decisions, {accepted} accepted: {share:.1%} of the findings and {len(curator.labels)} "
                f"concepts are back; the proposed parent was a broader term of {curator.proposed[True]}"
            )


if __name__ == "__main__":
    main()
