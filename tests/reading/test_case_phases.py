"""What stands for a case, and what a later phase has superseded."""

import random

import pytest

from kg.model import Assertion, Kind, Status
from kg.pipeline import default_pipeline

TWO_BREASTS = (
    "DIAGNOSIS:\nA. Left breast, biopsy: Invasive ductal carcinoma. ER positive.\n"
    "B. Right breast, biopsy: Invasive ductal carcinoma. ER positive.\n"
)


def read(marked):
    return default_pipeline().read(marked.replace("[", "").replace("]", ""))


def status_of(marked):
    """Of the finding at the square brackets."""
    start, end = marked.index("["), marked.index("]") - 1
    found = [f for f in read(marked).findings if f.start < end and start < f.end and f.kind is not Kind.SITE]
    assert found
    return found[-1].status


def field(text, name):
    fields = read(text).fields
    return fields[name].value if name in fields else None


@pytest.mark.parametrize(
    "text",
    [
        "Frozen section: [carcinoma]. Final: sclerosing adenosis.",
        "FROZEN SECTION DIAGNOSIS:\nA. Breast: Invasive [carcinoma].\nFINAL DIAGNOSIS:\n"
        "A. Breast, excision: Radial scar.",
        "FINAL DIAGNOSIS:\nA. Breast, excision: Radial scar.\nINTRAOPERATIVE CONSULTATION:\nA. Breast: [Carcinoma].",
        "Intraoperative diagnosis: [adenocarcinoma].\nDiagnosis: Pancreas, biopsy: Chronic pancreatitis.",
        "Frozen section: [carcinoma].\nFinal diagnosis: Benign breast tissue.",
        "Frozen section: [carcinoma].\nFinal diagnosis: Negative for malignancy.",
        "Frozen section: no [carcinoma].\nFinal diagnosis: Invasive lobular carcinoma.",
        "Frozen section showed [carcinoma], but permanent sections show sclerosing adenosis.",
        "The frozen section diagnosis was [carcinoma]. Permanent sections show only sclerosing adenosis.",
        "DIAGNOSIS: Breast, excision: Sclerosing adenosis.\n"
        "COMMENT: The frozen section was interpreted as [carcinoma].",
        "Gross description: A firm mass, consistent with [carcinoma].\nDiagnosis: Fat necrosis.",
        "Frozen section: A. Sentinel node: [0/2] lymph nodes.\n"
        "Diagnosis: A. Sentinel node, excision: 1/2 nodes positive.",
        "Frozen section: [Margin] positive.\nFinal diagnosis: Margins negative.",
        "Frozen section: Adenocarcinoma, [grade 1].\nFinal diagnosis: Adenocarcinoma, grade 3.",
        "Diagnosis: Pleura, biopsy: [Adenocarcinoma].\n"
        "Addendum: The stains show this to be an epithelioid mesothelioma.",
        "Diagnosis: Skin, excision: [Melanoma].\nAmended diagnosis: Spitz nevus.",
        "Diagnosis: Skin, excision: [Melanoma].\nAddendum: After consultation the diagnosis is revised to Spitz nevus.",
        "Diagnosis: Skin, excision: [Melanoma].\nADDENDUM\nDiagnosis: Spitz nevus. No melanoma.",
        "Diagnosis: Suspicious for [lymphoma].\nAddendum: Flow cytometry shows no evidence of lymphoma.",
        "Diagnosis: Suspicious for [lymphoma].\nAddendum: The findings are diagnostic of follicular lymphoma.",
        "Diagnosis: Invasive ductal carcinoma, [ER] negative.\nAddendum: On repeat staining ER is positive.",
        "Diagnosis: Colon, resection: Adenocarcinoma, pT3 [pN0].\nAddendum: The stage is corrected to pT3 pN1a.",
        "Diagnosis: Colon, resection: Adenocarcinoma. No [lymphovascular invasion].\n"
        "Addendum: Lymphovascular invasion is present on deeper levels.",
        "Diagnosis: Sentinel lymph nodes: [0/2].\nAddendum: Metastatic carcinoma in 1 of 2 sentinel lymph nodes.",
        TWO_BREASTS.replace("ER", "[ER]", 1) + "ADDENDUM: On repeat, the left tumor is ER negative.",
    ],
)
def test_superseded(text):
    assert status_of(text) is Status.SUPERSEDED


@pytest.mark.parametrize(
    "text",
    [
        "Frozen section: [carcinoma].",
        "Frozen section: carcinoma. Final: [sclerosing adenosis].",
        "Frozen section showed carcinoma, but permanent sections show [sclerosing adenosis].",
        "FROZEN SECTION:\nA. Left ovary: [Carcinoma].\nFINAL DIAGNOSIS:\nB. Appendix, appendectomy: Appendicitis.",
        "Frozen section: [carcinoma].\nComment: Permanent sections are pending. No necrosis.",
        "Gross description: A [paratubal cyst] is seen.\nDiagnosis: Serous carcinoma.",
        "Diagnosis: Lung, biopsy: [Adenocarcinoma].\nAddendum: The carcinoma is negative for ALK.",
        "Diagnosis: Lung, biopsy: [Adenocarcinoma].\nAddendum: The tumor is a mucinous adenocarcinoma.",
        "Diagnosis: Lung, biopsy: [Adenocarcinoma].\n"
        "Addendum: EGFR mutations are common in non-small cell lung cancer.",
        "Diagnosis: Breast, excision: [Invasive ductal carcinoma].\nAddendum: Further sections show a fibroadenoma.",
        "Diagnosis: Breast, excision: [Invasive ductal carcinoma].\n"
        "Addendum: There is also an invasive lobular carcinoma.",
        "Diagnosis: Mandible, resection: [Squamous cell carcinoma].\n"
        "Addendum: The decalcified bone shows no carcinoma.",
        "Diagnosis: Breast, excision: [Invasive ductal carcinoma].\n"
        "Addendum: Keratin stains show no metastatic carcinoma.",
        "Diagnosis:\nA. Thyroid, lobectomy: [Papillary carcinoma].\nB. Skin, excision: Spindle cell neoplasm.\n"
        "Addendum:\nB. Skin, excision: Leiomyosarcoma.",
        "Diagnosis:\nA. Thyroid, lobectomy: [Papillary carcinoma].\nB. Skin, excision: Spindle cell neoplasm.\n"
        "Addendum: The stains show a leiomyosarcoma.",
        "Diagnosis: Invasive ductal carcinoma, [ER] positive.\nAddendum: PR is negative.",
        "Diagnosis: Invasive ductal carcinoma, [HER2] 2+.\nAddendum: HER2 is not amplified by FISH.",
        "Diagnosis: Lymphoma, [CD20] negative.\nAddendum: Background B cells are CD20 positive.",
        "Diagnosis: Colon, resection: Adenocarcinoma, [pT3] pN0.\nAddendum: The nodal stage is corrected to pN1a.",
        TWO_BREASTS.replace("ER", "[ER]", 1) + "ADDENDUM: On repeat, the right tumor is ER negative.",
        TWO_BREASTS.replace("ER", "[ER]", 1) + "ADDENDUM: On repeat, ER is negative.",
    ],
)
def test_stands(text):
    assert status_of(text) is None


def test_a_superseded_diagnosis_makes_no_tumor():
    assert read("Frozen section: carcinoma. Final: sclerosing adenosis.").tumors == ()


@pytest.mark.parametrize(
    ("text", "her2"),
    [
        ("HER2 2+.", "equivocal"),
        ("HER2 2+. Addendum: not amplified.", "negative"),
        ("HER2 2+. Addendum: HER2 is not amplified.", "negative"),
        ("HER2 is equivocal (2+).\nADDENDUM: FISH shows HER2 amplification.", "positive"),
        ("HER2 by immunohistochemistry: equivocal (2+). HER2 by FISH: negative.", "negative"),
        ("HER2 FISH: amplified. HER2 immunostain: 2+.", "positive"),
        ("HER2 2+. FISH for HER2 is pending.", "equivocal"),
        ("HER2 3+. HER2 FISH is equivocal.", "positive"),
        ("HER2 2+. Addendum: MYC is not amplified.", "equivocal"),
        ("HER2 is pending.", None),
        ("The earlier biopsy was HER2 positive.", None),
    ],
)
def test_an_in_situ_result_resolves_the_immunostain(text, her2):
    assert field(f"Breast, biopsy: Invasive ductal carcinoma. {text}", "her2") == her2


@pytest.mark.parametrize(
    ("text", "margin"),
    [
        ("Invasive carcinoma is present at the deep margin.", "positive"),
        ("The deep margin is positive. The other margins are negative.", "positive"),
        ("DCIS at the margin; invasive carcinoma 5 mm away.", "negative"),
        ("DCIS is present at the deep margin. Invasive carcinoma is 5 mm from the deep margin.", "negative"),
        ("Margins are positive for DCIS and negative for invasive carcinoma.", "negative"),
        ("Margins are negative for DCIS and positive for invasive carcinoma.", "positive"),
        ("The deep margin is involved by ductal carcinoma in situ.", "negative"),
        ("Deep margin positive.\nB. Left breast, deep margin, re-excision: No residual carcinoma.", "negative"),
        ("Deep margin positive.\nB. Left breast, new deep margin, excision: Benign breast tissue.", "negative"),
        ("Deep margin positive.\nB. Additional deep margin: Negative for carcinoma.", "negative"),
        (
            "Deep margin positive.\nB. Left breast, re-excision: Residual carcinoma. The margins are negative.",
            "negative",
        ),
        ("Deep margin positive.\nB. Left breast, lateral margin, re-excision: No residual carcinoma.", "positive"),
        ("Deep margin positive.\nB. Right breast, deep margin, re-excision: No carcinoma.", "positive"),
        ("Deep margin positive.\nB. Skin, excision: Nevus. The deep margin is negative.", "positive"),
        (
            "Deep margin positive.\nB. Deep margin, re-excision: Invasive carcinoma is present at the new margin.",
            "positive",
        ),
        ("The deep and lateral margins are positive.\nB. Deep margin, re-excision: No carcinoma.", "positive"),
        (
            "The deep and lateral margins are positive.\nB. Deep margin, re-excision: No carcinoma.\n"
            "C. Lateral margin, re-excision: No carcinoma.",
            "negative",
        ),
        ("Margins negative.\nAddendum: On deeper levels carcinoma is present at the deep margin.", "positive"),
        ("The margins cannot be assessed.", None),
    ],
)
def test_the_final_margin_for_invasive_tumor(text, margin):
    assert field(f"DIAGNOSIS:\nA. Left breast, excision: Invasive ductal carcinoma. {text}", "margin") == margin


def test_no_tumor_has_a_positive_margin_where_only_in_situ_disease_is_at_it():
    case = read("Breast, excision: Invasive ductal carcinoma and DCIS. DCIS is present at the deep margin.")
    assert "positive" not in [tumor.fields["margin"].value for tumor in case.tumors if "margin" in tumor.fields]


@pytest.mark.parametrize(
    ("text", "assertion", "status"),
    [
        ("The earlier biopsy was [ER] negative.", Assertion.HISTORY, Status.EARLIER_NEGATIVE),
        ("The earlier biopsy was [ER] positive.", Assertion.HISTORY, None),
        ("Mother had [melanoma].", Assertion.HISTORY, Status.RELATIVE),
        ("History of [melanoma].", Assertion.HISTORY, None),
        ("[ER] is pending.", Assertion.UNSTATED, Status.PENDING),
    ],
)
def test_history_and_pending_results_make_no_tumor_and_no_field(text, assertion, status):
    marked = f"Breast, biopsy: Invasive ductal carcinoma. {text}"
    case = read(marked)
    finding = next(f for f in case.findings if f.start == marked.index("["))
    assert (finding.assertion, finding.status) == (assertion, status)
    assert len(case.tumors) == 1
    assert "er" not in case.fields


def test_a_stage_keeps_its_prefix_and_a_grade_its_system():
    case = read("Kidney, nephrectomy: Clear cell renal cell carcinoma, Fuhrman grade 3, ypT2.")
    evidence = [case.findings[case.fields[name].evidence[0]] for name in ("pt", "grade")]
    assert [(finding.value, finding.system) for finding in evidence] == [("T2", "yp"), ("G3", "Fuhrman")]


LINES = (
    "DIAGNOSIS:", "FROZEN SECTION:", "ADDENDUM:", "COMMENT:", "GROSS DESCRIPTION:", "Clinical history:", "Tumor 2:",
    "A. Left breast, excision:", "B. Right breast, re-excision:", "3) Lymph nodes, dissection:",
    "Invasive ductal carcinoma, grade 2, 12 mm.", "Metastatic melanoma.", "DCIS.", "No carcinoma.", "ER positive.",
    "ER negative in block B2.", "Deep margin positive.", "Margins negative.", "2/14 lymph nodes.", "Number examined: 0",
    "pT2 N1", "Lymph node, negative for tumor.", "Colonic primary.", "Histologic type: lobular",
)  # fmt: skip


@pytest.mark.parametrize("seed", range(60))
def test_any_order_of_lines_gives_a_consistent_case(seed):
    chance = random.Random(seed)
    case = read("\n".join(chance.choices(LINES, k=chance.randint(1, 25))))
    for tumor in case.tumors:
        assert set(tumor.unsure) <= set(tumor.findings)
        assert set(tumor.specimens) <= {specimen.label for specimen in case.specimens}
        for value in tumor.fields.values():
            assert value.evidence
            assert all(case.findings[number].status is not Status.SUPERSEDED for number in value.evidence)
        if {"nodes_positive", "nodes_examined"} <= tumor.fields.keys():
            assert tumor.fields["nodes_positive"].value <= tumor.fields["nodes_examined"].value
