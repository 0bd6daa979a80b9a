"""A phrase gets the concept that it names: as specific as its words, and no more."""

import random

import pytest

from kg.knowledge.spelling import word_keys
from kg.pipeline import default_pipeline


def concepts(text, kinds=("diagnosis", "feature", "marker")):
    return [finding.concept for finding in default_pipeline().extract(text).findings if finding.kind in kinds]


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        # Words in any order
        ("Carcinoma, squamous cell, keratinizing", "keratinizing squamous cell carcinoma"),
        ("Renal cell carcinoma, papillary type II", "type 2 papillary renal cell carcinoma"),
        ("Papillary carcinoma, follicular variant", "follicular variant of papillary thyroid carcinoma"),
        ("Lymphoma, diffuse large B-cell type", "diffuse large B-cell lymphoma"),
        ("Thymoma, WHO type B2", "type B2 thymoma"),
        ("Classic Hodgkin lymphoma, nodular sclerosis type", "nodular sclerosis classical Hodgkin lymphoma"),
        ("Hodgkin lymphoma, mixed cellularity", "mixed cellularity classical Hodgkin lymphoma"),
        ("Castleman disease, hyaline vascular type", "hyaline vascular Castleman disease"),
        ("Melanoma, lentigo maligna type", "lentigo maligna melanoma"),
        # Type and organ
        ("Adenocarcinoma of the endometrium, endometrioid type", "endometrial endometrioid adenocarcinoma"),
        ("Squamous cell carcinoma of the lung, keratinizing", "lung keratinizing squamous cell carcinoma"),
        ("Carcinoma of the uterine cervix", "cervical carcinoma"),
        ("Adenocarcinoma of the hepatic flexure", "colon adenocarcinoma"),
        ("Carcinoma of the hepatic flexure", "colon carcinoma"),
        ("Serous carcinoma of the uterus", "endometrial serous carcinoma"),
        # No more than the text says
        ("Moderately differentiated adenocarcinoma", "adenocarcinoma"),
        ("Poorly differentiated carcinoma", "carcinoma"),
        ("Clear-cut carcinoma", "carcinoma"),
        ("A large solid carcinoma", "carcinoma"),
        ("Small invasive carcinoma", "carcinoma"),
        ("Oligodendroglial neoplasm", "oligodendroglial tumor"),
        # Negated modifiers
        ("Squamous cell carcinoma, non-keratinizing", "nonkeratinizing squamous cell carcinoma"),
        ("Non-papillary urothelial carcinoma", "urothelial carcinoma"),
        ("Renal cell carcinoma, non-clear cell type", "renal cell carcinoma"),
        ("Ductal carcinoma in situ, non-comedo type", "ductal carcinoma in situ"),
        ("Carcinoma, non-cribriform type", "carcinoma"),
        ("Carcinoma, non-small cell type", "non-small cell carcinoma"),
        # Mixtures
        ("Invasive ductal and lobular carcinoma", "mixed ductal and lobular carcinoma"),
        ("Invasive carcinoma, mixed ductal and lobular type", "mixed ductal and lobular carcinoma"),
        ("Malignant mesothelioma, mixed epithelioid and sarcomatoid type", "biphasic mesothelioma"),
        ("Melanoma, epithelioid and spindle cell type", "mixed epithelioid and spindle cell melanoma"),
        ("Partially mucinous adenocarcinoma", "adenocarcinoma"),
        ("Adenocarcinoma, partly mucinous", "adenocarcinoma"),
        ("Adenocarcinoma with squamous differentiation", "adenocarcinoma with squamous differentiation"),
        # In situ
        ("Carcinoma, non-invasive", "carcinoma in situ"),
        ("Lobular carcinoma, in situ", "lobular carcinoma in situ"),
        ("Melanoma in situ, lentigo maligna type", "lentigo maligna"),
        ("Melanoma, in situ", "melanoma in situ"),
        ("Urothelial carcinoma, non-invasive", "noninvasive urothelial carcinoma"),
        (
            "Papillary urothelial carcinoma, noninvasive, low grade",
            "noninvasive low-grade papillary urothelial carcinoma",
        ),
        ("Endometrioid adenocarcinoma, noninvasive", "endometrioid adenocarcinoma"),
        ("Papillary thyroid microcarcinoma, noninvasive", "papillary thyroid microcarcinoma"),
        # Abbreviations
        ("Consistent with T-ALL", "T-lymphoblastic leukemia"),
        ("Consistent with AT/RT", "atypical teratoid/rhabdoid tumor"),
    ],
)
def test_diagnosis(text, concept):
    assert concepts(f"{text}.", ["diagnosis"]) == [concept]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("In situ and invasive ductal carcinoma.", ["ductal carcinoma in situ", "invasive ductal carcinoma"]),
        ("The carcinoma invades the myometrium.", ["carcinoma", "myometrial invasion"]),
        ("The carcinoma invades the renal sinus.", ["carcinoma", "renal sinus invasion"]),
        ("The carcinoma invades the perirenal adipose tissue.", ["carcinoma", "perinephric fat invasion"]),
        ("The carcinoma invades the uterine serosa.", ["carcinoma", "serosal invasion"]),
        ("No distant metastasis is seen.", ["distant metastasis"]),
        ("MET amplification and a POLE mutation are detected.", ["MET", "POLE"]),
        ("FH is lost. Galectin and Ber-H2 are positive.", ["fumarate hydratase", "galectin-3", "CD30"]),
        ("1p/19q: intact.", ["1p/19q"]),
    ],
)
def test_features_and_markers(text, found):
    assert sorted(concepts(text)) == sorted(found)


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("A. Fat. B. ALL MARGINS ARE NEGATIVE.", "B-lymphoblastic leukemia"),
        ("The glands are lined by tall cells.", "T-lymphoblastic leukemia"),
        ("The upper pole is positive.", "POLE"),
        ("The criteria are met and positive.", "MET"),
        ("Stains were done to aid the diagnosis.", "AIDS"),
        ("Submitted as FSG.", "focal segmental glomerulosclerosis"),
        ("2 fragments, ESS.", "endometrial stromal sarcoma"),
        ("There is non-dysplastic squamous epithelium.", "squamous dysplasia"),
        ("Non-cirrhotic liver.", "cirrhosis"),
        ("Left renal tumor.", "renal cortical neoplasm"),
        ("A tan granular tumor is present.", "granular cell tumor"),
        ("Margin, en face: negative.", "face"),
    ],
)
def test_near_misses(text, wrong):
    assert wrong in default_pipeline().vocabulary.concepts
    assert wrong not in [finding.concept for finding in default_pipeline().extract(text).findings]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Back-to-back follicles with attenuated mantle zones.", ["back-to-back follicles", "mantle zone attenuation"]),
        ("Panmyelosis and dilated sinuses.", ["panmyelosis", "sinus dilatation"]),
        ("No crescents or tubuloreticular inclusions.", ["glomerular crescent", "tubuloreticular inclusion"]),
        ("Positive for IgA (3+) and C3 (2+).", ["IgA", "complement C3"]),
        ("FISH shows deletion of 13q14 and 1q21 gain.", ["deletion 13q", "gain 1q"]),
        ("The epidermis is hyperkeratotic.", ["hyperkeratosis"]),
        ("Chorangioma.", ["chorangioma"]),
        ("Parapsoriasis.", ["parapsoriasis"]),
        ("Marrow involvement is present.", ["bone marrow invasion"]),
        ("The tumor involves the main bronchus.", ["bronchial invasion"]),
        ("Infiltration of the perirectal fatty tissue.", ["perirectal fat invasion"]),
        ("Infiltration of the peri-prostatic adipose tissue.", ["extraprostatic extension"]),
        ("Venous/Lymphatic (Large/Small Vessel) Invasion: Absent", ["lymphovascular invasion"]),
        ("Extracapsular extension of nodal tumor: Present", ["extranodal extension"]),
        ("Prostate with extracapsular extension.", ["extracapsular extension"]),
        ("Renal cell carcinoma (7.5 cm), clear cell type.", ["clear cell renal cell carcinoma"]),
        ("Ductal carcinoma in situ (DCIS), solid type.", ["solid ductal carcinoma in situ"]),
        ("Tissue is taken for the Cancer Genome Atlas.", []),
        ("A lymphoma-like infiltrate.", ["infiltrate"]),
        ("Carcinoma involving ovarian parenchyma.", ["carcinoma", "ovarian involvement"]),
        ("A crescent of skin.", []),
        ("Cold ischemia time: 30 minutes.", []),
    ],
)
def test_descriptions(text, expected):
    assert concepts(text) == expected


def test_a_spelling_goes_on_past_a_decimal_point():
    text = "FISH shows t(9;22)(q34;q11.2)."
    [finding] = default_pipeline().extract(text).findings
    assert text[finding.start : finding.end] == "t(9;22)(q34;q11.2)"


def test_words_of_grade_and_extent_change_no_concept():
    knowledge = default_pipeline().knowledge
    tumors = [concept.label for concept in knowledge.vocabulary.concepts.values() if concept.behavior == "malignant"]
    words = ["focal", "residual", "moderately", "differentiated", "extensive", "recurrent", "left", "type"]
    rng = random.Random(1)
    for label in rng.sample(tumors, 300):
        assert knowledge.narrower.narrow(label, tuple(word_keys(label)), frozenset(rng.sample(words, 3))) == label


def test_an_organ_only_narrows():
    knowledge = default_pipeline().knowledge
    vocabulary = knowledge.vocabulary
    tumors = [concept.label for concept in vocabulary.concepts.values() if concept.behavior and not concept.site]
    organs = sorted({concept.site for concept in vocabulary.concepts.values() if concept.site})
    rng = random.Random(2)
    for label in rng.sample(tumors, 200):
        for organ in rng.sample(organs, 10):
            found = vocabulary.concepts[knowledge.narrower.at_site(label, organ)]
            assert label in found.ancestors
            assert found.behavior == vocabulary.concepts[label].behavior
