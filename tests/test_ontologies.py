"""Importing terminologies into a workspace, and its ontology as OWL."""

import io
import random
import select
import socket
import subprocess
import sys

import owlready2
import pytest
import rdflib
from click.testing import CliRunner
from test_http import client_for

from kg.errors import OntologyError
from kg.knowledge.changes import Add, Rename
from service.cli import main


def obo(*terms):
    """Each term is its number, its name, its parents' numbers and further lines."""
    stanzas = (
        "\n".join(["[Term]", f"id: ZOO:{key}", f"name: {name}", *(f"is_a: ZOO:{each}" for each in parents), *more])
        for key, name, parents, *more in terms
    )
    return "zoo.obo", "\n\n".join(stanzas).encode()


def exact(*spellings):
    return (f'synonym: "{each}" EXACT []' for each in spellings)


ZOO = obo(
    (1, "lymphoma", [], "xref: MESH:D008223", "xref: ICDO:9999/3", "xref: Wikipedia:Lymphoma"),
    (2, "zebroid lymphoma", [1], *exact("quaggoma", "stripes", "ZQL", "black and white", "follicular lymphoma")),
    (3, "okapioma", [2], "xref: ICDO:9591/3", "xref: NCI:C77"),
    (4, "horse", [1]),
    (5, "hinnyoma", [4]),
    (6, "follicular lymphoma", [1]),
)


def imported(workspace, file, **options):
    planned = workspace.ontologies.plan(file, **options)
    workspace.ontologies.apply(planned)
    return planned.plan


def cohort(workspace, criteria):
    return sorted(hit["id"] for hit in workspace.cohort(criteria).as_json(0, 50)["hits"])


def test_an_import_is_one_edit_that_reaches_cohorts_and_can_be_undone(workspace):
    workspace.add({"id": "Z1", "text": "DIAGNOSIS: Lymph node, biopsy: Okapioma."})
    planned = workspace.ontologies.plan(ZOO)
    assert (planned.preview.ids, workspace.editor.history()) == (["Z1"], [])
    applied = workspace.ontologies.apply(planned)
    assert cohort(workspace, "quaggoma") == ["Z1"]
    find = workspace.pipeline.vocabulary.find
    assert (find("okapioma").icdo, set(find("okapioma").codes)) == ("9591/3", {"ICDO:9591/3", "NCIT:C77", "ZOO:3"})
    assert {"MESH:D008223", "ZOO:1"} <= set(find("lymphoma").codes)
    assert not [code for code in find("lymphoma").codes if "9999" in code or "WIKI" in code]
    assert workspace.ontologies.plan(ZOO).plan.changes == []
    workspace.editor.undo(applied.edit.number)
    assert "Z1" not in cohort(workspace, "lymphoma")


def test_common_words_and_short_ones_wait_to_be_allowed(workspace):
    plan = imported(workspace, ZOO)
    assert {each.spelling for each in plan.held} == {"stripes", "ZQL", "black and white", "horse"}
    assert [(each.spelling, "already means" in each.why) for each in plan.refused] == [("follicular lymphoma", True)]
    find = workspace.pipeline.vocabulary.find
    assert [find(word) for word in ("stripe", "zql", "horses")] == [None] * 3
    assert find("hinnyoma").parents == ("lymphoma",)
    imported(workspace, ZOO, allow=["ZQL", "horse"])
    find = workspace.pipeline.vocabulary.find
    assert (find("ZQL").label, find("hinnyoma").parents) == ("zebroid lymphoma", ("lymphoma", "horse"))


def test_a_function_word_is_refused_even_if_allowed(workspace):
    plan = imported(workspace, obo((1, "lymphoma", [], *exact("without", "quaggoma"))), allow=["without"])
    assert [each.spelling for each in plan.refused] == ["without"]
    assert workspace.pipeline.vocabulary.find("quaggoma").label == "lymphoma"


@pytest.mark.parametrize(
    ("concept", "spelling", "why"),
    [
        ("lymphoma", "CD30-positive quaggoma", "hide what is read in it today: CD30"),
        ("lymphoma", "zebroid follicular lymphoma", "hide what is read in it today: follicular lymphoma"),
        ("carcinoma", "zebroid neoplasm", "make a cancer of"),
    ],
)
def test_a_spelling_that_would_change_what_a_report_says_is_held(filled, concept, spelling, why):
    [held] = filled.ontologies.plan(obo((1, concept, [], *exact(spelling)))).plan.held
    assert (held.spelling, why in held.why) == (spelling, True)


def test_a_spelling_that_is_read_right_already_keeps_its_site(filled):
    [left] = filled.ontologies.plan(obo((1, "lymphoma", [], *exact("lymphoma of the tongue")))).plan.refused
    assert left.why == "it is read as this concept already, together with tongue"


def test_a_report_stays_in_its_cohort_when_its_diagnosis_gets_a_narrower_name(workspace):
    workspace.add({"id": "Z1", "text": "DIAGNOSIS: Zebroid follicular lymphoma."})
    imported(workspace, obo((1, "cancer", []), (2, "zebroid follicular lymphoma", [1])))
    assert cohort(workspace, "zebroid follicular lymphoma") == ["Z1"]
    assert "Z1" in cohort(workspace, "follicular lymphoma")


def test_known_concepts_join_a_new_branch_but_no_known_one(workspace):
    terms = (1, "lymphoma", []), (2, "zebroid lymphoma", [1]), (3, "follicular lymphoma", [2]), (4, "seminoma", [2])
    imported(workspace, obo(*terms))
    assert cohort(workspace, "zebroid lymphoma") == ["L1", "L2"]
    assert not workspace.pipeline.vocabulary.is_a("seminoma", "lymphoma")


def test_nothing_benign_goes_under_a_cancer(workspace):
    imported(workspace, obo((1, "cancer", []), (2, "okapioma", [1], "xref: ICDO:8140/0")))
    concept = workspace.pipeline.vocabulary.find("okapioma")
    assert (concept.behavior, concept.parents) == ("benign", ("neoplasm",))


@pytest.mark.parametrize("branch", ["ZOO:2", "Zebroid lymphoma", "quaggoma"])
def test_a_branch(filled, branch):
    changes = filled.ontologies.plan(ZOO, branches=[branch]).plan.changes
    added = {each.label: each.parents for each in changes if isinstance(each, Add)}
    assert added == {"zebroid lymphoma": ("lymphoma",), "okapioma": ("zebroid lymphoma",)}


def test_a_sites_branch_has_its_parts(filled):
    file = obo((1, "stomach", []), (2, "abomasal zonule", [], "relationship: part_of ZOO:1"), (3, "ruminal zonule", []))
    changes = filled.ontologies.plan(file, branches=["stomach"]).plan.changes
    assert [each for each in changes if isinstance(each, Add)] == [Add("abomasal zonule", ("stomach",))]


def test_a_file_of_unknown_terms_needs_a_parent(filled):
    file = obo((1, "zorvexin", []))
    with pytest.raises(OntologyError, match="name a parent"):
        filled.ontologies.plan(file)
    assert filled.ontologies.plan(file, parent="immunomarker").plan.changes[0] == Add("zorvexin", ("immunomarker",))
    with pytest.raises(OntologyError, match="no term “nothing”"):
        filled.ontologies.plan(file, parent="nothing")
    with pytest.raises(OntologyError, match="no term with the id"):
        filled.ontologies.plan(ZOO, branches=["ZOO:77"])


@pytest.mark.parametrize("seed", range(4))
def test_any_tangle_applies_and_changes_no_known_ancestry(workspace, seed):
    chance, before = random.Random(seed), workspace.pipeline.vocabulary.concepts
    names = [*chance.sample(sorted(before), 15), *(f"zebroid{at} {chance.choice(sorted(before))}" for at in range(15))]
    names += "okapioma", "a|b", "12", "with", names[-1].upper()
    terms = ((at, name, chance.sample(range(35), 2), *exact(chance.choice(names))) for at, name in enumerate(names))
    imported(workspace, obo(*terms))
    after = workspace.pipeline.vocabulary.concepts
    assert len(after) > len(before)
    for label, old in before.items():
        new = after[label]
        assert (new.ancestors & before.keys(), new.behavior, new.icdo) == (old.ancestors, old.behavior, old.icdo)


def test_the_export_has_the_edits_as_a_class_tree_and_imports_as_nothing_new(workspace):
    imported(workspace, ZOO)
    workspace.editor.apply([Rename("okapioma", "okapi lymphoma")])
    exported = workspace.ontologies.export()
    graph, dpv = rdflib.Graph().parse(data=exported, format="xml"), rdflib.Namespace("urn:pathkg:dpv#")
    assert str(graph.value(dpv.okapioma, rdflib.RDFS.label)) == "okapi lymphoma"
    assert dpv.lymphoma in graph.transitive_objects(dpv.okapioma, rdflib.RDFS.subClassOf)
    declared = {*graph.subjects(rdflib.RDF.type)}
    assert [each for each in set(graph.predicates()) - declared if "www.w3.org/2004" in each or "pathkg" in each] == []
    again = workspace.ontologies.plan(("pathkg.owl", exported), branches=["disease", "anatomic site", "biomarker"])
    assert (again.plan.changes, again.plan.known) == ([], again.plan.terms)


def test_hermit_finds_ontology_vocabulary_and_report_graphs_consistent(filled, tmp_path):
    filled.exports.save(tmp_path / "reports.trig", ontology=False)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        link = f"<urn:x> <{rdflib.OWL.imports}> <http://127.0.0.1:{listener.getsockname()[1]}/more> ."
        assert filled.ontologies.check([tmp_path / "reports.trig", ("link.nt", link.encode())]) == (True, [])
        assert not select.select([listener], [], [], 0)[0]


@pytest.mark.parametrize(
    ("statements", "said"),
    [
        ("<urn:x> a dpo:Report ; dpo:about <urn:y> .", "inconsistent"),
        ("<urn:x> a owl:Class ; rdfs:subClassOf dpv:lymphoma, dpv:CD20 .", "can have no member: urn:x"),
    ],
)
def test_hermit_finds_a_contradiction(filled, tmp_path, statements, said):
    prefixes = {"dpo": "urn:pathkg:dpo#", "dpv": "urn:pathkg:dpv#", "owl": rdflib.OWL, "rdfs": rdflib.RDFS}
    (file := tmp_path / "more.ttl").write_text(
        "".join(f"@prefix {a}: <{b}> ." for a, b in prefixes.items()) + statements
    )
    result = CliRunner().invoke(main, ["-w", str(filled.path), "vocab", "check", str(file)])
    assert (result.exit_code, said in result.stdout) == (1, True)


def test_without_java_the_check_says_so(filled, monkeypatch):
    monkeypatch.setattr(owlready2, "JAVA_EXE", "no-such-java")
    with pytest.raises(OntologyError, match="needs Java"):
        filled.ontologies.check()


def test_the_command_line(workspace, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, ["-w", str(workspace.path), "vocab", *map(str, arguments)])

    (file := tmp_path / ZOO[0]).write_bytes(ZOO[1])
    tried = run("import", file, "--dry-run").stdout
    assert "6 terms, 2 of them known: 3 new concepts" in tried
    assert "horse\thorse\tordinary English" in tried
    assert workspace.editor.history() == []
    assert "Imported as edit 1" in run("import", file, "--allow", "horse").stdout
    assert run("export", "-o", tmp_path / "out.ttl").exit_code == 0
    assert "dpv:horse" in (tmp_path / "out.ttl").read_text()
    assert "can't be read" in run("import", tmp_path / "none.obo").stderr


def test_another_process_finds_no_report_changed_by_terms_that_none_has(filled, tmp_path):
    spellings = exact(*(f"zorv{letter}xoma" for letter in "bcdfghjklm"))
    (file := tmp_path / "zoo.obo").write_bytes(obo((1, "lymphoma", [], *spellings))[1])
    command = [sys.executable, "-m", "service", "-w", filled.path, "vocab", "import", file, "--dry-run"]
    assert "would change: 0" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_api(workspace):
    client = client_for(workspace, "curator")
    preview = client.post("/api/ontology/preview?name=zoo.obo&branch=ZOO:2", data=ZOO[1]).json
    assert (preview["concepts"], preview["preview"]["revision"], len(preview["held"])) == (2, 0, 3)
    done = client.post(
        "/api/ontology/import?base=0", data={"file": (io.BytesIO(ZOO[1]), ZOO[0]), "allow": ["ZQL"]}
    ).json
    assert (done["applied"]["edit"]["who"], len(done["held"])) == ("curator", 3)
    exported = client.get("/api/ontology?format=ttl")
    assert (exported.mimetype, '"ZQL"' in exported.text) == ("text/turtle", True)
    for response in (client.get("/api/ontology?format=x"), client.post("/api/ontology/import?name=a.owl", data="<")):
        assert response.status_code == 400
