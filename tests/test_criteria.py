"""The criteria language by itself: what is read as what, and what is refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Store

from kg.cohorts.criteria import CriteriaError, Per, as_text, in_words
from kg.cohorts.fields import FIELD_FORMS
from kg.cohorts.parser import parse
from kg.cohorts.sparql import as_sparql
from kg.cohorts.suggestions import complete
from kg.pipeline import default_pipeline


def read(text):
    return parse(text, default_pipeline().vocabulary)


@pytest.mark.parametrize(
    ("typed", "same"),
    [
        ("LYMPHOMA AND cd30+", "lymphoma and CD30+"),
        ("“invasive ductal carcinoma”", "IDC"),
        ('"no necrosis"', 'no "necrosis"'),
        ("CD20−", "CD20 negative"),
        ("CD20-negative", "negative for CD20"),
        ("CD 30 +", "CD30-positive"),
        ("estrogen receptor positive", "ER+"),
        ("LVI-", "no lymphovascular invasion"),
        ("c-myc translocation", "MYC rearranged"),
        ("no MYC rearrangement", "MYC not rearranged"),
        ("MYC rearrangement negative", "MYC not rearranged"),
        ("BRAF wild type", "BRAF not mutated"),
        ("HER2 2+", "HER2 ihc 2+"),
        ("ki67≥20", "Ki-67 >= 20%"),
        ("pT3", "pt = T3"),
        ("pt=pt3", "pt = 3"),
        ("ypT2", "pt = ypT2"),
        ("pN0", "pn = N0"),
        ("Fuhrman grade 3", "grade = Fuhrman G3"),
        ("WHO grade >= II", "grade >= who 2"),
        ("grade 3", "grade = G3"),
        ("Gleason 3 + 4", "gleason = 3+4"),
        ("size > 2 cm", "tumor_size_mm > 20"),
        ("positive margins", "margin = positive"),
        ("triple-negative", "ER- and PR- and HER2-"),
        ("metastatic adenocarcinoma", "adenocarcinoma and origin = metastatic"),
        ("CD30+ CD15+, CD20-", "CD30+ and CD15+ and CD20-"),
        ("ER+/PR+/HER2- breast cancer", "ER+ and PR+ and HER2- and breast cancer"),
        ("triple negative left breast carcinoma", "ER- and PR- and HER2- and laterality = left and breast carcinoma"),
        ("poorly differentiated sarcoma of the head and neck", "grade = G3 and sarcoma and site = head and neck"),
        ("lymphoma with fibrosis without necrosis", "lymphoma and fibrosis and no necrosis"),
        ('"CD30+ lymphoma" or melanoma', "(CD30+ and lymphoma) or melanoma"),
        ("ypT3N1bM0", "pt = ypT3 and pn = ypN1b and pm = ypM0"),
        ("pT1a pN0", "pt = T1a and pn = N0"),
        ("node positive", "nodes_positive > 0"),
        ("lymph node-negative", "nodes_positive = 0"),
        ("HER2 = 3+", "HER2 ihc >= 3+"),
        ("HER2 FISH negative", "HER2 not amplified"),
        ("loss of MLH1", "MLH1 lost"),
        ("MSH2 retained", "MSH2+"),
        ("Gleason 4+3=7", "gleason = 4+3"),
        ("grade group >= 4", "grade_group > 3"),
        ("BRAF V600E", "BRAF V600E+"),
        ("tumor size > 2 cm", "size > 20 mm"),
        ("CD30+ but not CD20+", "CD30+ and (not(CD20+))"),
        ("necrosis or CD30+ and CD15+", "necrosis or (CD30+ and CD15+)"),
        ("not necrosis and lymphoma", "(not necrosis) and lymphoma"),
    ],
)
def test_wordings_that_mean_the_same(typed, same):
    assert as_sparql(read(typed), Per.TUMOR) == as_sparql(read(same), Per.TUMOR)
    assert in_words(read(as_text(read(typed)))) == in_words(read(typed))


def test_every_spelling_of_the_vocabulary_works_bare_and_among_operators():
    for concept in default_pipeline().vocabulary.concepts.values():
        for spelling in (concept.label, *concept.synonyms) if concept.kind != "method" else ():
            sign = "-" if concept.kind == "marker" else ""
            first = read(f"({spelling}{sign} and necrosis)").parts[0]
            assert first.values == (concept.label,), spelling


@pytest.mark.parametrize("example", [example for _, example in FIELD_FORMS.values()])
def test_each_field_takes_its_example(example):
    assert read(example).text == example


def test_criteria_are_read_back_with_their_grouping():
    assert in_words(read("lymphoma and (CD30+ or no necrosis) and not CD20+")) == (
        "lymphoma is present and (CD30 is positive or necrosis is stated as absent) "
        "and it is not stated that CD20 is positive"
    )


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "give some criteria"),
        ("lymphomma", "did you mean lymphoma"),
        ("CD30", "say which result"),
        ("CD30 CD15+", "no term"),
        ("carcinoma, lymphoma", "no term"),
        ("no necrosis, hemorrhage", "no term"),
        ("history of sarcoma of the tongue", "no term"),
        ("carcinoma with metastasis of the tongue", "no term"),
        ("ER+ or PR+ breast cancer", "put brackets"),
        ("not CD20+ lymphoma", "put brackets"),
        ("metastatic adenocarcinoma of the liver", "where the metastasis came from"),
        ("liver negative", "is a site"),
        ("HER2 ihc > 3+", "no score"),
        ("CD30+ and", "missing after"),
        ("or CD30+", "must come first"),
        ("CD30+ not CD20+", "put AND or OR before"),
        ("(CD30+", "not closed"),
        ("CD30+)", "not opened"),
        ('"lymphoma', "not closed"),
        ("!necrosis", "no term"),
        ("-necrosis", "no term"),
        ("CD20+/-", "no term"),
        ("no CD20-", "no term"),
        ("necrosis mutated", "only a marker"),
        ("margin = close", "positive or negative"),
        ("margin > positive", "only be compared"),
        ("margins_ = positive", "no field"),
        ("pt = N1", "a category such as"),
        ("pt > T4", "no pt is over"),
        ("site = C50.9", "three characters"),
        ("site = C99", "no site has"),
        ("size > 2", "its unit"),
        ("date > 2020-02-30", "a day, a month or a year"),
        ("Ki-67 > 200%", "0 to 100"),
        ("tumor_size_mm > nan", "a number"),
        ("(" * 30 + "necrosis" + ")" * 30, "nested"),
        ("necrosis or " * 400, "at most"),
        ("lymphoma\0", "can't be printed"),
        ('site = C50" } ; DROP ALL #"', "no term"),
        ("lymphoma . } UNION { ?s ?p ?id", "no term"),
        ("date > 2020) || true || (1", "a day|not opened"),
    ],
)
def test_what_cannot_be_read_is_an_error_that_says_why(typed, message):
    with pytest.raises(CriteriaError, match=message):
        read(typed)


def test_an_unknown_term_suggests_whole_criteria():
    with pytest.raises(CriteriaError) as raised:
        read("CD30+ and no necrossis")
    assert raised.value.suggestions[0] == "CD30+ and no necrosis"


PIECES = "lymphoma|CD30|+|-| and | or |not |no |(|)|\"| = | > |pt|T2|date|site|2020|%| |}|{|#|\\|\n|?x|<a>|SERVICE|'"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=6).map("".join), st.sampled_from(list(Per)))
def test_any_text_is_refused_or_gives_a_plain_query(typed, per):
    try:
        sparql = as_sparql(read(typed), per)
    except CriteriaError:
        return
    assert [variable.value for variable in Store().query(sparql).variables] == ["id"]
    assert not {"#", "\\", "'", "SERVICE", "?x"} & set(sparql.partition("SELECT")[2].split())


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("lymphoma and cd3", "lymphoma and CD3+"),
        ("hodgkin", "Hodgkin lymphoma"),
        ("no necro", "no necrosis"),
        ('("DCI', '("ductal carcinoma in situ"'),
        ("CD30+ and marg", "CD30+ and margin = positive"),
        ("site = live", "site = liver"),
        ("ER+/HER2- breast carc", "ER+/HER2- breast carcinoma"),
        ("lymphoma with fibros", "lymphoma with fibrosis"),
    ],
)
def test_completion(typed, offered):
    assert offered in [each.criteria for each in complete(typed, default_pipeline().vocabulary)]
