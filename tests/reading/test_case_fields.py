"""A report's fields."""

import random

import pytest

from kg.pipeline import default_pipeline

COLON = "DIAGNOSIS:\nA. Sigmoid colon, resection: Adenocarcinoma.\n"
BREAST = "DIAGNOSIS:\nLeft breast, excision: Invasive ductal carcinoma.\n"


def fields(text, *names):
    found = default_pipeline().read(text).fields
    values = tuple(found[name].value if name in found else None for name in names)
    return values if values[1:] else values[0]


def nodes(text):
    return fields(text, "nodes_positive", "nodes_examined")


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (COLON + "Two of fourteen lymph nodes contain carcinoma (2/14).", (2, 14)),
        (COLON + "Lymph nodes: 1/9.\nB. Apical lymph nodes, excision: No tumor (0/3).", (1, 12)),
        (
            COLON + "Lymph nodes: 1/9.\nB. Apical lymph nodes, excision: No tumor (0/3).\n"
            "SYNOPTIC REPORT\nNumber of lymph nodes examined: 12\nNumber of lymph nodes involved: 1",
            (1, 12),
        ),
        (COLON + "Lymph nodes: 3/20.\nCOMMENT: Three of the twenty lymph nodes are involved.", (3, 20)),
        (COLON + "Metastases in 4 of 18 lymph nodes. Extranodal extension in 2 of 18 lymph nodes.", (4, 18)),
        (COLON + "Lymph nodes: number involved (2), number examined (16).", (2, 16)),
        (COLON + "pT3 pN2 7/31", (7, 31)),
        (COLON + "Reactive lymph nodes (No XIV).", (0, 14)),
        (COLON + "All 15 lymph nodes are negative.", (0, 15)),
        (COLON + "No lymph nodes identified.", (None, 0)),
        (
            "1. Left pelvic nodes, excision: 0/5 lymph nodes positive.\n"
            "2. Right pelvic nodes, excision: 0/5 lymph nodes positive.\n3. Prostate, prostatectomy: Adenocarcinoma.",
            (0, 10),
        ),
        (
            "A. Sentinel node 1, biopsy: One lymph node, negative (0/1).\n"
            "B. Sentinel node 2, biopsy: One lymph node, negative (0/1).\n"
            "C. Sentinel node 3, biopsy: Two lymph nodes, negative (0/2).",
            (0, 4),
        ),
        (
            "A. Sentinel node, biopsy: Metastatic carcinoma in one lymph node (1/1).\n"
            "B. Axilla, dissection: Metastatic carcinoma in 2 of 11 lymph nodes.",
            (3, 12),
        ),
        ("Neck dissection: Carcinoma in 3 of 21 lymph nodes (level II 2/9, level III 1/7, level IV 0/5).", (3, 21)),
        (
            "Neck dissection:\nLevel II lymph nodes: 2/9\nLevel III lymph nodes: 1/7\nTotal lymph nodes: 3/16",
            (3, 16),
        ),
        (
            "Frozen section: A. Sentinel node: 0/2 lymph nodes.\n"
            "Diagnosis: A. Sentinel node, excision: 1/2 nodes positive.",
            (1, 2),
        ),
        (
            BREAST + "Grade 2 (tubules 3/3, nuclei 2/3, mitoses 1/3), pT1c.\nSentinel lymph nodes: negative (0/2).",
            (0, 2),
        ),
        # Nodes without a number leave the total open.
        ("A. Left pelvic lymph nodes, excision: Negative.\nB. Right pelvic lymph nodes, excision: 0/4.", (0, None)),
        (COLON + "There are metastases in three lymph nodes.", (3, None)),
        # A count that the category contradicts is left out.
        (COLON + "Lymph nodes: 2/12. pT3 pN0", (None, 12)),
    ],
)
def test_nodes_are_added_up_once(text, total):
    assert nodes(text) == total


@pytest.mark.parametrize("summed_up", [False, True])
def test_any_list_of_parts_adds_up(summed_up):
    rng = random.Random(7)
    for _ in range(150):
        counts = [(rng.choice([0, 0, rng.randint(0, n)]), n) for n in rng.choices(range(1, 13), k=rng.randint(1, 5))]
        total = sum(positive for positive, _ in counts), sum(examined for _, examined in counts)
        text = COLON + "".join(
            f"{label}. Lymph nodes, station {label}, excision: {positive}/{examined} lymph nodes positive.\n"
            for label, (positive, examined) in zip("BCDEF", counts, strict=False)
        )
        if summed_up:
            text += f"SYNOPTIC REPORT\nLymph nodes examined: {total[1]}\nLymph nodes involved: {total[0]}"
        assert nodes(text) == total, text


@pytest.mark.parametrize(
    ("text", "site", "side"),
    [
        ("Left upper lobectomy and lymph node sampling: Squamous cell carcinoma.", "C34", "left"),
        ("Tongue, partial glossectomy: Squamous cell carcinoma.\nTumor site: oral cavity", "C02", None),
        ("Liver, hepatectomy: Cholangiocarcinoma.", "C22", None),
        ("Mandible, resection: Invasive squamous cell carcinoma of the floor of mouth.", "C04", None),
        ("Skin, left forearm, excision: Melanoma.", "C44", "left"),
        ("Thyroid, thyroidectomy: Papillary carcinoma.\nTumor site: right and left lobes", "C73", "bilateral"),
        ("A. Breast, excision: Invasive carcinoma.\nB. Right axillary lymph node, biopsy: Negative.", "C50", "right"),
        ("Diagnosis: Invasive ductal carcinoma, 2 cm.", "C50", None),
        ("Pancreas, resection: Invasive ductal carcinoma.", "C25", None),
    ],
)
def test_site_and_side(text, site, side):
    assert fields(text, "site", "laterality") == (site, side)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Lung, wedge: Adenocarcinoma, margin negative.", "8140"),
        ("Adrenal gland, resection: Adrenocortical carcinoma with these features:\nWeight: 300 g", "8370"),
        ("Site: Cecum Tumor type: Mucinous adenocarcinoma Histologic grade: 2 Margins: Not specified", "8480"),
        ("Brain, resection:\nA. Astrocytoma.\nB. Glioblastoma.", "9440"),
        ("DIAGNOSIS: Uterus, hysterectomy: Adenocarcinoma.\nCOMMENT: It is an endometrioid adenocarcinoma.", "8380"),
        ("DIAGNOSIS: Brain, biopsy: Glioblastoma.\nADDENDUM: Loss of 1p is typical of oligodendrogliomas.", "9440"),
        ("DIAGNOSIS: Lung, lobectomy: Adenocarcinoma.\nADDENDUM: In the deeper level, tumor is not present.", "8140"),
    ],
)
def test_histology(text, code):
    assert fields(text, "histology") == code


@pytest.mark.parametrize(
    ("text", "margin"),
    [
        ("No pleural invasion; clear of the bronchial margin.", "negative"),
        ("Vascular and ureteral margins, no tumor present.", "negative"),
        ("Size: 2 cm MARGINS INVOLVED BY INVASIVE COMPONENT: No NIPPLE: Free", "negative"),
        ("MARGINS INVOLVED BY INVASIVE COMPONENT: Yes", "positive"),
        ("MARGINS INVOLVED BY INVASIVE COMPONENT:\nLYMPH NODES EXAMINED: 3", None),
        ("Margins: Ductal carcinoma in situ present", "negative"),
        ("The tumor is completely excised.", "negative"),
        ("The tumor is not completely excised.", "positive"),
        ("It is uncertain whether the tumor is completely excised.", None),
        ("GROSS DESCRIPTION: The mass is 4 mm from the deep margin.", None),
    ],
)
def test_margin(text, margin):
    assert fields(BREAST + text, "margin") == margin


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("pT2 pN0 L1 V0 Pn0 R0", ("T2", "N0", "present", "absent", "negative")),
        ("pT3N1L0V0R1", ("T3", "N1", "absent", None, "positive")),
        ("Stage: pT2a NO. Diverticula.", ("T2a", "N0", None, None, None)),
        ("pT2 NO TUMOR DEPOSITS", ("T2", None, None, None, None)),
        ("pT1: submucosa\npT2: muscularis\npT3: subserosa\npT4a: serosa", (None, None, None, None, None)),
        ("Lymphatic (small vessel): present", (None, None, "present", None, None)),
        ("Microscopic (small vessel) invasion (L): Present", (None, None, "present", None, None)),
        ("Perineural invasion: No definite invasion seen", (None, None, None, "absent", None)),
    ],
)
def test_categories_and_invasion(text, values):
    assert fields(COLON + text, "pt", "pn", "lvi", "pni", "margin") == values


@pytest.mark.parametrize(
    ("text", "grade"),
    [
        ("Kidney, nephrectomy: Renal cell carcinoma, nuclear grade\nIII/IV.", "G3"),
        (BREAST + "Nottingham score: nuclear grade: 3\nNottingham grade: 2", "G2"),
        ("Uterus: Endometrioid carcinoma, FIGO grade 1, nuclear grade 2.\nStage (FIGO): III", "G1"),
        ("Bladder: Urothelial carcinoma, high grade.\np53 staining intensity grade: 2", "high"),
        (COLON + "Arising in a tubular adenoma. Grade: moderately differentiated.", "G2"),
        (COLON + "Grade 2.\nB. Lymph node, biopsy: Metastatic poorly differentiated adenocarcinoma.", "G2"),
        ("DIAGNOSIS: Brain, biopsy: Astrocytoma, WHO grade 3.\nADDENDUM: This is a high-grade glioma.", "G3"),
    ],
)
def test_grade(text, grade):
    assert fields(text, "grade") == grade


@pytest.mark.parametrize(
    ("text", "her2"),
    [
        ("HER2 is negative (score 0), according to the FDA-approved criteria.", "negative"),
        ("HER2 is negative by FISH. Enough nuclei with the HER2 probe were present.", "negative"),
        ("HER2: positive. HER2: negative.", None),
    ],
)
def test_her2(text, her2):
    assert fields(BREAST + text, "her2") == her2


def test_a_gleason_score_is_the_prostates():
    case = default_pipeline().read(
        "DIAGNOSIS: Cystoprostatectomy: Invasive urothelial carcinoma of the bladder, high grade. "
        "Prostatic adenocarcinoma, Gleason 3+3."
    )
    assert ["gleason" in tumor.fields for tumor in case.tumors] == [False, True]
