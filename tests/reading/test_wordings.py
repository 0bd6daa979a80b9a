"""Wordings that look like another construction, each beside the one that it is not."""

import pytest
from marked import assertions, findings_of, marked

P, A, Q, H = "present", "absent", "possible", "history"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("[Granulomas], however, could not be found.", [A]),
        ("[CD3] is negative, however, [CD20] is positive.", [A, P]),
        ("[Mitoses], [ulceration] and [necrosis] are all lacking.", [A, A, A]),
        ("[Ulceration] is not seen; neither is [necrosis].", [A, A]),
        ("I searched for [granulomas] and [viral inclusions] and found none.", [A, A]),
        ("Nothing to suggest [lymphoma].", [A]),
        ("Suspicious for, but not diagnostic of, [adenocarcinoma].", [Q]),
        ("[Thymoma] remains a possibility.", [Q]),
        ("[Serous carcinoma], likely metastatic from the ovary.", [P]),
        ("The mucosa is not devoid of [inflammation].", [P]),
        ("Much of the core is lost to [necrosis].", [P]),
        ("[Necrosis]: Present with [calcification].", [P, P]),
        ("[Mitoses]: 0/10 HPF", [A]),
        ("[Vascular invasion]\nNo [vascular invasion].", [None, A]),
        ("There is no [rhab-\ndoid morphology].", [A]),
        ("Type: [lobular carcinoma] Histologic grade: 2", [P]),
        ("The case is classified as [mantle cell lymphoma].", [P]),
        ("Blasts make up 40% of the differential and contain [Auer rods].", [P]),
        ("[Vascular invasion] is neither confirmed nor excluded.", [Q]),
        ("It is unlikely that this represents [lymphoma].", [A]),
        ("[Hyperplasia] is favored over [follicular lymphoma].", [Q, Q]),
        ("[Necrosis] (-), [mitoses] (+), [vascular invasion] (-)", [A, P, A]),
        ("Not identified: [necrosis], [perineural invasion].", [A, A]),
        ("It was [ER] positive in the core and is now [ER] negative.", [H, A]),
        ("[Perineural invasion]: No definite invasion seen.", [A]),
        ("Absence of [lymphatic invasion] in the evaluated sections.", [A]),
        ("90% tumor, 0% [necrosis].", [A]),
        ("It grows in [solid], [trabecular] and focally [cribriform patterns].", [P, P, P]),
        ("[Reticulin fibrosis] is not increased.", [A]),
        ("[Tumor] is no longer present.", [A]),
        ("The tumor [invades the submucosa] but not the [muscularis propria].", [P, A]),
        ("[Lymphovascu1ar invasion] is not seen.", [A]),
        ("The absence of [CD10] argues against [follicular lymphoma].", [A, A]),
        ("[Malignancy] is not a consideration.", [A]),
        ("[Mantle cell lymphoma] typically lacks [CD23] and expresses [CD5].", [None, None, None]),
        ("The cells often show [nucleoli].", [P]),
        ("[Granulomas] around [CD20]-negative cells.", [P, A]),
        ("We did not perform [CD30].", [None]),
        ("Cannot evaluate for [malignancy].", [None]),
        ("Breast with no [atypia] and with [microcalcifications].", [A, P]),
        ("Absent [necrosis], prominent [nucleoli].", [A, P]),
        ("Possible [vascular invasion], definite [perineural invasion].", [Q, P]),
        ("[Stromal invasion] is not seen in the first sections but is present on deeper levels.", [P]),
        ("[Dysplasia] is not seen, but cannot be excluded.", [Q]),
        ("I have not seen [villitis] or [necrosis].", [A, A]),
        ("Imaging favored [myxoma].", [Q]),
        ("No evidence of [recurrence]. Worrisome for [relapse].", [A, Q]),
        ("No significant interval change in the [gastritis].", [P]),
        ("AFB is negative, with [bacilli] seen in the control.", [None]),
        ("Consistent with [ALL] in relapse.", [P]),
        ("The fat is trimmed. [ALL] nodes are taken.", [None]),
        ("SIX LYMPH NODES, [ALL] NEGATIVE.", [None]),
        ("Diagnosis: [ALL]", [P]),
        ("Uninvolved gastric mucosa with [chronic gastritis].", [P]),
        ("Some (but not all) [atypical cells] are positive for [GFAP].", [P, P]),
        ("There is [portal inflammation], likely due to [cholangitis].", [P, Q]),
        ("There is no evidence of capsular breach or [necrosis].", [A]),
        ("They lack [CD10] with strong expression of [MUM1].", [A, P]),
        ("They express [CD30].\nNegative stains include\n[CD15] and [CD10].", [P, A, A]),
        ("THE LARGE CELLS\nLACK [CD20].", [A]),
        ("Positive are CD45 and\n[CD30].\nNegative stains\ninclude [CD15].", [P, A]),
        # Forms
        ("☐ [Necrosis] ☒ [Ulceration]", [None, P]),
        ("[Perineural invasion]: ☐ Present ☒ Absent", [A]),
        ("[Perineural invasion]: Absent ☐ Present ☒", [P]),
        ("[Perineural invasion]:\n___ Present\n_X_ Not identified\n___ Indeterminate", [A]),
        ("[Perineural invasion]: Present / Absent", [None]),
        ("[Ulceration]: Y\n[Necrosis]: N", [P, A]),
        ("Seen by ( ) who found [necrosis].", [P]),
        # Whose it is, and when
        ("Colon, resection for [diverticulitis].", [H]),
        ("Prior diagnosis of [follicular lymphoma].", [H]),
        ("[Melanoma] was diagnosed in 2019.", [H]),
        ("The 2020 biopsy showed [cirrhosis].", [H]),
        ("Unlike the prior biopsy (S20-1), which showed [dysplasia], there is [carcinoma].", [H, P]),
        ("[Adenocarcinoma], similar to her known [breast carcinoma].", [P, H]),
        ("As in the previous biopsy, there is [Barrett esophagus].", [P]),
        ("This was originally interpreted as [lymphoma].", [H]),
        ("[BRAF] mutation was previously detected in the primary tumor.", [H]),
        ("Outside diagnosis: [carcinoma].\nOur diagnosis: [melanoma].", [H, P]),
        ("Marrow\n\nWorsening [anemia] two years after therapy.\n\nThere is [fibrosis].", [H, P]),
        ("Liver biopsy\n\nTransplanted for [cirrhosis].\n\nThere is [cholestasis].", [H, P]),
        ("Skin of the patient: [melanoma].\n\nThere is [ulceration].", [P, P]),
        ("The patient's history of [sarcoidosis] is noted.", [H]),
        ("The biopsy of 2021 had shown [cirrhosis].", [H]),
        ("Hx: [Hodgkin lymphoma].", [H]),
        ("History: [Anemia].\nSmears: Dry tap. The imprints contain [atypical cells].", [H, P]),
        ("The [adenocarcinoma] is upgraded from [dysplasia] in the 2021 biopsy.", [P, H]),
        ("In 2019 the tumor was [ER] negative.", [H]),
        ("[ER] is positive, unlike the prior tumor, which was [ER] negative.", [P, H]),
        ("Unlike the prior [CD20]-negative relapse, the cells express [CD20].", [H, P]),
        ("This node from a 9-year-old shows [necrosis].", [P]),
        ("Status post biopsy for [carcinoma] with residual [ductal carcinoma in situ].", [H, P]),
        ("He has a history of [seminoma], and a scan is recommended.", [H]),
        ("Indication: [Hepatitis].\n\nThe core is 15 mm long. [Steatosis] affects half of it.", [H, P]),
        ("Patients with [glioma] benefit from treatment.", [None]),
        # Markers
        ("The cells are [CD20]- and [IgD]-positive.", [P, P]),
        ("The blasts are [CD34]-, [CD117]+.", [A, P]),
        ("Most cells express [CD4], and none expresses [ALK] or [CD8].", [P, A, A]),
        ("They express [CD3] but neither [CD4] nor [CD8], and they are negative for [CD5].", [P, A, A, A]),
        ("There are mutations in [TET2] but none in [IDH2].", [P, A]),
        ("All stains are negative except [CDX2] and [SATB2].", [P, P]),
        ("Except for [CD10], the stains are negative.", [P]),
        ("No [blasts] express [CD34].", [None, A]),
        ("[ER]/[PR]/[HER2]: +/+/-", [P, P, A]),
        ("[ER]/[PR]: negative/positive", [A, P]),
        ("[ER] 95%, [HER2] 0, [PD-L1] CPS 15.", [P, A, P]),
        ("[CD34] shows no increase in [blasts].", [None, A]),
        ("The [infiltrate] is not [CD20] positive.", [P, A]),
        ("There is no staining for [CD56], and only focal staining for [chromogranin].", [A, P]),
        ("[CK7] (positive), [p40] (negative), [TTF-1] (positive)", [P, A, P]),
        ("[HER2] (0-1+ negative, 2+ equivocal, 3+ positive): 3+", [P]),
        ("[CD45]dim, [CD7] subset+, [sCD3]- [cCD3]+", [P, P, A, P]),
        ("There is no labeling of the [atypical cells] for [CD3].", [P, A]),
        ("The cells mark with [BCL6], and not at all with [MUM1].", [P, A]),
        ("There are no lacunar cells. Stains for [CD30] and [CD15] are negative.", [A, A]),
        ("The cells are positive for [p16]. Positive and negative controls reacted.", [P]),
        ("There is no alteration in [BRAF].", [A]),
        ("FISH has demonstrated [PML::RARA].", [P]),
        ("[CD3]+[CD7]-[CD26]- T cells.", [P, A, A]),
        ("[CK7] is expressed, in contrast to [CK20] and [CDX2], which are negative.", [P, A, A]),
        ("Criteria: [PD-L1] TPS <1% = negative, 1-49% = low.", [None]),
        ("No loss of [MLH1], [MSH2] or [PMS2] expression.", [P, P, P]),
        ("The cells are negative for [GATA3], with [CDX2] positivity.", [A, P]),
        ("[ER]: Allred 8/8\n[PR]: Allred 2/8", [P, A]),
        ("[PD-L1] negative - 2 blocks", [A]),
        ("Loss of [MLH1] and [PMS2], with intact [MSH2] and [MSH6] expression.", [A, A, P, P]),
        ("There is loss of nuclear [MLH1] and [PMS2] staining.", [A, A]),
        ("None of the proteins ([MLH1], [MSH2]) is lost.", [P, P]),
        ("Stains show absent staining for [MLH1] and preserved staining for [MSH2].", [A, P]),
        ("No [CD5] expression and strong [CD10] expression.", [A, P]),
        ("Testing for [NPM1] and [FLT3] mutations was negative.", [A, A]),
        ("Mutations in [KRAS] are not evaluated.", [None]),
        ("Antigens not expressed include [CD34] and [CD41].", [A, A]),
        ("Negative in tumor cells: [CD20], [PAX5].", [A, A]),
        ("The cells are negative and positive for [p63] and [GATA3], respectively.", [A, P]),
        ("No methylated [MGMT promoter] is detected.", [A]),
        ("Stains for [MLH1] reveal no staining in the [tumor].", [A, None]),
        ("[HER2] is negative (score 1+) per ASCO/CAP 2018 guidelines.", [A]),
        ("[ER] is positive (cutoff 1%), and [PR] is negative.", [P, A]),
        ("This tumor is considered positive for [ER].", [P]),
        ("[ER] staining in more than 1% of cells is considered positive.", [None]),
    ],
)
def test_assertions(sentence, expected):
    assert assertions(sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "carriers"),
    [
        ("The glands are negative for [p63].", ["glands"]),
        ("The abnormal population expresses [CD13]; it is negative for [CD34].", ["abnormal population"] * 2),
        ("[CD3] instead highlights the small T cells.", ["small T cells"]),
        ("Neoplastic cells [CD20]+, [CD10]-.", ["Neoplastic cells"] * 2),
        ("[CD20] and [CD3] mark B cells and T cells, respectively.", ["B cells", "T cells"]),
        ("The plasma cells are positive for [CD138], and the T cells for [CD3].", ["plasma cells", "T cells"]),
        ("The histiocytes are large; unlike Langerhans cells, they lack [CD1a].", ["histiocytes"]),
        ("There are [CD33]-positive, [CD34]-negative blasts.", ["blasts"] * 2),
    ],
)
def test_what_carries_a_marker(sentence, carriers):
    text = sentence.replace("[", "").replace("]", "")
    assert [text[finding.subject.start : finding.subject.end] for finding in marked(sentence)] == carriers


def test_a_size_before_a_noun_measures_that_noun():
    sizes = findings_of("A 6 mm polyp is present in the 8.5 cm gallbladder.", ["size"])
    assert [(size.value, size.measures) for size in sizes] == [(6, "tumor"), (85, "other")]


@pytest.mark.parametrize(
    ("text", "background"),
    [
        ("CD20 is positive in the B cells, not in the Reed-Sternberg cells.", "B cell"),
        ("CD3 stains the T cells only; the Reed-Sternberg cells are negative.", "T cell"),
        ("CD3 decorates the T cells and is negative in the Reed-Sternberg cells.", "T cell"),
        ("CD3 is negative in the Reed-Sternberg cells but positive in T cells.", "T cell"),
    ],
)
def test_a_marker_has_a_result_for_each_kind_of_cell(text, background):
    results = {(finding.assertion, finding.subject.concept) for finding in findings_of(text, ["marker"])}
    assert results == {(P, background), (A, "Reed-Sternberg cell")}
    assert A not in [finding.assertion for finding in findings_of(text, ["cell", "feature"])]


def test_a_marker_has_a_result_for_each_test():
    found = findings_of("HER2 is negative by IHC but amplified by FISH.")
    assert [(finding.assertion, finding.test) for finding in found] == [(A, "expression"), (P, "amplification")]


@pytest.mark.parametrize(
    ("before", "role"),
    [
        ("There are many reactive T cells.", "background"),
        ("The atypical cells are large.", "lesional"),
        ("Atypical cells lie among reactive T cells.", None),
    ],
)
def test_they_are_the_cells_of_the_sentence_before(before, role):
    (marker,) = findings_of(f"{before} They express CD3.", ["marker"])
    assert marker.subject.role == role


def test_a_tumor_that_is_not_at_the_margin_is_still_there():
    found = findings_of("Adenocarcinoma, not identified at the radial margin.", ["diagnosis", "margin"])
    assert [(finding.kind, finding.assertion) for finding in found] == [("diagnosis", P), ("margin", A)]


def test_only_a_growth_invades():
    def invaded(text):
        return [finding.site for finding in findings_of(text) if finding.anchor == "InvasionStudy"]

    assert invaded("Adenocarcinoma extends into the submucosa.") == ["submucosa"]
    assert invaded("Inflammation extends into the submucosa.") == []


@pytest.mark.parametrize(
    ("text", "sizes"),
    [("Neuroendocrine tumor, grade 1, 5 mm.", [5]), ("TUMOR WITHIN O.3 CM OF MARGIN", [3]), ("Colon at 30 cm:", [])],
)
def test_numbers_that_are_no_part_of_a_size(text, sizes):
    assert [finding.value for finding in findings_of(text, ["size"])] == sizes


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("The lymph node architecture is preserved.", []),
        ("Lymph node: Follicular lymphoma. The neoplastic cells are positive for CD20.", []),
        ("I found one mitosis.", []),
        ("Nine pelvic lymph nodes are examined and none is involved.", ["0/9"]),
        ("Number of lymph nodes examined: 14\nNumber of lymph nodes with tumor: 2", ["2/14"]),
        ("Deeper levels were cut on blocks T2 and M1.", []),
        ("Staged cT3 cN0.", ["T3", "N0"]),
        ("Staged as pT3a N2. Serum T4 was normal.", ["T3a", "N2"]),
        ("Tumor (T): T3\nNodes (N): N2a", ["T3", "N2a"]),
    ],
)
def test_node_counts_and_stages(text, values):
    assert [finding.value for finding in findings_of(text, ["nodes", "stage"])] == values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Adenocarcinoma (intestinal type) of the stomach.", "intestinal"),
        ("Karyotype: 46,XY,t(9;22)(q34;q11.2)[20]", "9;22"),
    ],
)
def test_concepts_among_brackets(text, expected):
    assert any(expected in finding.concept for finding in findings_of(text))
