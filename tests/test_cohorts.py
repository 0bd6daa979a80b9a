"""Cohorts that are right: each way in which one goes wrong, beside the near miss that must match."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import Dataset

from kg import Workspace
from kg.cohorts.cases import facet_criterion
from kg.graph.sparql import GRAPH_FORMATS, Query
from service.cli import main
from service.web.app import create_app

BREAST = "DIAGNOSIS: Left breast, lumpectomy: Invasive ductal carcinoma.\n"
NODE = "DIAGNOSIS: Lymph node, biopsy: Diffuse large B-cell lymphoma.\n"
KIDNEY = "DIAGNOSIS: Left kidney, nephrectomy: Clear cell renal cell carcinoma"
RECTUM = "DIAGNOSIS: Rectum, resection: Adenocarcinoma.\n"

# The criteria that must not match, those that must, and the wordings of the report.
TRAPS = {
    "two tumors": (
        ["ER+ and HER2+"],
        ["ER+", "HER2+", "ER+ and laterality = left"],
        [
            "Left breast: ER positive. Right breast: HER2 positive.",
            "A. Left breast, biopsy: Invasive ductal carcinoma, ER positive.\n"
            "B. Right breast, biopsy: Invasive ductal carcinoma, HER2 positive.",
            "DIAGNOSIS:\nA. Left breast: Invasive ductal carcinoma.\nB. Right breast: Invasive ductal carcinoma.\n\n"
            "IMMUNOSTAINS\nBlock A1: ER positive, HER2 negative\nBlock B2: ER negative, HER2 positive",
            "1) LEFT BREAST, CORE: INVASIVE LOBULAR CARCINOMA. ESTROGEN RECEPTOR: POSITIVE.\n"
            "2) RIGHT BREAST, CORE: INVASIVE DUCTAL CARCINOMA. HER-2/NEU: POSITIVE (3+).",
        ],
    ),
    "one tumor": (
        ["ER+ and HER2-"],
        ["ER+ and HER2+"],
        [
            BREAST + "ER positive. HER2 positive.",
            BREAST + "The tumor cells express ER and HER2 (3+).",
        ],
    ),
    "background": (
        ["CD20+"],
        ["CD20-", "not CD20+"],
        [
            "The tumor is CD20 negative; background B cells are CD20 positive.",
            "Classical Hodgkin lymphoma. The neoplastic cells lack CD20. CD20 highlights reactive B cells.",
            "Anaplastic large cell lymphoma. Tumor cells: CD30+, CD20-. Admixed small B cells are CD20+.",
        ],
    ),
    "lesional": (
        ["CD20-", "CD3+"],
        ["CD20+"],
        [NODE + "The tumor is CD20 positive; background T cells are CD3 positive."],
    ),
    "frozen": (
        ["carcinoma"],
        ["sclerosing adenosis"],
        [
            "Frozen section: carcinoma. Final: sclerosing adenosis.",
            "INTRAOPERATIVE DIAGNOSIS: Invasive carcinoma.\n\nFINAL DIAGNOSIS: Breast, excision: Sclerosing adenosis.",
            "FINAL DIAGNOSIS: Sclerosing adenosis.\n\nFROZEN SECTION DIAGNOSIS: Carcinoma.",
        ],
    ),
    "plain glial tumor": ([], ["cancer"], ["Brain, biopsy: Astrocytoma.", "Brain, biopsy: Ependymoma."]),
    "glial tumor that is no cancer": (
        ["cancer"],
        ["astrocytoma"],
        ["Brain, biopsy: Pilocytic astrocytoma.", "DIAGNOSIS: Pilocytic astrocytoma.\nCOMMENT: This is a glioma."],
    ),
    "microsatellite stable": (["MSI+"], ["MSI-"], [RECTUM + "The tumor is microsatellite stable."]),
    "microsatellite unstable": (["MSI-"], ["MSI+"], [RECTUM + "The tumor is MSI-high."]),
    "frozen confirmed": (["no carcinoma"], ["carcinoma"], ["Frozen section: benign. Final: invasive carcinoma."]),
    "her2 resolved": (
        ["HER2 equivocal", "HER2+", "HER2 amplified"],
        ["HER2-", "HER2 ihc 2+", "HER2 not amplified"],
        [
            "HER2 2+. Addendum: not amplified.",
            BREAST + "HER2: Equivocal (2+).\nADDENDUM: HER2 by FISH is not amplified.",
            BREAST + "HER2: equivocal (score 2+).\nAddendum: FISH negative.",
            BREAST + "HER2 2+, FISH non-amplified.",
            BREAST + "HER2 immunostain is 2+. FISH shows no HER2 amplification.",
        ],
    ),
    "her2 open": (["HER2-", "HER2+", "HER2 ihc 3+"], ["HER2 equivocal"], [BREAST + "HER2 2+. FISH is pending."]),
    "her2 amplified": (
        ["HER2 equivocal"],
        ["HER2+", "HER2 amplified"],
        [BREAST + "HER2 2+.\nAddendum: HER2 is amplified."],
    ),
    "what was tested": (
        ["MYC rearranged", "MYC-", "MYC > 60%"],
        ["MYC+", "MYC not rearranged", "MYC >= 40%"],
        [
            "MYC stains 60% of cells; no MYC rearrangement.",
            NODE + "MYC is positive in 60% of the tumor cells. FISH is negative for MYC rearrangement.",
            NODE + "c-MYC: positive (60%).\nMYC rearrangement: not detected.",
        ],
    ),
    "rearranged": (["MYC+"], ["MYC rearranged"], [NODE + "FISH shows a MYC rearrangement."]),
    "in situ": (
        ["carcinoma", "cancer", '"invasive ductal carcinoma"'],
        ["DCIS", "carcinoma in situ", "not carcinoma"],
        [
            "Ductal carcinoma in situ.",
            "Breast, biopsy: DCIS, high grade. No invasive carcinoma.",
            "BREAST, LEFT: DUCTAL CARCINOMA IN-SITU, CRIBRIFORM TYPE.",
        ],
    ),
    "invasive": (
        ["no carcinoma", "possible carcinoma"],
        ["carcinoma"],
        [
            "Invasive ductal carcinoma with ductal carcinoma in situ.",
            "A. Left breast, excision: Invasive ductal carcinoma.\nB. Skin, excision: Negative for carcinoma.",
        ],
    ),
    "what is at the margin": (
        ["margin = positive"],
        ["carcinoma"],
        [
            "DCIS at the margin; invasive carcinoma 5 mm away.",
            BREAST + "DCIS is present at the lateral margin. Invasive carcinoma is 5 mm from the closest margin.",
            "A. Left breast, lumpectomy: Invasive ductal carcinoma, present at the medial margin.\n"
            "B. Medial margin, re-excision: Negative for carcinoma.",
        ],
    ),
    "involved margin": (
        ["margin = negative"],
        ["margin = positive"],
        [
            BREAST + "Invasive carcinoma is present at the deep margin; DCIS is 5 mm away.",
        ],
    ),
    "metastasis": (
        ["site = C22", "site = liver", "origin = primary"],
        ["site = C18", "specimen = liver", "metastatic adenocarcinoma"],
        [
            "Liver: metastatic adenocarcinoma, colonic primary.",
            "DIAGNOSIS: Liver, wedge resection: Metastatic adenocarcinoma, consistent with origin in the colon.",
            "LIVER, CORE BIOPSY: METASTATIC COLONIC ADENOCARCINOMA.",
        ],
    ),
    "primary": (
        ["origin = metastatic"],
        ["site = C22", "site = liver"],
        ["Liver, resection: Hepatocellular carcinoma."],
    ),
    "history": (
        ["ER-", "history of melanoma", "melanoma"],
        ["not ER-"],
        [
            "The earlier biopsy was ER negative. Mother had melanoma.",
            "CLINICAL HISTORY: Family history of melanoma. Prior core was ER negative.\n" + BREAST,
            BREAST + "The prior outside biopsy was reported as ER negative. Father with melanoma.",
            BREAST + "COMMENT: The previous biopsy was negative for ER. Her sister was treated for melanoma.",
        ],
    ),
    "own history": (
        ["melanoma"],
        ["history of melanoma and carcinoma and ER-"],
        [
            "CLINICAL HISTORY: History of melanoma.\n" + BREAST + "ER negative.",
            BREAST + "\nCLINICAL HISTORY\nKnown melanoma.\n\nRECEPTOR PANEL\nER: Negative\n\nCOMMENT: None.",
        ],
    ),
    "pending": (
        ["EBER-", "EBER+", "EBER tested"],
        ["not EBER-"],
        [
            "EBER is pending.",
            NODE + "EBER in situ hybridization has been ordered.",
            NODE + "EBER: not performed.",
        ],
    ),
    "negative": (["EBER+", "EBV-"], ["EBER-", "EBER tested"], [NODE + "EBER is negative."]),
    "treated": (
        ["pt = T2", "pt >= T1"],
        ["pt = ypT2"],
        [
            "ypT2",
            RECTUM + "Pathologic stage: ypT2 N0.",
            RECTUM + "TNM descriptors: y (post-treatment)\nPrimary tumor: pT2",
            RECTUM + "AJCC stage: ypT2, ypN1a.",
        ],
    ),
    "untreated": (
        ["pt = ypT2", "pt = T2b", "pt > T2"],
        ["pt = T2", "pt = T2a", "pt < T3"],
        [KIDNEY + ".\nStage: pT2a."],
    ),
    "system": (
        ["Nottingham grade 3", "Fuhrman grade 2"],
        ["Fuhrman grade 3", "grade = G3"],
        [
            "Fuhrman grade 3",
            KIDNEY + ", Fuhrman grade 3.",
            KIDNEY + ".\nFuhrman nuclear grade: III.",
        ],
    ),
    "outdated": (
        ['"undifferentiated pleomorphic sarcoma"'],
        ["MFH", "sarcoma"],
        [
            "Malignant fibrous histiocytoma (1998)",
            "Thigh, resection: MALIGNANT FIBROUS HISTIOCYTOMA.",
        ],
    ),
    "narrow negative": (
        ["no invasion", "lvi = present"],
        ["no lymphovascular invasion", "lvi = absent"],
        [
            BREAST + "Lymphovascular invasion is not identified.",
        ],
    ),
    "hedged": (["lymphoma", "no lymphoma"], ["possible lymphoma"], ["Lymph node: Suspicious for follicular lymphoma."]),
    "silent": (["no necrosis", "necrosis"], ["not necrosis"], [NODE]),
    "numbers": (
        ["Ki-67 < 20%", "size > 2.5 cm", "nodes_positive > 2", "stage = III", "stage = I"],
        ["Ki-67 >= 20%", "tumor_size_mm > 20", "nodes_positive >= 2", "stage = II", "stage = IIB"],
        [BREAST + "Tumor size: 2.5 cm.\nKi-67: 30%.\nTwo of twelve lymph nodes are positive (2/12).\nStage IIB."],
    ),
    "counted nodes": (
        ["no lymph node metastasis", "node negative"],
        ["lymph node metastasis", "node positive"],
        [BREAST + "Lymph nodes positive: 2/12.", BREAST + "Two of twelve lymph nodes are positive."],
    ),
    "free nodes": (
        ["lymph node metastasis", "metastasis", "node positive"],
        ["no lymph node metastasis", "node negative"],
        [BREAST + "Twelve lymph nodes are negative (0/12)."],
    ),
    "staged nodes": (["no lymph node metastasis"], ["lymph node metastasis"], [RECTUM + "Stage: pT3 pN2a."]),
    "deposits": (["lymph node metastasis"], ["pT3N1c"], [RECTUM + "Stage: pT3 pN1c."]),
    "variant": (["BRAF wild type"], ["BRAF V600E", "BRAF mutated"], ["Melanoma. A BRAF V600E mutation is detected."]),
    "deficient": (
        ["pMMR", "MSS"],
        ["dMMR"],
        [RECTUM + "The tumor is mismatch repair deficient.", RECTUM + "MLH1 is lost. MSH2 is retained."],
    ),
    "proficient": (["dMMR", "MSI-high"], ["pMMR", "MSS"], [RECTUM + "MMR proteins are intact. Microsatellite stable."]),
    "high grade": (["grade = G3"], ["high grade sarcoma"], ["Thigh: Leiomyosarcoma, high grade."]),
    "gleason": (
        ["gleason >= 4+3", "gleason > 7"],
        ["gleason = 7", "gleason = 3+4"],
        [
            "Prostate, prostatectomy: Adenocarcinoma, Gleason score 3+4=7.",
        ],
    ),
}
TEXTS = {f"{name} {number}": text for name, (*_, texts) in TRAPS.items() for number, text in enumerate(texts, 1)}
RECORDS = [
    {"id": "P1a", "patient": "P1", "date": "2019-12-31", "text": NODE + "The tumor cells are CD30 positive."},
    {"id": "P1b", "patient": "P1", "date": "2020-01-01", "text": "Skin, excision: Melanoma."},
    {"id": "P1c", "patient": "P1", "date": "2021-06-15", "text": NODE + "The tumor cells are CD30 positive."},
    {"id": "collision", "text": "DIAGNOSIS: Stomach: Adenocarcinoma. Follicular lymphoma.\nCOMMENT: Necrosis is seen."},
    {"id": "tie", "text": BREAST + "One focus is ER positive. The other focus is ER negative."},
    {"id": "both ways", "text": NODE + "The tumor cells are CD5 positive. The tumor cells are CD5 negative."},
]


@pytest.fixture(scope="module")
def traps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traps")
    records = [*RECORDS, *({"id": key, "text": text} for key, text in TEXTS.items())]
    (folder / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    with Workspace(folder / "workspace") as workspace:
        assert not workspace.ingest(folder / "in.jsonl", jobs=1).failures
        yield workspace


@pytest.mark.parametrize("report", TEXTS)
def test_a_report_matches_what_it_says_and_nothing_near_it(traps, report):
    wrong, right, _ = TRAPS[report.rpartition(" ")[0]]
    assert [criteria for criteria in (*wrong, *right) if report in traps.cohort(criteria)] == right


def test_a_wider_scope_joins_tumors_and_then_reports(traps):
    assert "two tumors 2" in traps.cohort("ER+ and HER2+", "report")
    assert "two tumors 2" in traps.cohort("carcinoma and not ER+")
    assert "two tumors 2" not in traps.cohort("carcinoma and not ER+", "report")
    assert not traps.cohort("lymphoma and melanoma", "report").ids
    assert traps.cohort("lymphoma and melanoma", "patient").ids == ["P1a", "P1b", "P1c"]
    assert "P1a" not in traps.cohort("lymphoma and not melanoma", "patient")


def test_two_reports_of_one_patient_are_one_patient(traps):
    found = traps.cohort("DLBCL and (CD30+ or CD5+)")
    assert (found.ids, found.reports, found.patients) == (["P1a", "P1c", "both ways"], 3, 2)


@pytest.mark.parametrize(
    ("criteria", "ids"),
    [
        ("date >= 2020-01-01", "bc"),
        ("date < 2020", "a"),
        ("year = 2020", "b"),
        ("date > 2020", "c"),
        ("date <= 2021-06", "abc"),
    ],
)
def test_dates(traps, criteria, ids):
    assert traps.cohort(criteria).ids == [f"P1{letter}" for letter in ids]


@pytest.mark.parametrize(
    ("criteria", "per", "report", "unsure"),
    [
        ("lymphoma and necrosis", "tumor", "collision", True),
        ("lymphoma and necrosis", "report", "collision", False),
        ("lymphoma or necrosis", "tumor", "collision", False),
        ("CD5+", "report", "both ways", True),
        ("ER+", "tumor", "tie", True),
        ("ER-", "tumor", "tie", True),
    ],
)
def test_a_doubtful_hit_is_kept_and_flagged(traps, criteria, per, report, unsure):
    assert [hit.unsure for hit in traps.cohort(criteria, per).hits if hit.id == report] == [unsure]


@pytest.mark.parametrize(
    ("criteria", "left_out"),
    [
        ("undifferentiated pleomorphic sarcoma", "outdated 1"),
        ("pt = T2", "treated 2"),
        ("MYC+", "rearranged 1"),
        ("sarcoma and grade >= G3", "high grade 1"),
    ],
)
def test_what_is_left_out_is_not_left_out_silently(traps, criteria, left_out):
    [aside] = traps.cohort(criteria).asides
    wider = traps.cohort(aside.criteria)
    assert left_out in wider
    assert wider.reports == traps.cohort(criteria).reports + aside.reports
    assert not wider.asides


def test_evidence_quotes_each_criterion(traps):
    found = traps.cohort("Hodgkin lymphoma and not CD20+ and (CD20- or necrosis)")
    [hit] = found.hits
    quotes = {each.criterion: [q.before + f"[{q.text}]" + q.after for q in each.quotes] for each in found.evidence(hit)}
    assert quotes == {
        "Hodgkin lymphoma": ["[Classical Hodgkin lymphoma]."],
        "not CD20+": ["The neoplastic cells lack [CD20]."],
        "CD20-": ["The neoplastic cells lack [CD20]."],
    }


def test_a_patients_evidence_comes_from_the_report_that_has_it(traps):
    found = traps.cohort("melanoma and CD30+ and year = 2021", "patient")
    evidence = found.evidence(found.hits[1])
    assert [(each.criterion, each.report, [quote.text for quote in each.quotes]) for each in evidence] == [
        ("melanoma", None, ["Melanoma"]),
        ("CD30+", "P1a", ["CD30"]),
        ("year = 2021", "P1c", []),
    ]


def test_a_facet_counts_what_choosing_it_leaves(traps):
    facets = traps.cohort("neoplasm").facets()
    for name in ("diagnosis", "site", "marker", "year"):
        assert facets[name]
        for edge, value, reports in facets[name]:
            assert traps.cohort(f"neoplasm and {facet_criterion(edge, value)}").reports == reports


FORMS = sorted({criteria for wrong, right, _ in TRAPS.values() for criteria in (*wrong, *right)} | {"year = 2020"})
CRITERIA = st.recursive(
    st.sampled_from([*FORMS, *["carcinoma", "lymphoma", "melanoma"] * 10]),
    lambda inner: (
        st.builds("not ({})".format, inner)
        | st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=5,
)


def by_sparql(workspace, found):
    return [str(row.id) for row in workspace.query(found.sparql)]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(CRITERIA, st.sampled_from(["tumor", "report", "patient"]))
def test_the_index_and_the_sparql_agree(traps, criteria, per):
    found = traps.cohort(criteria, per)
    assert by_sparql(traps, found) == found.ids


def test_each_form_agrees_with_its_sparql(traps):
    assert [form for form in FORMS if by_sparql(traps, found := traps.cohort(form)) != found.ids] == []


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_sparql_runs_in_another_store(traps):
    store = Dataset(default_union=True)
    reports = "CONSTRUCT { ?s ?p ?o } { ?g a dpo:Report GRAPH ?g { ?s ?p ?o } }"
    store.parse(data=traps.answer(Query(reports, None, GRAPH_FORMATS["ntriples"])).body, format="nt")
    for per in ("tumor", "report", "patient"):
        found = traps.cohort("(Ki-67 > 5% or year = 2019 or pt >= T2) and not melanoma or EBER-", per)
        assert [str(row.id) for row in store.query(found.sparql)] == found.ids != []


def test_the_index_follows_new_versions_and_deletions(workspace):
    assert workspace.cohort("follicular lymphoma").ids == ["L1", "L2"]
    workspace.add({"id": "L1", "text": "Lymph node: Reactive hyperplasia."})
    assert workspace.cohort("follicular lymphoma").ids == ["L2"]
    workspace.erase(report="L2")
    assert workspace.cohort("follicular lymphoma").ids == []
    assert "L2" not in workspace.cohort("not follicular lymphoma")


def test_the_command_prints_ids_alone_and_fails_on_an_unknown_term(filled):
    def run(*arguments):
        return CliRunner().invoke(main, ["cohort", "-w", str(filled.path), *arguments])

    found = run("follicular lymphoma and CD20+")
    assert (found.exit_code, found.stdout) == (0, "L1\nL2\n")
    assert "Reports: 2. Patients: 1." in found.stderr
    assert json.loads(run("CD30+", "--format", "json").stdout)["hits"][0]["evidence"][0]["quotes"][0]["text"] == "CD30"
    assert "dpo:positive dpv:CD30" in run("CD30+", "--format", "sparql").stdout
    coded, key = (run("CD30+", "--format", form).stdout.splitlines()[1].split(",") for form in ("csv", "key"))
    assert key[:2] == [coded[0], "H1"]
    unknown = run("lymphomma")
    assert (unknown.exit_code, unknown.stdout) == (1, "")
    assert "did you mean lymphoma" in unknown.stderr


def test_the_api_lists_every_hit_with_one_page_of_evidence(workspace):
    client = create_app(workspace).test_client()
    headers = {"Authorization": f"Bearer {workspace.tokens.add('study')}"}
    found = client.get("/api/cohort?q=lymphoma&offset=1&limit=1", headers=headers).json
    assert (found["reports"], found["patients"]) == (3, 2)
    assert [(hit["id"], "evidence" in hit) for hit in found["hits"]] == [("H1", False), ("L1", True), ("L2", False)]
    for wrong in ("q=lymphomma", "q=", "q=lymphoma&per=year", "q=lymphoma&limit=-1"):
        assert client.get(f"/api/cohort?{wrong}", headers=headers).status_code == 400
    assert client.get("/api/cohort?q=lymphoma").status_code == 401
