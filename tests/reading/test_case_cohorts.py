"""The case as cohorts see it: each way to a wrong cohort, in many wordings."""

import json
import tomllib
from pathlib import Path

import pytest

from kg import Workspace

BREAST = "FINAL DIAGNOSIS\nBreast, right, wide excision: Invasive ductal carcinoma.\n"
LYMPHOMA = "DIAGNOSIS: Cervical lymph node, excision: Diffuse large B-cell lymphoma.\n"

# The criteria that must not match, those that must, and the wordings.
WAYS = [
    (
        ["ER+ and HER2+"],
        ["ER+", "HER2+"],
        [
            "Mastectomies. The left-sided carcinoma expresses ER; the right-sided carcinoma overexpresses HER2.",
            "Specimen 1 (left breast core): invasive carcinoma, ER positive.\n"
            "Specimen 2 (right breast core): invasive carcinoma, HER2 positive.",
            "L breast bx: IDC, ER+. R breast bx: IDC, HER2+.",
            "Right breast, 10:00: IDC, HER2 3+.\nLeft breast, 2:00: ILC, ER strongly positive.",
            "I. Breast, left, core: Carcinoma, ER positive.\nII. Breast, right, core: Carcinoma, HER2 positive.",
            "Lesion #1: invasive carcinoma, ER positive.\nLesion #2: invasive carcinoma, HER2 positive.",
            "Bilateral invasive ductal carcinoma.\nLeft: ER positive.\nRight: HER2 positive.",
            "Invasive carcinoma of both breasts. ER is positive (left breast). HER2 is positive (right breast).",
            "Breast, left: invasive carcinoma (ER positive); breast, right: invasive carcinoma (HER2 positive).",
            "Mastectomy: Invasive carcinoma, HER2 positive. The adjacent in situ carcinoma is ER positive.",
            "LEFT BREAST\nInvasive ductal carcinoma\nER: positive\n\nRIGHT BREAST\nInvasive ductal carcinoma\n"
            "HER2: positive",
            "Invasive ductal carcinoma of the left breast is ER positive. Invasive lobular carcinoma of the right "
            "breast is HER2 positive.",
            "Both breasts contain invasive carcinoma. On the left it is ER positive. On the right it is HER2 positive.",
            "Breast, mastectomy: Two invasive ductal carcinomas. The larger tumor is ER positive. The smaller tumor is "
            "HER2 positive.",
            "Breast, mastectomy: Invasive ductal carcinoma, two foci.\nFocus A: ER positive.\nFocus B: HER2 positive.",
            "Breast, mastectomy: Multifocal invasive carcinoma. The first tumor is ER positive, and the second tumor "
            "is HER2 positive.",
            "A) Breast, left, core: Invasive carcinoma.\nB) Breast, right, core: Invasive carcinoma.\nADDENDUM\n"
            "Left breast: ER positive.\nRight breast: HER2 positive.",
            "A. Left breast, biopsy: Invasive carcinoma.\nB. Right breast, biopsy: Invasive carcinoma.\n"
            "Comment: ER is positive in specimen A. HER2 is positive in specimen B.",
            "A. Left breast, biopsy: Invasive carcinoma.\nB. Right breast, biopsy: Invasive carcinoma.\n"
            "Comment: ER is positive in part A and HER2 is positive in part B.",
            "A. Breast, biopsy: Invasive ductal carcinoma, ER positive.\nB. Stomach, biopsy: Adenocarcinoma, HER2 "
            "positive.",
            "ER is positive in the left breast carcinoma, whereas HER2 is positive in the right breast carcinoma.",
        ],
    ),
    (
        ["CD20+"],
        ["CD20-"],
        [
            "Classic Hodgkin lymphoma. The Hodgkin cells lack CD20, which stains the surrounding small lymphocytes.",
            "Anaplastic large cell lymphoma. CD20 is negative in the lymphoma and highlights residual follicles.",
            "T-cell lymphoma. Neoplastic cells: CD20 negative. Bystander B cells: CD20 positive.",
            "Metastatic melanoma. The malignant cells do not stain for CD20; CD20 labels the native lymphoid tissue.",
            "Plasmablastic lymphoma, CD20 negative. Scattered reactive B lymphocytes are CD20 positive.",
            "Hodgkin lymphoma. CD20 is positive only in background B cells and negative in the large atypical cells.",
            "Thymoma. The tumor is negative for CD20. Non-neoplastic lymphocytes express CD20.",
            "Myeloid sarcoma. The blasts are CD20 negative. Normal B cells serve as a CD20-positive internal control.",
            "Carcinoma, CD20 negative, with a CD20-positive lymphoid infiltrate.",
            "Hodgkin lymphoma. HRS cells: CD30+, CD20-. Small lymphocytes: CD20+.",
            "T-cell lymphoma. The atypical cells are CD20 negative, with entrapped CD20 positive B cells.",
            "Hodgkin lymphoma. The large cells are CD20 negative in a background of CD20 positive small cells.",
            "Melanoma. The tumor is CD20 negative. Benign germinal centers stain for CD20.",
            "Myeloma. The neoplastic plasma cells are negative for CD20; mantle zones are positive for CD20.",
            "Seminoma. Tumor cells are CD20 negative. Tumor-infiltrating lymphocytes are CD20 positive.",
        ],
    ),
    (
        ["carcinoma"],
        ["sclerosing adenosis"],
        [
            "FS: Invasive carcinoma.\nFINAL DIAGNOSIS: Breast, excision: Sclerosing adenosis.",
            "DIAGNOSIS: Breast, excision: Sclerosing adenosis.\nINTRAOPERATIVE DIAGNOSIS: Carcinoma (Dr. A).",
            "Intraoperatively the lesion was called carcinoma. On permanent sections it is sclerosing adenosis.",
            "Diagnosis: Sclerosing adenosis.\nComment: The frozen section diagnosis of carcinoma is not confirmed.",
            "Diagnosis: Sclerosing adenosis.\nComment: Carcinoma was reported at frozen section.",
            "Touch imprint: positive for carcinoma.\nFinal diagnosis: Sclerosing adenosis.",
            "Quick section: carcinoma. Paraffin sections: sclerosing adenosis.",
            "FROZEN SECTION (A1): Positive for carcinoma.\nFINAL: Sclerosing adenosis.",
            "Diagnosis: Sclerosing adenosis.\nNote: This was misinterpreted as carcinoma on the frozen section.",
            "Rapid on-site evaluation: carcinoma.\nFinal diagnosis: Sclerosing adenosis.",
            "On frozen section this was thought to be carcinoma; the final diagnosis is sclerosing adenosis.",
            "Provisional report: Invasive carcinoma.\nFinal report: Sclerosing adenosis.",
            "Diagnosis: Invasive carcinoma.\nADDENDUM: Expert review shows sclerosing adenosis and no malignancy.",
            "Diagnosis: Sclerosing adenosis (frozen section diagnosis: carcinoma).",
            "Preliminary impression: carcinoma.\nFinal diagnosis: Sclerosing adenosis.",
            "Diagnosis: Breast, core: Tubular carcinoma.\nADDENDUM: p63 shows an intact myoepithelial layer. The "
            "diagnosis is amended to sclerosing adenosis.",
            "CORRECTED REPORT\nOriginal diagnosis: Invasive carcinoma.\nCorrected diagnosis: Sclerosing adenosis.",
            "Gross: A stellate mass typical of carcinoma.\nMicroscopic: Sclerosing adenosis.\nDiagnosis: Sclerosing "
            "adenosis.",
            "Diagnosis: Breast, core: Invasive carcinoma.\nAddendum: On review this is sclerosing adenosis, not "
            "carcinoma.",
        ],
    ),
    (
        ["HER2 equivocal", "HER2+"],
        ["HER2-", "her2 = negative"],
        [
            BREAST + "HER2 IHC: equivocal (2+).\nADDENDUM: FISH shows no HER2 gene amplification.",
            BREAST + "HER2 is 2+ by immunohistochemistry and negative by in situ hybridization.",
            BREAST + "HER2: 2+, reflex FISH negative.",
            BREAST + "HER2 (2+).\nSupplementary report: Dual ISH: not amplified (ratio 1.2).",
            BREAST + "HER2 immunostain: score 2+\nHER2 SISH: non-amplified",
            BREAST + "HER2 equivocal, FISH to follow.\nAddendum: HER2 FISH result: NEGATIVE.",
            BREAST + "c-erbB-2 2+. CISH was performed and did not show amplification.",
            BREAST + "HER2 FISH: negative. HER2 IHC: 2+.",
            BREAST + "HER2 is borderline (2+).\nAddendum: There is no evidence of amplification by FISH.",
            BREAST + "HER2 2+ (FISH: not amplified).",
            BREAST + "HER2 2+.\nADDENDUM\nTest: HER2 FISH\nResult: Negative",
            BREAST + "HER2: equivocal.\nAddendum: ERBB2 is non-amplified.",
            BREAST + "HER2 2+.\nAddendum: In situ hybridization is negative.",
        ],
    ),
    (
        ["HER2 equivocal", "HER2-"],
        ["HER2+", "HER2 amplified"],
        [
            BREAST + "HER2 2+.\nAddendum: FISH is positive for amplification.",
            BREAST + "HER2 is equivocal (2+) by IHC but amplified by FISH.",
            BREAST + "HER2 IHC 2+; ISH amplified.",
        ],
    ),
    (
        ["MYC rearranged"],
        ["MYC+"],
        [
            LYMPHOMA + "MYC protein is expressed in 70% of cells. FISH is negative for a MYC rearrangement.",
            LYMPHOMA + "c-MYC: positive (50%).\nAddendum: The MYC break-apart probe shows no split signals.",
            LYMPHOMA + "The cells are positive for MYC. MYC translocation was not detected.",
            LYMPHOMA + "MYC is overexpressed but not rearranged.",
            LYMPHOMA + "MYC positive by immunohistochemistry; FISH for MYC is pending.",
        ],
    ),
    (
        ["carcinoma", "malignant neoplasm"],
        ['"carcinoma in situ"'],
        [
            "Breast, core: Intraductal carcinoma, solid type.",
            "Breast, excision: Carcinoma, ductal, in situ.",
            "Breast, excision: In-situ ductal carcinoma. Invasion is not seen.",
            "Breast, excision: Non-invasive ductal carcinoma.",
            "Bladder, biopsy: Urothelial CIS.",
            "Breast, excision: Ductal carcinoma-in-situ, no invasive component.",
            "Breast, excision: Pure intraductal carcinoma without microinvasion.",
            "Larynx, biopsy: In situ squamous carcinoma.",
            "Breast, excision: DCIS.\nSize of carcinoma: 14 mm",
            "Breast, excision: DCIS. Lymph nodes: no metastatic carcinoma (0/2).",
            "Breast, excision: DCIS. This carcinoma is of the cribriform type.",
            "Breast, excision: Lobular carcinoma in situ.\nMargins: negative for carcinoma.",
            "Breast, excision: DCIS.\nMargins: carcinoma is 3 mm from the deep margin.",
            "Skin, shave: Squamous cell carcinoma, in situ (Bowen disease).",
            "Cervix, LEEP: Adenocarcinoma-in-situ.",
        ],
    ),
    (
        ["margin = positive"],
        ["margin = negative"],
        [
            BREAST + "DCIS is present at the inked anterior margin. Invasive carcinoma is 6 mm from any margin.",
            BREAST + "Margins: negative for invasive carcinoma; positive for DCIS (medial).",
            BREAST + "In situ carcinoma reaches the lateral margin, but the invasive component is clear by 4 mm.",
            BREAST + "Margin status, invasive: negative\nMargin status, DCIS: positive",
            BREAST + "DCIS margins: involved. Invasive carcinoma margins: uninvolved.",
            BREAST + "Margins are involved by the in situ component only.",
            BREAST + "LCIS extends to the superior margin. All margins are free of invasive tumor.",
            "A. Breast, lumpectomy: Invasive ductal carcinoma, present at the medial margin.\n"
            "B. Additional medial margin, excision: Benign breast tissue.",
            "A. Breast, lumpectomy: Invasive ductal carcinoma. The deep margin is involved.\n"
            "B. Deep margin, re-excision: No residual carcinoma.",
            "1. Tongue, resection: Squamous cell carcinoma. Posterior margin positive.\n"
            "2. New posterior margin: Negative for tumor.",
            "Skin, excision: Basal cell carcinoma, margins free.",
            "Colon, resection: Adenocarcinoma. Adenoma is present at the distal margin; no carcinoma at any margin.",
            BREAST + "The tumor comes within 1 mm of the deep margin but does not reach ink.",
            BREAST + "No tumor on ink.",
            BREAST + "The inked margin shows DCIS but no invasive carcinoma.",
            BREAST + "Anterior margin: involved by DCIS; 3 mm from invasive carcinoma.",
            BREAST + "Intraductal carcinoma focally involves the deep margin; invasive tumor does not.",
            BREAST + "Deep margin: positive.\nAddendum: The re-excised deep margin is free of tumor.",
            BREAST + "The initial lateral margin is positive. The final lateral margin is negative.",
            BREAST + "Frozen section: margin involved.\nFinal diagnosis: All margins are clear.",
        ],
    ),
    (
        ["margin = negative"],
        ["margin = positive"],
        [
            BREAST + "Invasive carcinoma is present at the deep margin. The other margins are negative.",
            BREAST + "Tumor on ink at the anterior margin; remaining margins clear.",
            "A. Breast, lumpectomy: Invasive ductal carcinoma involving the medial and deep margins.\n"
            "B. Additional medial margin, excision: Negative for carcinoma.",
            "A. Breast, lumpectomy: Invasive ductal carcinoma. Margins negative.\n"
            "B. Additional deep margin: Invasive carcinoma extends to the new margin.",
            BREAST + "The deep margin is positive.\nSYNOPTIC REPORT\nOther margins: negative",
            BREAST + "Margins: DCIS is 2 mm away; invasive carcinoma is transected at the inferior margin.",
            "Skin, shave: Basal cell carcinoma, incompletely excised.",
            "Rectum, resection: Adenocarcinoma. pT3 pN0 R1.",
        ],
    ),
    (
        ["site = C22"],
        ["site = C18"],
        [
            "Liver, segment 6, wedge: Adenocarcinoma, metastatic, in keeping with the known colon primary.",
            "Liver metastasis from a sigmoid colon adenocarcinoma.",
            "Hepatectomy: Secondary adenocarcinoma of large bowel origin.",
            "Liver, biopsy: Metastatic adenocarcinoma.\nPrimary site: colon",
            "Liver, biopsy: Involved by the patient's known colonic adenocarcinoma.",
            "Colon adenocarcinoma, metastatic to the liver.",
            "Liver, biopsy: Metastatic carcinoma, compatible with a colon primary.",
            "Liver, biopsy: Metastatic adenocarcinoma (primary: ascending colon).",
            "Liver, biopsy: Adenocarcinoma of colonic origin.",
            "Liver, biopsy: Metastatic adenocarcinoma originating in the colon.",
            "Hepatic metastases of colonic adenocarcinoma.",
            "Clinical history: Colon cancer.\nDiagnosis: Liver, biopsy: Metastatic adenocarcinoma, consistent with "
            "spread from the colon.",
            "Liver, biopsy: Adenocarcinoma.\nComment: The profile is that of a metastasis from a primary in the cecum.",
        ],
    ),
    (
        ["site = C22"],
        ["adenocarcinoma"],
        [
            "Liver, biopsy: Adenocarcinoma, favor metastasis.",
            "Liver, biopsy: Secondary adenocarcinoma.",
            "Liver, biopsy: Deposit of adenocarcinoma, primary unknown.",
            "Liver, biopsy: Adenocarcinoma, consistent with metastasis.",
            "Liver, biopsy: Adenocarcinoma.\nComment: This is a metastasis; the primary site is not known.",
        ],
    ),
    (
        ["ER-", "er = negative", "history of melanoma", "melanoma"],
        ["ER+"],
        [
            BREAST + "ER is positive. The core biopsy of last year was ER negative. Her father had melanoma.",
            "History: ER-negative breast cancer in 2015. Family history of melanoma.\n" + BREAST + "ER: positive",
            BREAST + "ER positive (previously reported as ER negative). A maternal aunt died of melanoma.",
            BREAST + "ER is positive, although the prior biopsy was ER negative. FHx: melanoma.",
            BREAST + "ER+. The outside biopsy was reportedly negative for ER. Melanoma in her brother.",
            BREAST + "ER: positive\nER on prior core: negative\nFamily history: melanoma (mother)",
        ],
    ),
    (
        ["EBER-", "EBER+"],
        ["lymphoma"],
        [
            LYMPHOMA + "EBER ISH has been ordered and will be reported in an addendum.",
            LYMPHOMA + "EBER: not done",
            LYMPHOMA + "EBER was noncontributory because the control failed.",
            LYMPHOMA + "CD10 is negative; EBER to follow.",
            LYMPHOMA + "There is insufficient tissue for EBER.",
        ],
    ),
    (
        ["EBER+"],
        ["EBER-"],
        [LYMPHOMA + "EBER is pending.\nAddendum: EBER is negative.", LYMPHOMA + "EBER to follow.\nAddendum: No EBER."],
    ),
    (
        ["pt = T2"],
        ["pt = ypT2"],
        [
            BREAST + "Stage (post-treatment): ypT2(m) ypN0",
            BREAST + "TNM descriptors: y (post-treatment)\nPrimary tumor: pT2",
            BREAST + "Pathologic stage: y pT2 N0",
            BREAST + "STAGE: YPT2 N0",
            BREAST + "Stage: (y)pT2 N1",
        ],
    ),
    (
        ["Nottingham grade 3"],
        ["Fuhrman grade 3"],
        [
            "Kidney, nephrectomy: Renal cell carcinoma, grade 3 of 4 (Fuhrman).",
            "Kidney, nephrectomy: Renal cell carcinoma.\nHistologic grade (Fuhrman nuclear grade): G3",
            "Kidney, nephrectomy: Renal cell carcinoma, Fuhrman III.",
        ],
    ),
]  # fmt: skip
_MORE = tomllib.loads((Path(__file__).parent / "data" / "cohort_wordings.toml").read_text(encoding="utf-8"))
WAYS += [(way["wrong"], way["right"], way["texts"]) for way in _MORE["way"]]
CASES = [(wrong, right, text) for wrong, right, texts in WAYS for text in texts]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wordings")
    reports = folder / "reports.jsonl"
    reports.write_text("\n".join(json.dumps({"id": str(n), "text": case[2]}) for n, case in enumerate(CASES)))
    workspace = Workspace(folder / "workspace")
    workspace.ingest([reports])
    return workspace


@pytest.fixture(scope="module")
def members(workspace):
    criteria = {criterion for wrong, right, _ in WAYS for criterion in wrong + right}
    return {criterion: set(workspace.cohort(criterion)) for criterion in criteria}


@pytest.mark.parametrize("number", range(len(CASES)))
def test_a_report_is_in_the_right_cohorts_and_no_others(members, number):
    wrong, right, text = CASES[number]
    assert [criterion for criterion in wrong + right if str(number) in members[criterion]] == right, text
