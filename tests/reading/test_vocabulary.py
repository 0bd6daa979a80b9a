"""The shipped vocabulary's size and hierarchy, what loading refuses, and a practice's own terms."""

import json

import pytest
from click.testing import CliRunner

from kg.errors import KnowledgeError
from kg.knowledge.vocabulary import load_vocabulary
from kg.pipeline import Pipeline, default_pipeline
from service.cli import main

ROOTS = {"disease", "morphologic feature", "cell", "biomarker", "anatomic site", "procedure", "test method"}


@pytest.fixture(scope="module")
def vocabulary():
    return default_pipeline().vocabulary


@pytest.fixture
def table(tmp_path):
    def write(*lines, encoding="utf-8"):
        path = tmp_path / "own.tsv"
        path.write_bytes("\r\n".join(lines).encode(encoding))
        return path

    return write


def below(vocabulary, ancestor):
    return [concept for concept in vocabulary.concepts.values() if ancestor in concept.ancestors]


def test_size(vocabulary):
    assert len(vocabulary.concepts) >= 3_000
    assert len(vocabulary.spellings) >= 10_000


def test_only_the_roots_have_no_parent(vocabulary):
    assert {concept.label for concept in vocabulary.concepts.values() if not concept.parents} == ROOTS


def test_nothing_in_situ_or_benign_is_under_a_malignant_concept(vocabulary):
    concepts = vocabulary.concepts
    assert [
        (concept.label, ancestor)
        for concept in concepts.values()
        for ancestor in concept.ancestors
        if concept.behavior in ("in situ", "benign") and concepts[ancestor].behavior == "malignant"
    ] == []


@pytest.mark.parametrize(
    ("term", "behavior"),
    [("malignant neoplasm", "malignant"), ("in situ neoplasm", "in situ"), ("benign neoplasm", "benign")],
)
def test_all_under_a_behavior_has_it(vocabulary, term, behavior):
    assert {concept.behavior for concept in below(vocabulary, term)} == {behavior}


@pytest.mark.parametrize(
    "term", ["breast cancer", "lung cancer", "prostate cancer", "ovarian cancer", "gastric cancer"]
)
def test_an_organs_cancer_reaches_all_its_carcinomas(vocabulary, term):
    organ = vocabulary.concepts[term].site
    own = [concept for concept in below(vocabulary, "carcinoma") if vocabulary.is_a(concept.site, organ)]
    assert len(own) > 5
    assert [concept.label for concept in own if term not in concept.ancestors] == []


@pytest.mark.parametrize(
    ("term", "reached", "not_reached"),
    [
        ("lymphoma", "DLBCL|mycosis fungoides|classical Hodgkin lymphoma|CLL/SLL", "lymphomatoid papulosis|AML"),
        ("carcinoma", "IDC|HCC|carcinosarcoma|urachal adenocarcinoma", "DCIS|embryonal carcinoma|adenoma"),
        ("sarcoma", "osteosarcoma|endometrial stromal sarcoma", "sarcomatoid carcinoma|myeloid sarcoma|lipoma"),
        ("glioma", "glioblastoma|oligodendroglioma|ependymoma", "paraganglioma|meningioma|gliosis"),
        ("melanoma", "lentigo maligna melanoma|choroidal melanoma", "lentigo maligna|melanoma in situ|nevus"),
        ("breast cancer", "ILC|malignant phyllodes tumor", "LCIS|fibroadenoma|pancreatic ductal adenocarcinoma"),
        ("lung cancer", "small cell lung carcinoma|lung carcinoid tumor", "mesothelioma|adenocarcinoma in situ"),
        ("kidney cancer", "Wilms tumor|chromophobe renal cell carcinoma", "renal tumor|angiomyolipoma"),
        ("invasion", "LVI|extranodal extension", "extensive intraductal component|pagetoid spread"),
        ("metastasis", "distant metastasis|lymph node metastasis", "satellite nodule|isolated tumor cells"),
    ],
)
def test_what_a_search_reaches(vocabulary, term, reached, not_reached):
    spellings = f"{reached}|{not_reached}".split("|")
    assert [name for name in spellings if term in vocabulary.find(name).ancestors] == reached.split("|")


@pytest.mark.parametrize(
    ("marker", "cell"),
    [("CD20", "B cell"), ("CD3", "T cell"), ("TTF-1", "pneumocyte"), ("PSA", "prostatic epithelial cell")],
)
def test_markers_say_what_they_mark(vocabulary, marker, cell):
    assert cell in vocabulary.find(marker).marks


def test_columns_name_concepts_of_the_right_kind(vocabulary):
    concepts = vocabulary.concepts
    assert {concepts[cell].kind for concept in concepts.values() for cell in concept.marks} == {"cell"}
    assert {concepts[concept.site].kind for concept in concepts.values() if concept.site} == {"site"}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["label\tsynonyms", "quux change\tNecroses"], "line 2: 'Necroses' already means 'necrosis'"),
        (["label\tparents", "quux\tquuz", "quuz\tquux"], "cycle: quu"),
        (["label\tparents", "carcinoma\tadenocarcinoma"], "cycle"),
        (["label\tparents", "quux\tquuz"], "line 2: unknown term 'quuz' under parents"),
        (["label\tcolor", "quux\tred"], "it has 'label', 'color'"),
        (["label\tparents\tbehavior", "quux\ttumor\tbad"], "behavior must be one of"),
        (["label\tparents", "quux\ttumor|CD20"], "not all its parents are"),
        (["label\tkind", "quux\tdiagnosis\tstray"], "outside the named columns"),
    ],
)
def test_load_errors(table, lines, message):
    with pytest.raises(KnowledgeError, match=message):
        load_vocabulary([table(*lines)])


def test_two_concepts_cannot_share_a_name_in_the_graph(table):
    with pytest.raises(KnowledgeError, match="line 3: 'quux pos' has the same name as 'quux"):
        load_vocabulary(shipped=[table("label\tkind", "quux+\tmarker", "quux pos\tmarker")])


def test_one_error_lists_every_problem(table):
    with pytest.raises(KnowledgeError, match="(?s)'nowhere'.*'nothing'|'nothing'.*'nowhere'"):
        load_vocabulary([table("label\tparents", "quux\tnowhere", "quuz\tnothing")])


def test_a_practice_adds_concepts_and_spellings(table):
    path = table(
        "label\tparents\tsynonyms",
        "zebra cell carcinoma\tcarcinoma\tZCC",
        "necrosis\t\tdead zone",
        "tigerstripe sign",
        encoding="utf-8-sig",
    )
    pipeline = Pipeline([path])
    findings = pipeline.extract("Carcinoma, zebra cell type. ZCC with a dead zone and tigerstripe signs.").findings
    assert [finding.concept for finding in findings] == [*["zebra cell carcinoma"] * 2, "necrosis", "tigerstripe sign"]
    added = pipeline.vocabulary.concepts["zebra cell carcinoma"]
    assert (added.kind, added.behavior, added.icdo) == ("diagnosis", "malignant", "8010/3")
    assert pipeline.vocabulary.concepts["tigerstripe sign"].parents == ("morphologic feature",)


def test_terms_option(table, tmp_path):
    report = tmp_path / "report.txt"
    report.write_text("No ZCC is seen.")
    terms = table("label\tparents\tsynonyms", "zebra cell carcinoma\tcarcinoma\tZCC")
    result = CliRunner().invoke(main, ["extract", "--terms", str(terms), str(report)])
    [finding] = json.loads(result.stdout)["findings"]
    assert (finding["concept"], finding["assertion"]) == ("zebra cell carcinoma", "absent")
