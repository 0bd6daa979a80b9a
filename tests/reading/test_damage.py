import re

import pytest
from marked import assertions, findings_of

FLATTENED = "The slides were. reviewed and the findings are. given below. "


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("Adenocarcinorna.", "adenocarcinoma"),
        ("Nodular hyperplasla.", "nodular hyperplasia"),
        ("Mitotic fig ures are seen.", "mitosis"),
        ("Lympho-\nvascular invasion is seen.", "lymphovascular invasion"),
        ("Microvascular\nPage 2 of 3\nproliferation is seen.", "microvascular proliferation"),
        ("Hashimoto' s thyroiditis.", "Hashimoto thyroiditis"),
        ("Haemangiomata.", "hemangioma"),
        ("The cells are positive for MIB-l.", "Ki-67"),
        ("The cells are positive for CD 20.", "CD20"),
        (FLATTENED + "INVASIVE SQUAMOUS CELL. CARCINOMA.", "squamous cell carcinoma"),
    ],
)
def test_a_damaged_term_is_found(text, concept):
    assert concept in [finding.concept for finding in findings_of(text)]


@pytest.mark.parametrize(
    "text",
    [
        "A relative was told.",
        "The test is normal.",
        "B. ALL SLIDES WERE SEEN.",
        "The tissue is tan and firm.",
        "Fecal matter.",
    ],
)
def test_everyday_words_are_no_terms(text):
    assert [finding.concept for finding in findings_of(text) if finding.concept] == []


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("[Necrosis] is notidentified.", ["absent"]),
        (FLATTENED + "NEGATIVE FOR. [CARCINOMA].", ["absent"]),
        (FLATTENED + "NO TUMOR. [NECROSIS] IS PRESENT.", ["present"]),
        (FLATTENED + "It forms a subpleural mass. [visceral pleural invasion] is absent.", ["absent"]),
        ("No [atypia]\nInvasive [carcinoma] in part B", ["absent", "present"]),
        ("Negative for intra-\nepithelial lesion or [malig-\nnancy].", ["absent"]),
        ("They do not have [keratinization]. No\nsarcomatoid change.", ["absent"]),
        ("no [necrosis]. [mitoses] are present.", ["absent", "present"]),
    ],
)
def test_scope_holds_through_damage(sentence, expected):
    assert assertions(sentence) == expected


def test_terminal_colors_hide_no_negation():
    assert [finding.assertion for finding in findings_of("\x1b[31mNo\x1b[0m necrosis.")] == ["absent"]


@pytest.mark.parametrize(
    "text",
    ["The cells are negative for CD20.", "Necrosis is absent.", "Without necrosis.", "Negative for dysplasia."],
)
def test_a_hyphen_at_the_end_of_a_line_changes_no_finding(text):
    def meaning(text):
        return [(finding.concept, finding.assertion) for finding in findings_of(text)]

    for word in re.finditer(r"[A-Za-z]{6,}", text):
        for cut in range(word.start() + 2, word.end() - 1):
            assert meaning(f"{text[:cut]}-\n{text[cut:]}") == meaning(text), text[:cut]
