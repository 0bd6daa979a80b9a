"""The queue: what it offers, what it hides, and what a decision does."""

import shutil

import pytest
from test_editing import cohort, vocab
from test_erase import traces
from test_http import client_for

from kg import Workspace
from kg.archive.phrases import Candidate
from kg.curation.grouping import grouped
from kg.curation.proposals import Proposer
from kg.errors import StaleEdit
from kg.knowledge import changes as C
from kg.model import Report
from kg.pipeline import default_pipeline

TEXTS = {
    "Z1": "DIAGNOSIS: Skin, biopsy: Zebroid carcinoma.",
    "Z2": "DIAGNOSIS: Skin, biopsy: ZEBROID CARCINOMAS.",
    "Z3": "DIAGNOSIS: Skin, biopsy: Zebriod carcinoma.\nThe tumor flaunts the necrosis.",
    "P1": "Patient: Odalys Quillfeatheroma\nDIAGNOSIS: Skin, biopsy: Quillfeatheroma. Okapitis.",
}


@pytest.fixture(scope="module")
def waiting_folder(filled_folder, tmp_path_factory):
    with Workspace(shutil.copytree(filled_folder, tmp_path_factory.mktemp("queue") / "workspace")) as workspace:
        for key, text in TEXTS.items():
            workspace.add({"id": key, "text": text})
    return workspace.path


@pytest.fixture
def waiting(waiting_folder, tmp_path):
    with Workspace(shutil.copytree(waiting_folder, tmp_path / "workspace")) as workspace:
        yield workspace


def by_phrase(workspace, **options):
    return {item.phrase: item for item in workspace.queue.items(100, **options)}


def test_a_phrase_comes_with_its_variants_and_a_parent_and_one_call_accepts_it(waiting):
    item = by_phrase(waiting)["zebroid carcinoma"]
    assert (item.reports, item.variants, item.kind) == (3, ["zebriod carcinoma"], "diagnosis")
    assert ("Z1", "DIAGNOSIS: Skin, biopsy: ", "Zebroid carcinoma", ".") in item.examples
    assert item.proposal == [C.Add("zebroid carcinoma", ("carcinoma",), ("zebriod carcinoma",))]
    assert waiting.queue.accept(item.id, "ada").reports == 3
    assert cohort(waiting, "zebroid carcinoma") == ["Z1", "Z2", "Z3"]
    assert [phrase for phrase in by_phrase(waiting) if phrase.startswith("zeb")] == []
    with pytest.raises(StaleEdit):
        waiting.queue.accept(item.id)
    waiting.editor.undo(1)
    assert by_phrase(waiting)["zebroid carcinoma"] == item


def test_an_unknown_verb_is_offered_as_a_relation(waiting):
    assert by_phrase(waiting)["flaunts"].proposal == [C.Phrase("flaunts", "shows")]


def test_invasion_of_a_site_without_a_concept_is_offered(waiting):
    waiting.add({"id": "I", "text": "The carcinoma invades the uvula."})
    assert waiting.queue.accept(by_phrase(waiting)["uvula invasion"].id).reports == 1
    assert cohort(waiting, "uvula invasion") == ["I"]


def test_a_rejected_phrase_stays_out_until_it_is_restored(waiting):
    item = by_phrase(waiting)["okapitis"]
    assert vocab(waiting, "reject", item.id).exit_code == 0
    waiting.add({"id": "O2", "text": "DIAGNOSIS: Okapitis."})
    assert ("okapitis" in by_phrase(waiting), list(by_phrase(waiting, rejected=True))) == (False, ["okapitis"])
    assert vocab(waiting, "reject", item.id, "--undo").exit_code == 0
    assert f"{item.id}\t" in vocab(waiting, "queue").stdout
    assert vocab(waiting, "accept", item.id, "--synonym-of", "dermatitis").exit_code == 0
    assert cohort(waiting, "dermatitis") == ["O2", "P1"]


def test_a_name_is_never_offered_and_erase_leaves_no_phrase(waiting):
    assert "quillfeather" not in str(by_phrase(waiting)).lower()
    named = {"changes": [{"do": "add", "label": "Quillfeatheroma", "parents": ["neoplasm"]}]}
    curator = client_for(waiting, "curator")
    for route in ("preview", "edits"):
        assert "masked as an identifier" in curator.post(f"/api/vocabulary/{route}", json=named).json["error"]
    waiting.queue.reject(by_phrase(waiting)["okapitis"].id)
    waiting.corrections.add("P1", {"start": 9, "end": 15, "concept": "necrosis"})
    words = {"uillfeather", "kapiti", "dalys"}
    assert traces(waiting.path, words) == words
    waiting.erase(report="P1")
    assert traces(waiting.path, words) == set()
    assert waiting.editor.preview([C.Add("zebroid carcinoma", ("carcinoma",))]).reports >= 2


def test_another_source_may_offer_phrases(waiting):
    text = "The lesion has a tiger stripe look and necrosis."
    waiting.add({"id": "T", "text": text})
    offered = [Candidate(17, 29, "feature", 5), Candidate(39, 47, "feature", 9)]
    waiting.queue.offer("other", Report("T", text + " Since changed."), offered)
    assert "other" not in waiting.queue.items(1)[0].sources
    waiting.queue.offer("other", Report("T", text), offered)
    first = waiting.queue.items(1)[0]
    assert (first.phrase, "other" in first.sources) == ("tiger stripe", True)
    waiting.add({"id": "T", "text": "Necrosis."})
    assert "tiger stripe" not in by_phrase(waiting)


def test_the_api_from_queue_to_extraction_and_back(waiting):
    curator, reader = client_for(waiting, "curator"), client_for(waiting, "reader")

    def concepts():
        return [each["concept"] for each in reader.post("/api/extract", json={"text": "No okapitis."}).json["findings"]]

    assert reader.get("/api/queue").status_code == 403
    listed = curator.get("/api/queue?limit=100").json
    item = next(each for each in listed["items"] if each["phrase"] == "okapitis")
    preview = curator.post("/api/vocabulary/preview", json={"changes": item["proposal"]})
    assert (preview.json["ids"], "uillfeather" in preview.text, concepts()) == (["P1"], False, [None])
    accepted = curator.post(f"/api/queue/{item['id']}/accept")
    assert (accepted.status_code, accepted.json["edit"]["who"], concepts()) == (201, "curator", ["okapitis"])
    assert reader.get("/api/cohort?q=okapitis").json["reports"] == 1
    assert reader.get("/search/completions?q=okap").json[0]["label"] == "okapitis"
    assert reader.get("/api/vocabulary/terms?q=kapi").json[0]["label"] == "okapitis"
    stale = {"changes": [{"do": "rename", "concept": "okapitis", "label": "okapiosis"}], "base": listed["revision"]}
    assert curator.post("/api/vocabulary/edits", json=stale).status_code == 409
    exported = curator.get("/api/vocabulary/export").json
    assert curator.post("/api/vocabulary/edits/1/undo?dry_run=true").json["ids"] == ["P1"]
    assert (curator.post("/api/vocabulary/edits/1/undo").status_code, concepts()) == (201, [None])
    assert (curator.post("/api/vocabulary/import", json=exported).status_code, concepts()) == (201, ["okapitis"])
    actions = [entry.action for entry in waiting.privacy.audit.entries(who="curator")]
    assert {"view queue", "preview edit", "edit vocabulary", "undo edit"} <= set(actions)
    for body in ({}, {"changes": [{"do": "fly"}]}, {"changes": [{"do": "add", "label": 1}]}, {"base": "x"}):
        assert curator.post("/api/vocabulary/edits", json=body).status_code == 400


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        ("zebroid carcinoma", "zebriod carcinoma", True),
        ("tiger stripe", "tigerstripe", True),
        ("striped zebroid tumor", "zebroid striped tumor", True),
        ("relative change", "reactive change", False),
        ("zebroid cell", "azebroid cell", False),
        ("hyperzebroid cell", "hypozebroid cell", False),
        ("cd 901", "cd 902", False),
        ("type 1 2", "type 2 1", False),
    ],
)
def test_only_the_same_phrase_is_grouped(first, second, together):
    assert len(grouped([(first, 2), (second, 1)], default_pipeline().is_word)) == 2 - together


@pytest.mark.parametrize(
    ("phrase", "kind", "proposal"),
    [
        ("zebroid follicular lymphoma", "diagnosis", C.Add("zebroid follicular lymphoma", ("follicular lymphoma",))),
        ("ZB99", "marker", C.Add("ZB99", ("immunomarker",))),
        ("melanoxytix nevus", "diagnosis", C.Spell("melanocytic nevus", "melanoxytix nevus")),
    ],
)
def test_what_is_proposed(phrase, kind, proposal):
    assert Proposer(default_pipeline()).propose(phrase, [], kind) == [proposal]
