import pytest
from marked import assertions, marked

P, A, Q, H = "present", "absent", "possible", "history"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("No [necrosis], [granulomas] or [calcification].", [A, A, A]),
        ("There is [fibrosis] but no [necrosis].", [P, A]),
        ("No [necrosis] is seen in the [adenoma].", [A, P]),
        ("[Necrosis] and [mitoses] are not identified.", [A, A]),
        ("[Fat necrosis], [carcinoma] not identified.", [P, A]),
        ("There are no areas of [necrosis] or [microvascular proliferation] noted.", [A, A]),
        ("[Mitoses] are rare here and [microvascular proliferation] and [necrosis] are not present.", [P, A, A]),
        ("Ductal [hyperplasia] without atypia, [apocrine metaplasia] and [cysts].", [P, P, P]),
        ("[Adenoma] without [dysplasia], [necrosis] or [ulceration].", [P, A, A, A]),
        ("[Hyperplasia] with and without [atypia].", [P, P]),
        ("Whorled tissue without evident [hemorrhage] or [necrosis].", [A, A]),
        ("[Hemorrhage] is evident.", [P]),
        ("The cells are not, however, positive for [CD10].", [A]),
        ("[Necrosis] is not, on deeper levels, identified.", [A]),
        ("I favor that these represent [endometriosis] and [serous carcinoma] or that the stroma is reactive.", [Q, Q]),
        ("Not seen are [necrosis] and [atypia].", [A, A]),
        ("[Fibrosis] is seen. Conspicuously absent is [necrosis].", [P, A]),
        ("No clear evidence of [vascular invasion] can be identified.", [A]),
        ("Well-formed [perinuclear halos] are not seen.", [A]),
        ("Four nodes without tumor with [follicular hyperplasia].", [P]),
        ("The lesion is not without [cytologic atypia].", [P]),
        ("The liver shows not just [cholestasis] but also [ductopenia].", [P, P]),
        ("[Parakeratosis] is absent, as is [spongiosis].", [A, A]),
        ("[Squamous morules] are present, but [desmoplasia] is not.", [P, A]),
        ("[Perineural invasion] and [vascular invasion] are present and absent, respectively.", [P, A]),
        ("No [lymphatic], [venous] or [perineural invasion].", [A, A, A]),
        ("The tumor does not [involve the renal vein] or [extend beyond the capsule].", [A, A]),
        ("Tumor [invades the muscularis propria] without [involving the serosa].", [P, A]),
        ("There is no evidence that the tumor [invades the pleura].", [A]),
        ("There is no keratin staining to suggest [metastatic carcinoma].", [A]),
        ("The findings would not be typical for [hairy cell leukemia].", [A]),
        ("An occasional [mitosis], which was not noted on the first level.", [P]),
        ("Tumor is seen in [lymphatic spaces].", [P]),
        ("No tumor is seen in [lymphatic spaces].", [A]),
        ("The endometrium is [atrophic].", [P]),
        ("The nodule is not [encapsulated].", [A]),
        ("The atypia is insufficient to diagnose [serous carcinoma].", [A]),
        ("No extension through the [sclera], [optic nerve] or [cornea].", [A, A, A]),
        ("Because of the [necrosis], stains for organisms were performed.", [P]),
    ],
)
def test_negation(sentence, expected):
    assert assertions(sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("[Atypical cells], suspicious for [carcinoma].", [P, Q]),
        ("[Lymphoma] can't be ruled out.", [Q]),
        ("[Lymphoma] is ruled out.", [A]),
        ("Rule out [lymphoma].", [Q]),
        ("The stains rule out [lymphoma].", [A]),
        ("The differential diagnosis includes [melanoma] and [sarcoma].", [Q, Q]),
        ("[Dysplasia] versus [reactive atypia].", [Q, Q]),
        ("The findings are consistent with [schwannoma].", [P]),
        ("This may represent a [schwannoma].", [Q]),
        ("It is possible that the tumor [invades the capsule].", [Q]),
        ("The origin of this [serous carcinoma] is unclear.", [P]),
        ("An [adrenal cortical neoplasm] of indeterminate malignant potential.", [P]),
        ("No features suspicious for [malignancy].", [A]),
    ],
)
def test_hedging(sentence, expected):
    assert assertions(sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("History of [melanoma]. The skin shows [basal cell carcinoma].", [H, P]),
        ("Clinical history: [cirrhosis].\nDiagnosis: [Hepatocellular carcinoma].", [H, P]),
        ("Clinical history: [lupus].\nThere is transmural [inflammation].\nDiagnosis: [Vasculitis].", [H, P, P]),
        ("The prior biopsy showed [adenocarcinoma].", [H]),
        ("[Adenocarcinoma] next to the prior biopsy site.", [P]),
        ("A previous [scar] with [hemosiderin].", [P, P]),
        ("See the prior core biopsy. The tumor was [ER] positive.", [H]),
        ("See the prior core biopsy. The tumor is [ER] positive.", [P]),
    ],
)
def test_history(sentence, expected):
    assert assertions(sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("Her mother had [melanoma].", "relative"),
        ("The earlier biopsy was [ER] negative.", "earlier negative"),
        ("No history of [melanoma].", "earlier negative"),
        ("[EBER] is pending.", "pending"),
        ("History of [melanoma].", None),
    ],
)
def test_what_does_not_stand_says_why(sentence, status):
    assert [finding.status for finding in marked(sentence)] == [status]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("[Lymphovascular invasion]: Extensive", [P]),
        ("[Lymphovascular invasion]:\nNot identified", [A]),
        ("[Lymphovascular invasion]; not identified", [A]),
        ("[Lymphovascular invasion]\n(excluding the renal vein)\nNot identified", [A]),
        ("[Lymphovascular invasion] (present/absent): absent", [A]),
        ("[Lymphovascular invasion]: Not known", [None]),
        ("[Lymphovascular invasion]: Xqzt", [None]),
        ("[Lymphovascular invasion]:\n[Perineural invasion]: Yes", [None, P]),
        ("[Necrosis].....No\n[Ulceration].....Yes", [A, P]),
        ("[Necrosis]? Yes.\n[Venous invasion]? No.", [P, A]),
        ("[NECROSIS] No [ULCERATION] Yes", [A, P]),
        ("[Venous invasion]: Absent, [Perineural invasion]: Present", [A, P]),
        ("Histologic grade ([serous carcinoma] only): high", [None]),
        ("See the [testis cancer] protocol.", [None]),
        ("pT3: Tumor [invades the adrenal gland] or perinephric fat", [None]),
        ("[Anaplastic astrocytoma] grade III", [P]),
        ("Mitotic index: 0 [mitoses]/10 HPF", [A]),
        ("(x) [Necrosis]\n( ) [Ulceration]\n___ [Perineural invasion]", [P, None, None]),
    ],
)
def test_keys_and_forms(sentence, expected):
    assert assertions(sentence) == expected


def test_a_finding_records_its_cue_and_relation():
    text = "Necrosis is not identified."
    (finding,) = marked("[Necrosis] is not identified.")
    assert (text[slice(*finding.cue)], finding.relation, finding.anchor) == (
        "is not identified",
        "isPresent",
        "MorphologicStudy",
    )


def test_a_phrase_that_the_vocabulary_lacks_is_kept_without_a_concept():
    (finding,) = marked("There is no [zorbulitis].")
    assert (finding.kind, finding.assertion, finding.concept) == ("diagnosis", "absent", None)
