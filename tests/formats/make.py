"""Writes a small workspace of the current format, and what it holds: `python tests/formats/make.py`.

Once a format is released its two files never change, and `contents` may only gain keys.
"""

import json
import shutil
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from pyoxigraph import NamedNode, Store

from kg import Workspace
from kg.archive import ARCHIVE, FORMAT
from kg.archive.labels import Seed
from kg.archive.phrases import Candidate
from kg.graph.names import ONTOLOGY_GRAPH
from kg.graph.snapshots import Snapshots
from kg.knowledge.changes import Add, Spell
from kg.model import Report

HERE = Path(__file__).parent
PASSWORD = "opens only this fixture"
HODGKIN = "DIAGNOSIS: Lymph node, excision: Classical Hodgkin lymphoma.\nThe neoplastic cells are positive for CD30."
BREAST = "DIAGNOSIS: Left breast, lumpectomy: Invasive ductal carcinoma.\r\nTumor size: 2.5 cm × 1 cm.\r\nER: positive."
ZEBRA = "DIAGNOSIS: The tumor shows zebra bodies of Quux. Velvet ladders are seen."
RECORDS = [
    {"id": "SYN-1", "text": "DIAGNOSIS: Lymph node, excision: Suspicious for lymphoma.", "patient": "007"},
    {"id": "SYN-1", "text": HODGKIN, "patient": "007", "date": "2024-03-01"},
    {"id": "SYN-2/é #", "text": BREAST, "patient": "008", "sex": "female", "age": 61, "pathologist": "P1"},
    {"id": "SYN-3", "text": "DIAGNOSIS: Lymph node, biopsy: Follicular lymphoma.", "patient": "007"},
    {"id": "SYN-4", "text": "DIAGNOSIS: Lymph node, biopsy: Mantle cell lymphoma."},
]


def message(day, status, text):
    header = f"MSH|^~\\&|LAB|SYN|||2024050{day}1200||ORU^R01|{day}|P|2.5.1\rPID|1||009\r"
    order = f"OBR|1||SYN-5|11529-5{'|' * 18}2024050{day}1200|||{status}\r"
    return f"{header}{order}OBX|1|TX|22637-3^Final diagnosis^LN||{text}||||||{status}\r"


def fill(workspace, scratch):
    for record in RECORDS:
        workspace.add(record)
    sent = [("F", "Colon, biopsy: Adenoma."), ("C", "Colon, biopsy: Adenocarcinoma."), ("P", "Colon, biopsy: Pending.")]
    (scratch / "sent.hl7").write_text("".join(message(day, *each) for day, each in enumerate(sent, 1)))
    assert not workspace.ingest(scratch / "sent.hl7").failures
    workspace.accounts.add("curator", PASSWORD, "curator")
    workspace.privacy.audit.record("curator", "password", "curator", "view report", "ok", "", ["SYN-1", "SYN-4"])
    for name in ("live", "frozen"):
        study = workspace.studies.save(name, "lymphoma", who="curator")
        study.decide("SYN-3", False, "treated before", "curator")
    workspace.studies.freeze(study.saved.number, "curator")
    workspace.erase(report="SYN-4")
    workspace.add({"id": "SYN-6", "text": ZEBRA})
    curate(workspace)
    teach(workspace)
    return workspace.tokens.add("registry", "reader")


def curate(workspace):
    workspace.editor.apply([Add("zebra body of Quux", parents=("necrosis",))], "curator", "as in SYN-3")
    workspace.editor.undo(workspace.editor.apply([Spell("necrosis", "dead zone")], "curator").edit.number, "curator")
    workspace.queue.offer("recogniser", Report("SYN-6", ZEBRA), [Candidate(at := ZEBRA.index("Velvet"), at + 14)])
    workspace.queue.reject(workspace.queue.items()[0].id, "curator")
    [marker] = (at for at, each in enumerate(workspace.report("SYN-1")["findings"]) if each["concept"] == "CD30")
    workspace.corrections.fix("SYN-1", marker, {"assertion": "possible"}, "curator")
    workspace.corrections.add("SYN-6", {"start": 0, "end": 3, "concept": "fibrosis"}, "curator")


def teach(workspace):
    workspace.recogniser.mark("SYN-1", 0, HODGKIN.index("\n"), [(33, 59, "diagnosis")])
    workspace.recogniser.train()
    workspace.recogniser.scan()
    label = workspace.labels.add("lymphoid", question="Is it like SYN-1?", seeds=[Seed("yes", criteria="lymphoma")])
    label.mark("SYN-1", 51, 59, "yes")
    label.answer("SYN-5", "no")
    label.train()


def contents(workspace):
    """What people put in, and the names that others may have noted. Findings may improve, and are left out."""

    def version(of):
        return [of[key] for key in ("version", "text", "patient", "date", "status")]

    reports = {row["id"]: workspace.report(row["id"]) for row in workspace.fields()}
    nodes = workspace.query("SELECT ?r ?p ?o { ?r ?p ?o VALUES ?p { dpo:id dpo:patient dpo:signedBy dpo:date } }")
    studies = [workspace.studies.get(saved.number) for saved in workspace.studies.all()]
    found = {
        "versions": {key: [*map(version, each["earlier"]), version(each)] for key, each in reports.items()},
        "people": {key: [each["sex"], each["age"], each["pathologist"]] for key, each in reports.items()},
        "nodes": sorted([*map(str, row)] for row in nodes),
        "study codes": workspace.privacy.key("a study", reports),
        "audit": [[e.time, e.who, e.action, e.outcome, e.reports] for e in workspace.privacy.audit.entries()],
        "edits": [[e.time, e.who, e.note, e.stands, len(e.changes)] for e in workspace.editor.history()],
        "corrections": [
            [each[key] for key in ("report", "who", "action", "text")] for each in workspace.corrections.list()
        ],
        "marks": workspace.recogniser.status()["marked"],
        "labels": {
            label.name: [label.answers, [row[:2] for row in label.export() if row.source == "gold"]]
            for label in workspace.labels.all()
        },
        "cohorts": {
            study.saved.name: {
                "criteria": study.saved.criteria,
                "hits": [[hit.id, study.state(hit)] for hit in study.hits],
                "reasons": {key: decision.reason for key, decision in study.decisions.items()},
                "codes": workspace.privacy.key(study.code_name, ["SYN-1"]),
                "frozen": study.saved.frozen and [study.saved.frozen.time, study.saved.frozen.hits],
                "frozen reports": study.saved.frozen and [[s.id, s.version] for s in study.summaries(study.hits)],
            }
            for study in studies
        },
    }
    return json.loads(json.dumps(found))


def shrink(folder):
    """Leaves out the vocabulary, which is nearly all of so small a store and which a rebuild brings back."""
    snapshot, fresh = Snapshots(folder / "graph").newest(), folder.with_name("fresh")
    ontology = NamedNode(ONTOLOGY_GRAPH)
    quads = [quad for quad in Store.read_only(str(snapshot)) if ontology != quad.graph_name or ontology == quad.subject]
    shutil.rmtree(snapshot)
    store = Store(str(fresh))
    store.bulk_extend(quads)
    store.backup(str(snapshot))
    with closing(sqlite3.connect(folder / ARCHIVE, isolation_level=None)) as archive:
        archive.execute("UPDATE reports SET pipeline = 'earlier-earlier'")  # as any later version will see them


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        with Workspace(Path(scratch, "workspace")) as workspace:
            token = fill(workspace, Path(scratch))
            held = {"token": token, "contents": contents(workspace)}
        shrink(workspace.path)
        with tarfile.open(HERE / f"format-{FORMAT}.tar.xz", "w:xz") as packed:
            packed.add(workspace.path, "workspace", filter=anonymous)
    (HERE / f"format-{FORMAT}.json").write_text(json.dumps(held, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
