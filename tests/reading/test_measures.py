import pytest
from marked import findings_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The mass measures 2.1 x 3.4 x 1 cm.", [(34, "tumor")]),
        ("Tumor size: 12 mm x 0.9 cm", [(12, "tumor")]),
        ("Tumor size (cm): 4.3", [(43, "tumor")]),
        ("The tumor measures 2 .5x1.0cm.", [(25, "tumor")]),
        ("The tumor is .4 cm from the deep margin.", [(4, "margin")]),
        ("Depth of invasion: 7 mm", [(7, "depth")]),
        ("Received is a 5 x 4 x 2 cm fragment of fat.", [(50, "other")]),
        ("The tumor and the kidney measure 4.5 cm and 12 cm, respectively.", [(45, "tumor"), (120, "other")]),
        ("Three mitoses in 40 fields (field diameter = 0.55 mm).", []),
        ("Slides 3 and 4 were reviewed at 10 o'clock.", []),
    ],
)
def test_sizes(text, expected):
    assert [(finding.value, finding.measures) for finding in findings_of(text, ["size"])] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("All margins are free of tumor.", ["absent"]),
        ("Carcinoma extends to the inked deep margin.", ["present"]),
        ("Carcinoma does not extend to the inked margin.", ["absent"]),
        ("Carcinoma extends to within 1 mm of the deep margin.", []),
        ("The tumor is close (0.1 cm) to the medial margin.", ["absent"]),
        ("Tumor at margin: No", ["absent"]),
        ("Margin status: R0", ["absent"]),
        ("Margins:\nProximal: negative\nDistal: positive", ["absent", "present"]),
        ("A. Ureter, distal margin, biopsy:\n- Negative for malignancy", ["absent"]),
        ("The bronchial margin shows inflammation but no malignancy.", ["absent"]),
        ("Without pleural invasion, with all margins free.", ["absent"]),
        ("Margins: Xyae of tumor", []),
        ("Block 5: tumor to closest stapled margin", []),
        ("The intact deep margin is inked black.", []),
        ("Tumor is present in fat adjacent to the bone margin.", []),
        ("The tumor has a pushing margin.", []),
    ],
)
def test_margins(text, expected):
    assert [f.assertion for f in findings_of(text, ["margin"]) if f.assertion != "unstated"] == expected


def test_a_margin_has_its_name_and_what_lies_at_it():
    (margin,) = findings_of("DCIS is present at the anterior margin.", ["margin"])
    assert (margin.qualifiers, margin.concept) == (("anterior",), "ductal carcinoma in situ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Moderately to poorly differentiated adenocarcinoma.", [("G3", None)]),
        ("Fuhrman nuclear grade 3 of 4", [("G3", "Fuhrman")]),
        ("Astrocytoma, WHO grade II-III", [("G3", "WHO")]),
        ("Histologic grade: G2: Moderately differentiated", [("G2", None)]),
        ("High-grade serous carcinoma", [("high", None)]),
        ("Nottingham score 8. Tubule formation: 3.", []),
        ("Gleason score 7 (4+3)", [("4+3", "Gleason")]),
        ("Gleason score: 7", [("7", "Gleason")]),
        ("Primary pattern: 3\nSecondary pattern: 4", [("3+4", "Gleason")]),
    ],
)
def test_grades(text, expected):
    assert [(finding.value, finding.system) for finding in findings_of(text, ["grade"])] == expected
