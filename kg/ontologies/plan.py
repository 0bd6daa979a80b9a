"""From a terminology's terms to changes of the vocabulary. Known concepts keep their ancestors."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import networkx as nx

from kg.errors import OntologyError
from kg.knowledge.changes import Add, Change, Code, Move, Spell
from kg.knowledge.overlay import ROOTS
from kg.knowledge.spelling import spelling_key, term_name, word_keys
from kg.knowledge.vocabulary import Concept
from kg.ontologies.screening import Screen
from kg.ontologies.terms import Term, as_code
from kg.pipeline import Pipeline

_BEHAVIORS = {"0": "benign", "1": "uncertain", "2": "in situ", "3": "malignant"}
_ICDO = {"diagnosis": re.compile(r"ICDO:[89]\d{3}/[0-3]"), "site": re.compile(r"ICDO:C\d\d(?:\.\d)?")}
_ACRONYM = 6  # letters; a synonym no longer than this may have many meanings
_FIT = re.compile(r"(?=.*[^\W\d_])[^|\x00-\x1f\x7f-\x9f]{1,200}")


class Choice(NamedTuple):
    """Which part of a file to import, and how."""

    branches: tuple[str, ...] = ()  # the ids or names of their top terms; none for the whole file
    parent: str | None = None  # the concept for terms that have no known one above them
    allow: Collection[str] = ()  # held spellings that a curator has seen and wants


class Aside(NamedTuple):
    spelling: str
    term: str  # its label in the file
    why: str


@dataclass
class Plan:
    terms: int  # in the chosen part of the file
    known: int = 0  # those that the vocabulary has already
    changes: list[Change] = field(default_factory=list)
    held: list[Aside] = field(default_factory=list)  # until a curator allows them
    refused: list[Aside] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        added = [each for each in self.changes if isinstance(each, Add)]
        kinds = Counter(map(type, self.changes))
        return {
            "terms": self.terms,
            "known": self.known,
            "concepts": len(added),
            "spellings": kinds[Spell] + sum(len(each.spellings) for each in added),
            "codes": kinds[Code] + sum(len(each.codes) for each in added),
            "parents": kinds[Move],
        }


def make_plan(terms: dict[str, Term], choice: Choice, pipeline: Pipeline) -> Plan:
    return _Planner(terms, choice, pipeline).run()


class _Planner:
    def __init__(self, terms: dict[str, Term], choice: Choice, pipeline: Pipeline) -> None:
        self.terms, self.choice, self.vocabulary = terms, choice, pipeline.vocabulary
        self.screen, self.allowed = Screen(pipeline), set(map(spelling_key, choice.allow))
        self.concepts = dict(self.vocabulary.concepts)  # and those that are planned
        self.names = {concept.name for concept in self.concepts.values()}
        self.meanings = {key: label for key, (_, label) in self.vocabulary.spellings.items()}
        self.top = self.vocabulary.find(choice.parent) if choice.parent else None
        if choice.parent and not self.top:
            raise OntologyError(f"the vocabulary has no term “{choice.parent}”")
        self.known = self._matches()
        self.kinds = self._kinds()
        self.graph = _hierarchy(terms, [key for key, kind in self.kinds.items() if kind == "site"])
        self.chosen = set(self._branches()) if choice.branches else set(terms)
        self.plan = Plan(len(self.chosen))

    def run(self) -> Plan:
        if unknown := sorted(self.terms[key].label for key in self.chosen if not self.kinds[key]):
            raise OntologyError(f"nothing says what kind of term “{unknown[0]}” is; name a parent from the vocabulary")
        stands_for: dict[str, list[str]] = {}  # a term's concept, or for one that is left out the nearest ones above
        placed: list[tuple[Term, str]] = []
        for key in _parents_first(self.graph):
            term, kind, label = self.terms[key], self.kinds[key], self.known.get(key)
            above = [each for parent in self.graph.predecessors(key) for each in stands_for.get(parent, ())]
            above = [each for each in dict.fromkeys(above) if self.concepts[each].kind == kind]
            if label and self.concepts[label].kind != kind:
                label = None
            if key in self.chosen:
                self.plan.known += bool(label)
                if label:
                    self._place_below(label, above)
                if label := label or self._add(term, kind, above):
                    placed.append((term, label))
            stands_for[key] = [label] if label else above
        # Labels come first, so that no synonym takes one.
        claims = Counter(key for key, _ in {(spelling_key(s), label) for term, label in placed for s in term.synonyms})
        for term, label in placed:
            self.plan.changes += self._spellings(term, self.concepts[label], claims)
            self.plan.changes += (Code(label, code) for code in self._codes(term, self.concepts[label]))
        self.plan.changes = list(dict.fromkeys(self.plan.changes))
        return self.plan

    def _matches(self) -> dict[str, str]:
        """A term is a concept that has its label as a spelling, in any word order, or its id as a code.

        Failing that, it is the one concept that its synonyms name, unless another term is.
        """
        coded = defaultdict(list)
        for label, concept in self.concepts.items():
            for code in concept.codes:
                coded[code].append(label)
        worded = {_wording(spelling): label for spelling, label in self.vocabulary.spellings.values()}
        found = {}
        for key, term in self.terms.items():
            if spelled := self.meanings.get(spelling_key(term.label)):
                found[key] = spelled
            elif len(coded[key]) == 1:
                found[key] = coded[key][0]
            elif (same := worded.get(_wording(term.label))) and same in self.screen.reading(term.label).concepts:
                found[key] = same
        taken = set(found.values())
        for key in sorted(self.terms.keys() - found.keys()):
            long = (key for key in map(spelling_key, self.terms[key].synonyms) if len(key) > _ACRONYM)
            if len(named := {self.meanings[each] for each in long if each in self.meanings}) == 1 and not named & taken:
                taken.add(found.setdefault(key, named.pop()))
        return found

    def _kinds(self) -> dict[str, str]:
        """The given parent's; or else that of most known terms in its tree, or in the whole file."""
        if self.top:
            return dict.fromkeys(self.terms, self.top.kind)

        def usual(keys: Iterable[str]) -> str:
            votes = Counter(self.concepts[self.known[key]].kind for key in keys if key in self.known)
            return max(sorted(votes), key=votes.__getitem__, default="")

        overall, trees = usual(self.terms), nx.weakly_connected_components(_hierarchy(self.terms, ()))
        # One known word makes no tree's kind, where the file is all about something else.
        mostly = sum(self.concepts[label].kind == overall for label in self.known.values()) > 0.8 * len(self.known)
        return {key: kind for tree in trees for kind in [overall if mostly else usual(tree) or overall] for key in tree}

    def _branches(self) -> Iterator[str]:
        for name in self.choice.branches:
            wanted = spelling_key(name)
            tops = [key for key in (name, as_code(name)) if key in self.terms]
            tops = tops or [key for key, term in self.terms.items() if spelling_key(term.label) == wanted]
            tops = tops or [key for key, term in self.terms.items() if wanted in map(spelling_key, term.synonyms)]
            if not tops:
                raise OntologyError(f"the file has no term with the id or the name “{name}”")
            for top in tops:
                yield from (top, *nx.descendants(self.graph, top))

    def _add(self, term: Term, kind: str, above: list[str]) -> str | None:
        label = " ".join(term.label.split())
        reading = self.screen.reading(label)
        # Reports that use this name are under the concept that it is read as today, and must stay there.
        head = [reading.head] if reading.head and self.concepts[reading.head].kind == kind else []
        icdo = {code for code in map(as_code, term.codes) if code and kind in _ICDO and _ICDO[kind].fullmatch(code)}
        codes = tuple(icdo) if len(icdo) == 1 else ()
        behavior = _BEHAVIORS[codes[0][-1]] if codes and kind == "diagnosis" else None
        root = self.top.label if self.top else "neoplasm" if behavior else ROOTS[kind]
        parents = self._narrowest([*head, *(above or [root])])
        behavior = behavior or next(filter(None, (self.concepts[each].behavior for each in parents)), None)
        parents = [each for each in parents if self.concepts[each].behavior in (None, behavior)] or ["neoplasm"]
        ancestors = frozenset((label,)).union(*(self.concepts[each].ancestors for each in parents))
        concept = self.concepts[parents[0]]._replace(label=label, codes=codes, behavior=behavior, ancestors=ancestors)
        if not self._admits(label, term, concept):
            return None
        sites = [each for each in reading.concepts if self.concepts[each].kind == "site"]
        site = sites[0] if len(sites) == 1 and kind in ("diagnosis", "procedure") else None
        self.concepts[label] = concept
        self.meanings[spelling_key(label)] = label
        self.names.add(term_name(label))
        self.plan.changes.append(Add(label, tuple(parents), codes=codes, behavior=behavior, site=site))
        return label

    def _narrowest(self, labels: list[str]) -> list[str]:
        labels = list(dict.fromkeys(labels))
        return [a for a in labels if not any(a != b and a in self.concepts[b].ancestors for b in labels)]

    def _place_below(self, label: str, above: list[str]) -> None:
        """A known concept joins a new one's branch, unless that would put it under another known one."""
        if not (old := self.vocabulary.concepts.get(label)):
            return
        new = [
            each
            for each in above
            if each not in self.vocabulary.concepts
            and self.concepts[each].behavior in (None, old.behavior)
            and self.concepts[each].ancestors & self.vocabulary.concepts.keys() <= old.ancestors - {label}
        ]
        if new := [each for each in new if each not in self.concepts[label].parents]:
            self.concepts[label] = self.concepts[label]._replace(parents=(*self.concepts[label].parents, *new))
            self.plan.changes.append(Move(label, self.concepts[label].parents))

    def _spellings(self, term: Term, concept: Concept, claims: Counter[str]) -> Iterator[Spell]:
        for spelling in (" ".join(each.split()) for each in (term.label, *term.synonyms)):
            if self.meanings.get(key := spelling_key(spelling)) == concept.label:
                continue
            if claims[key] > 1 and key not in self.meanings:
                self.plan.refused.append(Aside(spelling, term.label, "the file gives it to several terms"))
            elif self._admits(spelling, term, concept):
                self.meanings[key] = concept.label
                yield Spell(concept.label, spelling)

    def _admits(self, spelling: str, term: Term, concept: Concept) -> bool:
        key = spelling_key(spelling)
        if not _FIT.fullmatch(spelling):
            why = "it has no letter, a control character or |, or is over 200 characters long"
        elif other := self.meanings.get(key):
            why = f"it already means the {self.concepts[other].kind} “{other}”"
        elif spelling == concept.label and term_name(spelling) in self.names:
            why = "another concept has its name in the graph"
        elif concept.label in (read := self.screen.reading(spelling).concepts) and read[1:]:
            why = f"it is read as this concept already, together with {', '.join(sorted({*read} - {concept.label}))}"
        else:
            doubt = None if key in self.allowed else self.screen.doubt(spelling, concept)
            self.plan.held += [Aside(spelling, term.label, doubt)] if doubt else []
            return not doubt
        self.plan.refused.append(Aside(spelling, term.label, why))
        return False

    def _codes(self, term: Term, concept: Concept) -> list[str]:
        """ICD-O codes decide a tumor's fields, so only a new concept takes one, where the file has just one."""
        codes = filter(None, map(as_code, (term.id, *term.codes)))
        return [code for code in codes if code not in concept.codes and not code.startswith("ICDO:")]


def _wording(spelling: str) -> frozenset[str]:
    return frozenset(word_keys(spelling)) - {"of", "the", ","}


def _hierarchy(terms: dict[str, Term], sites: Iterable[str]) -> nx.DiGraph[str]:
    """From each term to its children. A site's parts are among them."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(sorted(terms))
    links = [(parent, key) for key, term in terms.items() for parent in term.parents]
    links += ((whole, key) for key in sites for whole in terms[key].wholes)
    graph.add_edges_from(sorted(link for link in links if link[0] in terms and link[0] != link[1]))
    return graph


def _parents_first(graph: nx.DiGraph[str]) -> Iterator[str]:
    """Within a cycle, a term is placed without the parents that come after it."""
    groups = nx.condensation(graph)
    for group in nx.topological_sort(groups):
        yield from sorted(groups.nodes[group]["members"])
