"""The walk, on parses that are written out. These need neither Stanza nor a model."""

import random

import pytest
from parses import PARSES, parsed

from kg.pipeline import default_pipeline
from kg.text.passage import PADDING
from kg.triples import grammar
from kg.triples.stanza_model import Arc
from kg.triples.tree import Tree
from kg.triples.walk import walk
from kg.triples.words import words_of


def quoted(passage, clauses):
    return ["|".join(passage.text[s.start : s.end] if s else "" for s in c.triple(passage)) for c in clauses]


@pytest.mark.parametrize(
    ("sentence", "triples"),
    [
        ("The tumor cells express CD30 and CD15.", ["The tumor cells|express|CD30 and CD15"]),
        ("The cells are negative for CD20.", ["The cells|are negative for|CD20"]),
        ("There is no necrosis or atypia.", ["There|is|no necrosis or atypia"]),
        ("Despite the gastritis, lymphoma is unlikely.", ["||the gastritis", "lymphoma|is unlikely|"]),
        ("Necrosis is not identified.", ["Necrosis|is not identified|"]),
        ("Lymphoma cannot be ruled out.", ["Lymphoma|cannot be ruled out|"]),
        ("The carcinoma doesn't invade the capsule.", ["The carcinoma|doesn't invade|the capsule"]),
        ("The cells are not, in fact, positive for CD10.", ["The cells|are not, in fact, positive for|CD10"]),
        ("Not seen are necrosis and atypia.", ["|Not seen are|necrosis and atypia"]),
        ("The lymphoma hugs the capsule.", ["The lymphoma|hugs|the capsule"]),
        ("The glands are engulfed by fibrosis.", ["The glands|are engulfed by|fibrosis"]),
        ("The cells express CD3 and lack CD20.", ["The cells|express|CD3", "The cells|lack|CD20"]),
        ("The stroma shows fibrosis and necrosis is absent.", ["The stroma|shows|fibrosis", "necrosis|is absent|"]),
        (
            "The blasts express CD34 but are negative for CD3.",
            ["The blasts|express|CD34", "The blasts|are negative for|CD3"],
        ),
        (
            "The node contains histiocytes, which are negative for CD1a.",
            ["The node|contains|histiocytes", "histiocytes|are negative for|CD1a"],
        ),
        ("Blasts that express CD34 are negative for CD3.", ["Blasts|express|CD34", "Blasts|are negative for|CD3"]),
        (
            "Sections show carcinoma invading the capsule.",
            ["Sections|show|carcinoma", "carcinoma|invading|the capsule"],
        ),
        (
            "The mass, a schwannoma, lacks necrosis.",
            ["The mass, a schwannoma|lacks|necrosis", "The mass||a schwannoma"],
        ),
    ],
)
def test_triples(sentence, triples):
    passage, stretch, _, items, arcs = parsed(sentence)
    assert quoted(passage, walk(passage, *stretch, Tree(items, arcs))) == triples


def test_the_tree_decides_what_a_verb_is_said_of():
    passage, stretch, _, items, arcs = parsed("Sections show carcinoma invading the capsule.")
    arcs[3] = Arc(2, "advcl", "VERB")
    assert quoted(passage, walk(passage, *stretch, Tree(items, arcs)))[1] == "Sections|invading|the capsule"


def test_a_term_is_one_word_and_keeps_its_sign():
    passage = default_pipeline().match("CD20+ DIFFUSE LARGE B-CELL LYMPHOMA cannot be ruled out")
    words, items = words_of(passage, PADDING, len(passage.tags) - PADDING)
    assert [word.form for word in words] == ["CD20+", "lymphoma", "can", "not", "be", "ruled", "out", "."]
    assert passage.quote(items[1], items[1] + 1) == "DIFFUSE LARGE B-CELL LYMPHOMA"
    assert [word.known[0].upos for word in words[:2]] == ["NOUN", "NOUN"]


def test_no_tree_however_wrong_drops_a_term_or_leaves_the_sentence():
    chance = random.Random(8)
    roles = ["nsubj", "obj", "conj", "acl:relcl", "advcl", "xcomp", "cop", "aux", "expl", "appos", "amod", "case"]
    texts = [*PARSES, *(f"{a[:-1]}{join} {b}" for a, b in zip(PARSES, list(PARSES)[1:], strict=False) for join in ",;")]
    for text in texts * 8:
        passage = default_pipeline().match(text)
        first, stop = PADDING, len(passage.tags) - PADDING
        words, items = words_of(passage, first, stop)
        order = chance.sample(range(1, len(words) + 1), len(words))
        heads = {word: chance.choice(order[:n]) if n else 0 for n, word in enumerate(order)}
        arcs = [Arc(heads[word], chance.choice(roles), chance.choice(["VERB", "NOUN"])) for word in sorted(order)]
        clauses = walk(passage, first, stop, Tree(items, arcs))
        assert all(first <= c[n] <= c[n + 1] <= stop for c in clauses for n in (0, 2, 4)), text
        assert terms(passage, clauses) >= terms(passage, grammar.parse(passage, first, stop)), text


def terms(passage, clauses):
    held = {at for c in clauses for n in (0, 2, 4) for at in range(c[n], c[n + 1])}
    return {at for at in held if passage.entries[at].value in default_pipeline().vocabulary.concepts}
