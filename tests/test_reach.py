"""An edit finds every report that it changes, without reading the others."""

import json
import random
from importlib.resources import files

import pytest

from kg import Workspace
from kg.curation.reach import reports_reached
from kg.knowledge import changes as C
from kg.knowledge.reserved import reserved_labels
from kg.pipeline import Pipeline, default_pipeline

FORMS = {
    "plural": "There are zebroid bodies.",
    "british": "Skin: Okapi tumour.",
    "joined": "There is a tigerstripe sign.",
    "parted": "There is a zebr- oid body.",
    "damaged": "There is a zebrold body.",
    "accent": "There is a zébroid body.",
    "reordered": "Skin: Carcinoma, quagga type.",
    "implied": "Skin: Quagga adenocarcinoma.",
    "spaced symbol": "ZB 99 is positive.",
    "glued symbol": "ZB99 is positive.",
    "a site's other name": "The tumor shows peri-osteal invasion.",
    "heading": "Anamnese: Melanoma.",
}
NEW = [
    C.Add("periosteum invasion", ("invasion",)),
    C.Add("zebroid body"), C.Add("okapi tumor", ("neoplasm",)), C.Add("tiger stripe sign"),
    C.Add("quagga carcinoma", ("carcinoma",)), C.Add("ZB-99", ("immunomarker",)), C.Heading("Anamnese", "history"),
]  # fmt: skip


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    rows = map(json.loads, (files("kg.data.examples") / "reports.jsonl").read_text().splitlines())
    texts = {row["id"]: row["text"] for row in rows} | FORMS
    file = tmp_path_factory.mktemp("reach") / "reports.jsonl"
    file.write_text("".join(json.dumps({"id": key, "text": text}) + "\n" for key, text in texts.items()))
    with Workspace(file.with_name("workspace")) as workspace:
        workspace.ingest(file)
        yield workspace._reports.words, texts, {key: default_pipeline().read(text) for key, text in texts.items()}


def test_a_new_spelling_is_found_in_every_form_that_the_reader_takes(corpus):
    assert reports_reached(corpus[0], default_pipeline(), Pipeline(edits=[NEW])) == FORMS.keys()


@pytest.mark.parametrize("seed", range(4))
def test_no_changed_report_is_missed(corpus, seed):
    index, texts, cases = corpus
    chance, concepts = random.Random(seed), default_pipeline().vocabulary.concepts
    found = sorted(
        {each.concept for case in cases.values() for each in case.findings if each.concept} - reserved_labels()
    )
    gone, renamed, moved = chance.sample(found, 3)
    words = chance.choice([text for text in texts.values() if len(text) > 300]).split()
    pairs = [
        f"{a} {b}" for a, b in zip(words, words[1:], strict=False) if (a + b).isalpha() and min(len(a), len(b)) > 4
    ]
    sibling = next(label for label in found if concepts[label].kind == concepts[moved].kind and label != moved)
    after = Pipeline(
        edits=[[C.Retire(gone), C.Rename(renamed, "zebra"), C.Merge(moved, sibling), C.Add(chance.choice(pairs))]]
    )
    changed = {key for key, text in texts.items() if after.read(text) != cases[key]}
    assert set() < changed <= reports_reached(index, default_pipeline(), after) < texts.keys()
