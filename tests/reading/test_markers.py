import pytest
from marked import assertions, marked

P, A, Q = "present", "absent", "possible"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Blasts lack [CD34] but express [CD117].", [A, P]),
        ("The cells are positive for [CK7] and [p63] and negative for [CK20].", [P, P, A]),
        ("The cells are positive for [CK7], and [TTF-1] and [p40] are negative.", [P, A, A]),
        ("The cells are positive for [CK7] (weakly positive), [p63] and [p40].", [P, P, P]),
        ("The cells express [CD4] but not [CD8].", [P, A]),
        ("[CDX2] is negative, as are [TTF-1] and [PSA].", [A, A, A]),
        ("[GATA3] stains the tumor cells, and [NKX3.1] does not.", [P, A]),
        ("[CD5]-[CD10]+ [BCL2] +ve, [EBER] -ve", [A, P, P, A]),
        ("[CD45] - positive; [CD3] - negative", [P, A]),
        ("Positive: [CK7], [PAX8]. Negative: [WT1].", [P, P, A]),
        ("There is no loss of [MLH1] or [MSH2].", [P, P]),
        ("[PMS2] shows loss of nuclear expression.", [A]),
        ("[Estrogen] and [progesterone receptors] are negative.", [A, A]),
        ("Positive for cytokeratins [7] and [20].", [P, P]),
        ("[ER]: 0%. [PR]: 85%.", [A, P]),
        ("[ESTROGEN RECEPTOR]: Performed on this specimen. No immunoreactive tumor cells present.", [A]),
        ("Stains for [GMS] and [AFB] were performed on block 2 and are negative.", [A, A]),
        ("There is a negative result for [p63].", [A]),
        ("Immunohistochemistry for [GFAP] shows that the tumor cells are strongly positive.", [P]),
        ("[CD21] shows dendritic meshworks. [GMS] shows no fungi.", [P, A]),
        ("[HER2]: 2+", [Q]),
        ("FISH for [HER2] amplification has been ordered.", [None]),
        ("FISH shows [t(11;14)] without [del(17p)].", [P, A]),
        ("By FISH the [BCL2] locus is intact.", [A]),
        ("[MSH6] is intact.", [P]),
        ("[WT1] is usually positive in these tumors.", [None]),
        ("Stains for [CK7] and [CK20] were performed.", [None, None]),
        ("Score 1+ (negative) = faint [HER2] staining", [None]),
        ("The nodules [ar] identified on the surface.", [None]),
        ("tumor is [er] positive", [P]),
    ],
)
def test_results(sentence, expected):
    assert assertions(sentence, ["marker"]) == expected


@pytest.mark.parametrize(
    ("sentence", "details"),
    [
        ("[MYC] stains 60% of cells.", {"test": "expression", "percent": 60}),
        ("There is no [MYC] rearrangement.", {"test": "rearrangement", "assertion": A}),
        ("[BRAF] V600E mutation is detected.", {"test": "mutation", "assertion": P}),
        ("[HER2] is not amplified by FISH.", {"test": "amplification", "method": "FISH", "anchor": "ISHStudy"}),
        ("[HER2] by immunohistochemistry: equivocal (2+).", {"value": "2+", "assertion": Q, "anchor": "IHCStudy"}),
        ("By flow cytometry the blasts express [CD34].", {"method": "flow cytometry", "anchor": "FlowStudy"}),
        ("The proliferation index by [Ki-67] is 20-30%.", {"percent": 30, "assertion": P}),
        ("[ER]: <1%", {"percent": 0.5, "assertion": A}),
    ],
)
def test_details(sentence, details):
    (finding,) = marked(sentence, ["marker"])
    assert {name: getattr(finding, name) for name in details} == details


@pytest.mark.parametrize(
    ("sentence", "concept", "role"),
    [
        ("The neoplastic cells are negative for [CD20].", "neoplastic cell", "lesional"),
        ("[CD20] is negative in the tumor cells.", "neoplastic cell", "lesional"),
        ("Background B cells are [CD20] positive.", "reactive B cell", "background"),
        ("The tumor is admixed with [CD3]-positive reactive T cells.", "reactive T cell", "background"),
        ("[CD138] highlights plasma cells.", "plasma cell", None),
        ("The histiocytes express CD68, and [CD138] brings out plasma cells.", "plasma cell", None),
    ],
)
def test_cells(sentence, concept, role):
    (finding,) = marked(sentence, ["marker"])
    assert (finding.subject.concept, finding.subject.role) == (concept, role)
