"""All that the reader knows, loaded once."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from kg.knowledge.changes import Change
from kg.knowledge.lexicon import Lexicon
from kg.knowledge.models import Chooser, Decider, LinearModel, Ranker, word_features
from kg.knowledge.narrowing import Narrower
from kg.knowledge.ontology import load_ontology
from kg.knowledge.overlay import Problem, overlaid
from kg.knowledge.vocabulary import read_terms
from kg.knowledge.wording import worded
from kg.model import Kind

_PLACES = ("head", "with", "of", "then", "before", "next to", "behind")  # where a word may stand, for the models


class Knowledge:
    def __init__(self, terms: Sequence[Path] = (), edits: Sequence[Sequence[Change]] = ()) -> None:
        draft = read_terms(terms)
        self.vocabulary, of_terms = overlaid(draft, edits) if edits else (draft.vocabulary(), [])
        self.ontology, own_cues, of_cues = worded(load_ontology(), edits)
        self.problems: list[list[Problem]] = [a + b for a, b in zip(of_terms, of_cues, strict=True)]  # of each edit
        self.lexicon = Lexicon(self.vocabulary, self.ontology, own_cues)
        self.narrower = Narrower(self.vocabulary, self.lexicon)
        self.size_model: Decider = LinearModel("sizes")
        self.observation_model: Decider = LinearModel("observations")
        self.word_feature = {place: word_features(self.lexicon.shipped_words, place) for place in _PLACES}
        self.site_model: Chooser = Ranker("sites")
        self.name_model: Chooser = Ranker("names")
        self.tumor_size_model: Chooser = Ranker("tumor_sizes")
        self.node_model: Chooser = Ranker("node_totals", lead=0.3)
        self.anchor = cache(self._anchor)

    def _anchor(self, kind: Kind, relation: str | None, method: str | None, concept: str | None) -> str:
        concepts = self.vocabulary.concepts
        if kind is Kind.FEATURE and relation not in self.ontology.anchored:
            relation = "invades" if self.vocabulary.is_a(concept, "invasion") else None
        return self.ontology.anchor_for(kind, relation, concepts[method].ancestors if method else frozenset())
