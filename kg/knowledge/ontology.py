"""What extraction takes from the diagnostic practice ontology: anchors, their predicates and relation phrases."""

from collections import defaultdict
from dataclasses import dataclass, field
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple

import pyoxigraph

from kg.errors import KnowledgeError
from kg.model import Assertion, Kind, Test

DPO = "urn:pathkg:dpo#"
DPV = "urn:pathkg:dpv#"


class Anchor(NamedTuple):
    """The class of an n-ary relation. Its name and its predicates are local names in `dpo:`."""

    name: str
    subject_predicate: str
    predicates: dict[Assertion, str]
    ancestors: frozenset[str]  # with itself


class Relation(NamedTuple):
    """What the phrases of one relation say, however they are worded."""

    name: str  # its local name is this and "Relation"
    phrases: tuple[str, ...]
    syntax: str  # the name of the tag that its phrases have in the grammar
    asserts: Assertion
    anchor: str | None
    test: Test | None


@dataclass(frozen=True)
class Ontology:
    anchors: dict[str, Anchor]
    relations: dict[str, Relation]
    by_kind: dict[Kind, str]
    by_method: dict[str, str]
    own: dict[str, Relation] = field(default_factory=dict)  # with only the phrases that the practice has added
    anchored: frozenset[str] = frozenset()  # the practice's own relations, whose anchor a curator chose

    def anchor_for(self, kind: Kind, relation: str | None = None, methods: frozenset[str] = frozenset()) -> str:
        """The test method's anchor, or else the relation's where it suits the kind, or else the kind's."""
        for method, anchor in self.by_method.items():
            if method in methods:
                return anchor
        default = self.by_kind[kind]
        named = self.relations[relation].anchor if relation else None
        if named and self.anchors[named].predicates == self.anchors[default].predicates:
            return named if kind in (Kind.FEATURE, Kind.MARKER) else default
        return default


def ontology_files() -> list[Traversable]:
    return sorted((file for file in files("kg.data.ontology").iterdir() if file.name.endswith(".ttl")), key=str)


def load_ontology() -> Ontology:
    said: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for file in ontology_files():
        try:
            for quad in pyoxigraph.parse(file.read_bytes(), pyoxigraph.RdfFormat.TURTLE):
                subject, predicate, value = (getattr(term, "value", "") for term in quad.triple)
                said[subject.removeprefix(DPO)][predicate.rpartition("#")[2]].append(value.removeprefix(DPO))
        except SyntaxError as error:
            raise KnowledgeError(f"{file.name}: {error}") from error

    def lineage(name: str) -> list[str]:
        return [name, *(above for parent in said.get(name, {}).get("subClassOf", ()) for above in lineage(parent))]

    def inherited(name: str, setting: str) -> str:
        return next(said[above][setting][0] for above in lineage(name) if said[above][setting])

    anchors = {
        name: Anchor(
            name,
            inherited(name, "subjectPredicate"),
            {assertion: inherited(name, f"when{assertion.title()}") for assertion in Assertion},
            frozenset(lineage(name)),
        )
        for name in said
        if "Finding" in lineage(name)
    }
    relations = {
        name.removesuffix("Relation"): Relation(
            name.removesuffix("Relation"),
            tuple(about["phrase"]),
            about["syntax"][0],
            Assertion(about["asserts"][0]),
            next(iter(about["anchor"]), None),
            next(map(Test, about["tests"]), None),
        )
        for name, about in said.items()
        if "Relation" in about["type"]
    }
    if unknown := {relation.anchor for relation in relations.values()} - {None, *anchors}:
        raise KnowledgeError(*(f"a relation names the unknown anchor {name}" for name in unknown))
    by_kind = {Kind(kind): name for name in anchors for kind in said[name]["findingKind"]}
    by_method = {method: name for name in anchors for method in said[name]["testMethod"]}
    return Ontology(anchors, relations, by_kind, by_method)
