"""Tumors, and which findings are about them."""

import pytest

from kg.model import Assertion, Kind, Origin, Role
from kg.pipeline import default_pipeline

SIGNS = {Assertion.PRESENT: "+", Assertion.ABSENT: "-", Assertion.POSSIBLE: "?"}


def read(text):
    return default_pipeline().read(text)


def results(case, numbers):
    markers = (case.findings[number] for number in numbers if case.findings[number].kind is Kind.MARKER)
    return " ".join(sorted({f"{f.concept}{SIGNS[f.assertion]}" for f in markers if f.status is None}))


def is_a(tumor, term):
    return default_pipeline().vocabulary.is_a(tumor.concept, term)


@pytest.mark.parametrize(
    "text",
    [
        "Left breast: ER positive. Right breast: HER2 positive.",
        "Left breast: invasive ductal carcinoma, ER positive. Right breast: invasive ductal carcinoma, HER2 positive.",
        "A. Left breast, core biopsy: Invasive ductal carcinoma. ER positive.\n"
        "B. Right breast, core biopsy: Invasive ductal carcinoma. HER2 positive.",
        "1) BREAST, LEFT, BIOPSY:\n- INVASIVE LOBULAR CARCINOMA\n- ER: POSITIVE\n\n"
        "2) BREAST, RIGHT, BIOPSY:\n- INVASIVE DUCTAL CARCINOMA\n- HER2: POSITIVE (3+)",
        "The left breast shows invasive ductal carcinoma, which is ER positive. "
        "The right breast shows invasive ductal carcinoma, which is HER2 positive.",
        "The left breast tumor is ER positive, while the right breast tumor is HER2 positive.",
        "The carcinoma in the left breast is positive for ER. The carcinoma in the right breast is positive for HER2.",
        "DIAGNOSIS:\nA. Left breast, excision: Invasive ductal carcinoma.\nB. Right breast, excision: Invasive ductal "
        "carcinoma.\nCOMMENT: The left tumor is ER positive. The right tumor is HER2 positive.",
        "DIAGNOSIS:\nA. Left breast, excision: Invasive ductal carcinoma.\nB. Right breast, excision: Invasive ductal "
        "carcinoma.\nADDENDUM:\nStains on block A2:\nER: positive\nStains on block B1:\nHER2: positive",
        "DIAGNOSIS:\nA. Left breast, excision: Invasive ductal carcinoma.\nB. Right breast, excision: Invasive ductal "
        "carcinoma.\nCOMMENT: In part A the tumor is ER positive. In part B it is HER2 positive.",
        "DIAGNOSIS:\nA. Left breast, excision: Invasive ductal carcinoma.\nB. Right breast, excision: Invasive ductal "
        "carcinoma.\nIMMUNOHISTOCHEMISTRY:\nA. ER positive.\nB. HER2 positive.",
        "DIAGNOSIS:\nA. Left breast, excision: Invasive ductal carcinoma.\nB. Right breast, excision: Invasive ductal "
        "carcinoma.\nSYNOPTIC REPORT:\nLaterality: Left\nER: Positive\nSYNOPTIC REPORT:\nLaterality: Right\n"
        "HER2: Positive",
        "DIAGNOSIS:\nA. Left breast, excision: Invasive ductal carcinoma.\nComment: ER is positive.\n"
        "B. Right breast, excision: Invasive ductal carcinoma.\nHER2 is positive.",
        "A. Left breast, 2 o'clock, biopsy: Invasive ductal carcinoma, ER positive.\n"
        "B. Left breast, 9 o'clock, biopsy: Invasive ductal carcinoma, HER2 positive.",
        "Left breast, mastectomy:\nTumor 1: Invasive ductal carcinoma, ER positive.\n"
        "Tumor 2: Invasive ductal carcinoma, HER2 positive.",
        "Left breast, mastectomy: Invasive lobular carcinoma, ER positive. Invasive ductal carcinoma, HER2 positive.",
        "Left breast, mastectomy: Invasive lobular carcinoma and invasive ductal carcinoma. "
        "The lobular carcinoma is ER positive. The ductal carcinoma is HER2 positive.",
        "Left breast, excision: Invasive ductal carcinoma, HER2 positive. Ductal carcinoma in situ. The DCIS is ER "
        "positive.",
        "Part A: Breast, left, biopsy - invasive carcinoma. ER positive. Part B: Breast, right, biopsy - invasive "
        "carcinoma. HER2 positive.",
    ],
)
def test_each_tumor_keeps_its_own_results(text):
    case = read(text)
    assert sorted(results(case, tumor.findings) for tumor in case.tumors) == ["ER+", "HER2+"]
    assert not any(results(case, tumor.unsure) for tumor in case.tumors)


@pytest.mark.parametrize(
    "text",
    [
        "Left breast: invasive ductal carcinoma, ER positive, HER2 positive.",
        "Left breast, biopsy: Invasive carcinoma. ER positive.\nCOMMENT: The ductal carcinoma is HER2 positive.",
        "A. Left breast, excision: Invasive ductal carcinoma, ER positive.\nB. Right breast, reduction: Benign breast "
        "tissue.\nADDENDUM: HER2 is positive.",
        "A. Left breast, excision: Invasive ductal carcinoma, ER positive.\n"
        "B. Left axillary lymph node, excision: Metastatic carcinoma (1/1), HER2 positive.",
        "DIAGNOSIS:\n1. Left breast, excision: Invasive ductal carcinoma.\n2. ER positive.\n3. HER2 positive.",
        "DIAGNOSIS: Breast, left, biopsy: Invasive mammary carcinoma.\nSYNOPTIC:\nHistologic type: Invasive lobular "
        "carcinoma\nER: positive\nHER2: positive",
        "A. Left ovary, excision: Serous carcinoma.\nB. Right ovary, excision: Serous carcinoma.\n"
        "Comment: The tumor is positive for ER and HER2.",
    ],
)
def test_one_tumor_that_is_named_again_stays_one(text):
    case = read(text)
    assert [(results(case, tumor.findings), tumor.unsure) for tumor in case.tumors] == [("ER+ HER2+", ())]


@pytest.mark.parametrize(
    "text",
    [
        "A. Left breast, biopsy: Invasive ductal carcinoma.\nB. Right breast, biopsy: Invasive ductal carcinoma.\n"
        "ADDENDUM: ER is positive.",
        "Left breast, excision: Invasive ductal carcinoma and invasive lobular carcinoma. ER is positive.",
        "Left breast, excision:\n- Invasive ductal carcinoma, 2 cm\n- Invasive lobular carcinoma, 1 cm\n- ER positive",
    ],
)
def test_a_result_that_names_neither_tumor_is_unsure_for_both(text):
    case = read(text)
    assert [(results(case, tumor.findings), results(case, tumor.unsure)) for tumor in case.tumors] == [
        ("ER+", "ER+")
    ] * 2


def test_a_stain_in_a_benign_part_is_not_the_tumors():
    case = read(
        "DIAGNOSIS:\nA. Prostate, left apex, biopsy: Adenocarcinoma. AMACR is positive.\n"
        "B. Prostate, left base, biopsy: Atrophy. p63 is positive."
    )
    assert [results(case, tumor.findings) for tumor in case.tumors] == ["AMACR+"]


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("Classical Hodgkin lymphoma. The tumor is CD20 negative; background B cells are CD20 positive.", "CD20-"),
        (
            "Classical Hodgkin lymphoma. The Reed-Sternberg cells are CD30 positive. CD20 highlights small B cells.",
            "CD30+",
        ),
        ("Peripheral T-cell lymphoma. CD20 stains residual B cells. The neoplastic cells express CD3.", "CD3+"),
        ("Diffuse large B-cell lymphoma. The large cells are CD20 positive. CD3 marks T cells.", "CD20+"),
        ("Diffuse large B-cell lymphoma. The B cells are CD20 positive. Admixed T cells are CD3 positive.", "CD20+"),
        ("Peripheral T-cell lymphoma. The T cells are CD3 positive.", "CD3+"),
        (
            "Follicular lymphoma. CD21 highlights follicular dendritic cells. The lymphocytes are CD10 positive.",
            "CD10+",
        ),
        ("Melanoma. The tumor cells are SOX10 positive. The lymphocytes are CD45 positive.", "SOX10+"),
        ("Plasma cell myeloma. The plasma cells are CD138 positive.", "CD138+"),
        ("Mycosis fungoides. The T cells are CD4 positive. B cells are CD20 positive.", "CD4+"),
        ("Chronic lymphocytic leukemia. The B cells are CD5 positive.", "CD5+"),
        ("Burkitt lymphoma. The B cells are CD10 positive. Macrophages are CD68 positive.", "CD10+"),
        ("Invasive ductal carcinoma. ER is negative in the tumor and positive in normal ducts.", "ER-"),
        ("Colonic adenocarcinoma. MLH1 is lost in the tumor cells. Stromal cells are positive for MLH1.", "MLH1-"),
        ("Classical Hodgkin lymphoma. CD30 is positive.", "CD30+"),
    ],
)
def test_background_cells_are_about_no_tumor(text, own):
    case = read(text)
    assert results(case, case.tumors[0].findings) == own


def test_roles_are_lesional_background_or_unstated():
    case = read("Tumor cells are CD30 positive. Reactive T cells are CD3 positive. The cells are CD15 positive.")
    roles = [finding.subject.role for finding in case.findings if finding.kind is Kind.MARKER]
    assert roles == [Role.LESIONAL, Role.BACKGROUND, None]


@pytest.mark.parametrize(
    ("text", "behaviors"),
    [
        ("Breast, excision: Ductal carcinoma in situ.", ["in situ"]),
        ("Breast, excision: DCIS, high grade. No invasive carcinoma.", ["in situ"]),
        ("Cervix, cone: Squamous cell carcinoma in situ.", ["in situ"]),
        ("Bladder, biopsy: Noninvasive papillary urothelial carcinoma.", ["in situ"]),
        ("Skin, excision: Melanoma in situ. The melanoma is confined to the epidermis.", ["in situ"]),
        ("Breast, excision: Ductal carcinoma in situ. The carcinoma is ER positive.", ["in situ"]),
        ("Breast, excision: Ductal carcinoma in situ.\nCOMMENT: The carcinoma measures 12 mm.", ["in situ"]),
        ("Breast, excision: Ductal carcinoma in situ. Invasive carcinoma is present.", ["malignant", "in situ"]),
        ("Breast, excision: Ductal carcinoma in situ and invasive ductal carcinoma.", ["malignant", "in situ"]),
        ("Breast, excision: In situ and invasive ductal carcinoma.", ["malignant", "in situ"]),
        ("Breast, excision: Fibroadenoma.", ["benign"]),
        ("Breast, excision: Sclerosing adenosis. No carcinoma.", []),
        ("Lymph node, biopsy: Suspicious for lymphoma.", []),
    ],
)
def test_behavior(text, behaviors):
    case = read(text)
    assert [tumor.behavior for tumor in case.tumors] == behaviors
    standing = [f for f in case.findings if f.assertion is Assertion.PRESENT and f.status is None]
    invasive = any(default_pipeline().vocabulary.is_a(f.concept, "malignant neoplasm") for f in standing)
    assert invasive == ("malignant" in behaviors)


@pytest.mark.parametrize(
    ("text", "origin", "site"),
    [
        ("Liver: metastatic adenocarcinoma, colonic primary.", Origin.METASTATIC, "C18"),
        ("Liver, biopsy: Metastatic adenocarcinoma, consistent with colonic origin.", Origin.METASTATIC, "C18"),
        ("Liver, biopsy: Metastatic colonic adenocarcinoma.", Origin.METASTATIC, "C18"),
        ("Liver, biopsy: Adenocarcinoma, metastatic from the colon.", Origin.METASTATIC, "C18"),
        ("Liver, biopsy: Adenocarcinoma, consistent with a colonic primary.", Origin.METASTATIC, "C18"),
        ("Liver, biopsy: Metastasis of a colonic adenocarcinoma.", Origin.METASTATIC, "C18"),
        ("Liver, biopsy: Adenocarcinoma, consistent with metastasis from the colon.", Origin.METASTATIC, "C18"),
        ("The liver shows metastatic adenocarcinoma of colonic origin.", Origin.METASTATIC, "C18"),
        (
            "Liver, biopsy: Metastatic adenocarcinoma.\nComment: The stains support a lung primary.",
            Origin.METASTATIC,
            "C34",
        ),
        ("Liver, biopsy: Metastatic adenocarcinoma.", Origin.METASTATIC, None),
        ("Liver, biopsy: Adenocarcinoma, metastatic.", Origin.METASTATIC, None),
        ("Metastatic adenocarcinoma in the liver.", Origin.METASTATIC, None),
        ("Liver, biopsy: Metastatic adenocarcinoma. The adenocarcinoma forms glands.", Origin.METASTATIC, None),
        ("Liver, biopsy: Metastatic adenocarcinoma, not of lung origin.", Origin.METASTATIC, None),
        (
            "Liver, biopsy: Metastatic adenocarcinoma, possibly of pancreatic or gastric origin.",
            Origin.METASTATIC,
            None,
        ),
        ("Lymph node, left axilla, excision: Melanoma.", Origin.METASTATIC, None),
        ("Brain, resection: Metastatic carcinoma, consistent with breast primary.", Origin.METASTATIC, "C50"),
        ("Lung, wedge resection: Clear cell renal cell carcinoma.", Origin.METASTATIC, "C64"),
        ("Liver, biopsy: Hepatocellular carcinoma.", Origin.PRIMARY, "C22"),
        ("Liver, biopsy: Adenocarcinoma. No evidence of a colonic primary.", Origin.PRIMARY, "C22"),
        ("Lymph node, left axilla, excision: Follicular lymphoma.", Origin.PRIMARY, "C77"),
        ("A. Liver, biopsy: Metastatic adenocarcinoma.\nB. Colon, resection: Adenocarcinoma.", Origin.PRIMARY, "C18"),
        ("Colon, resection: Adenocarcinoma. Metastatic adenocarcinoma in 2 of 12 lymph nodes.", Origin.PRIMARY, "C18"),
        (
            "Colon, resection: Metastatic adenocarcinoma in 2 of 12 lymph nodes. Invasive adenocarcinoma.",
            Origin.PRIMARY,
            "C18",
        ),
        ("Tongue, excision: Recurrent squamous cell carcinoma.", Origin.RECURRENT, "C02"),
        ("Brain, resection: Glioblastoma, recurrent.", Origin.RECURRENT, "C71"),
    ],
)
def test_origin_apart_from_the_specimens_site(text, origin, site):
    (tumor,) = read(text).tumors
    assert (tumor.origin, tumor.fields["site"].value if "site" in tumor.fields else None) == (origin, site)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Colon, resection: Adenocarcinoma. Tubular adenoma.", ["adenocarcinoma", "adenoma"]),
        ("Uterus, hysterectomy: Leiomyoma. Endometrioid adenocarcinoma.", ["adenocarcinoma", "leiomyoma"]),
        (
            "A. Bladder, cystectomy: Invasive urothelial carcinoma.\nB. Prostate, prostatectomy: Adenocarcinoma.",
            ["urothelial carcinoma", "adenocarcinoma"],
        ),
        (
            "A. Tongue, excision: Squamous cell carcinoma.\n"
            "B. Cervical lymph node, excision: Metastatic papillary thyroid carcinoma.",
            ["squamous cell carcinoma", "papillary thyroid carcinoma"],
        ),
        ("Uterus, hysterectomy: Carcinosarcoma with a serous carcinoma component.", ["carcinosarcoma"]),
        ("Rectum, resection: Rectal carcinoma. The colorectal adenocarcinoma invades fat.", ["adenocarcinoma"]),
        ("Soft tissue, excision: Malignant fibrous histiocytoma.", ["malignant fibrous histiocytoma"]),
    ],
)
def test_tumors_with_the_main_one_first(text, terms):
    tumors = read(text).tumors
    assert len(tumors) == len(terms)
    assert all(map(is_a, tumors, terms))


def test_a_size_and_a_grade_stay_with_the_lesion_beside_them():
    case = read(
        "Breast, left, excision: Invasive ductal carcinoma, grade 1, 8 mm. Ductal carcinoma in situ, nuclear grade 3, "
        "25 mm. Fibroadenoma, 40 mm."
    )
    assert (case.fields["grade"].value, case.fields["tumor_size_mm"].value) == ("G1", 8)
