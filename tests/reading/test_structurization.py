"""The kinds of example that Giannaris et al. (2020) work through: compound triples, split into n-ary facts."""

from marked import findings_of

from kg import extract

HODGKIN = (
    "The node's architecture is effaced by a mixed population, composed of small round lymphocytes and many larger "
    "neoplastic cells. Plasma cells, eosinophils, and neutrophils are also seen. The large neoplastic cells display "
    "bi- and multi-nucleation with big nuclei, pale chromatin, prominent cherry red nucleoli, and ample cytoplasm, "
    "in keeping with Reed-Sternberg cells. Thin collagen bands are frequent, but no levels show the bands joining to "
    "form discrete nodules. There is capsular fibrosis. The neoplastic cells exhibit membranous and Golgi positivity "
    "with CD30 and CD15 and faint positivity with PAX5. They also display focal positivity for CD45, CD4, and variable "
    "CD8. The neoplastic cells appear negative for CD57 however CD57 positivity highlights many small T-cells, some of "
    "which form rosettes. The neoplastic cells are also negative for ALK1, EMA, and CD7."
)


def facts(text, kinds):
    return {(f.concept, f.assertion, f.subject and f.subject.concept) for f in findings_of(text, kinds)}


def test_a_compound_object_is_one_open_triple():
    (triple,) = extract("Lesional cells are positive for CD30 and CD15.")["triples"]
    assert [triple[part]["text"] for part in ("subject", "relation", "object")] == [
        "Lesional cells",
        "are positive for",
        "CD30 and CD15",
    ]


def test_a_verbless_fragment_is_a_triple_without_a_subject():
    (triple,) = extract("No necrosis.")["triples"]
    assert (triple["subject"], triple["relation"]["text"], triple["object"]["text"]) == (None, "No", "necrosis")


def test_a_description_of_cells_is_split_into_their_features():
    text = (
        "The lesional cells possess one large folded multilobulated nucleus with an inconspicuous nucleolus and "
        "scant cytoplasm, in keeping with a popcorn or lymphocyte-predominant cell variant."
    )
    found = {f.concept: (f.qualifiers, f.subject.concept) for f in findings_of(text, ["feature"]) if f.subject}
    assert found == {
        "nucleus": (("large", "folded", "multilobated"), "neoplastic cell"),
        "nucleolus": (("inconspicuous",), "neoplastic cell"),
        "cytoplasm": (("scant",), "neoplastic cell"),
        "LP cell": ((), "neoplastic cell"),
    }


def test_both_relations_take_the_stain_anchor_whichever_side_the_markers_are_on():
    text = "The tumor cells are negative for CD45, BCL-6, and ALK. MUM-1 and CD79a also highlight plasma cells."
    assert {finding.anchor for finding in findings_of(text, ["marker"])} == {"IHCStudy"}
    assert facts(text, ["marker"]) == {
        *((marker, "absent", "neoplastic cell") for marker in ("CD45", "BCL6", "ALK")),
        *((marker, "present", "plasma cell") for marker in ("MUM1", "CD79a")),
    }


def test_a_whole_description_gives_its_markers_with_their_cells():
    assert facts(HODGKIN, ["marker"]) == {
        *((marker, "present", "neoplastic cell") for marker in ("CD30", "CD15", "PAX5", "CD45", "CD4", "CD8")),
        *((marker, "absent", "neoplastic cell") for marker in ("CD57", "ALK", "EMA", "CD7")),
        ("CD57", "present", "T cell"),
    }


def test_a_whole_description_gives_its_features():
    found = facts(HODGKIN, ["feature", "diagnosis", "cell"])
    of_cells = ("binucleation", "multinucleation", "nucleus", "chromatin", "nucleolus", "cytoplasm")
    assert found >= {(feature, "present", "neoplastic cell") for feature in of_cells}
    assert found >= {("rosette", "present", "T cell"), ("capsular fibrosis", "present", None)}
    present = {concept for concept, assertion, _ in found if assertion == "present"}
    assert present >= {"effacement", "plasma cell", "eosinophil", "neutrophil", "Reed-Sternberg cell", "fibrous band"}
    assert "nodule" not in present
