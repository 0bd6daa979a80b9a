"""From a dependency tree to clauses.

The ontology knows the phrases of relations; the tree says which other verbs are relations, which words belong to each,
and what each is said of. What it leaves open, such as a key's value, is divided as in a line without a verb.
"""

from itertools import pairwise
from typing import NamedTuple

from kg.knowledge import tags as T
from kg.text.passage import Passage
from kg.triples import grammar
from kg.triples.clause import Clause, Stretch
from kg.triples.relations import Group, find_relations
from kg.triples.subjects import HEAD, divide
from kg.triples.tree import ROOT, Tree

_SUBJECTS = ("nsubj", "csubj", "expl")
_HELPERS = ("aux", "cop")
_SHARING = ("conj", "xcomp", "advcl", "parataxis", "ccomp")  # without a subject, these have their head's
_LINKS = ("case", "cc", "punct", "mark")
_UNLISTED = T.WORD + T.PLAIN + T.SIZE
_OPENERS = T.COMMA + T.AND + T.OR + T.WHICH + T.OPEN + T.DASH
_NEW_CLAUSE = T.pattern("COMMA AND [THE THEY]")
_ASIDE = T.pattern("[COMMA ADVERB PLAIN WORD IN THE]* $")
_APPOSITIVE = T.pattern("[COMMA OPEN] (THE [MODIFIER]* TARGET+) (?:[COMMA CLOSE] (?![AND OR THE]) | $)")


class _Subject(NamedTuple):
    noun: int
    own: bool  # it is this clause's alone; else the clause describes a noun that has its place in another


def walk(passage: Passage, first: int, stop: int, tree: Tree) -> list[Clause]:
    walker = _Walker(tree)
    rules = grammar.Rules(walker.relations, walker.first_subject, walker.divide)
    return [*grammar.parse(passage, first, stop, rules), *_appositions(passage, first, stop, tree)]


def _appositions(passage: Passage, first: int, stop: int, tree: Tree) -> list[Clause]:
    """ "The mass, a schwannoma, …". Parsers take many lists for appositions, so it must have its article."""
    found = []
    for phrase in _APPOSITIVE.finditer(passage.tags, first, stop):
        start, end = phrase.span(1)
        host = tree.head(end - 1)
        if tree.role(end - 1) == "appos" and first <= host < phrase.start():
            found.append(Clause(tree.start(host, *_LINKS), host + 1, start, start, start, end, True, False))
    return found


class _Walker:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._subjects: dict[int, Stretch] = {}  # of the relations so far, by their predicates

    def relations(self, passage: Passage, first: int, stop: int) -> list[Group]:
        listed = find_relations(passage, first, stop)
        taken = {at for group in listed for at in range(group.first, group.stop)}
        verbs = [self._open_verb(passage, at, stop) for at in range(first, stop) if at not in taken]
        groups: list[Group] = []
        for group in sorted([*listed, *filter(None, verbs)]):
            if groups and self._only_helps(passage, groups[-1], group):
                group = group._replace(first=groups.pop().first, finite=True)
            if not groups or groups[-1].stop <= group.first:
                groups.append(group)
        ends = [following.first for _, following in pairwise(groups)]
        return [self._inverted(passage, each, first, end) for each, end in zip(groups, [*ends, stop], strict=False)]

    def _open_verb(self, passage: Passage, at: int, stop: int) -> Group | None:
        """A verb that the ontology doesn't list, with its "not" and, in the passive, its "by"."""
        tree, tags = self._tree, passage.tags
        agent = at + 1 < stop and tags[at + 1] == T.BY and tags[at] in T.MODIFIER and bool(tree.children(at, "aux"))
        agent = agent and tags[at - 2] not in T.ASPECT + T.FEATURE  # "the architecture is effaced by" is a finding
        active = tags[at] in _UNLISTED and tree.is_verb(at) and tree.children(at, "obj") and tree.role(at) != "acl"
        if not (agent or active) or not self._subject(passage, at, at):
            return None
        denied = tags[at - 1] == T.NOT and tree.head(at - 1) == at and tags[at - 2] != T.BE
        return Group(at - denied, at + 1 + bool(agent), -1, keyed=False, finite=True, governs=True)

    def _only_helps(self, passage: Passage, helper: Group, group: Group) -> bool:
        """An auxiliary or a copula, with any negation, apart from its predicate: "is not, in fact, positive for"."""
        tree, tags = self._tree, passage.tags
        if helper.core >= 0 or helper.keyed or group.keyed or not _ASIDE.match(tags, helper.stop, group.first):
            return False
        helps = [at for at in range(helper.first, helper.stop) if tree.role(at) in _HELPERS]
        return bool(helps) and group.first <= tree.head(helps[0]) < group.stop

    def _inverted(self, passage: Passage, group: Group, first: int, end: int) -> Group:
        """In "not seen are necrosis and atypia" the result is said of what follows it."""
        if group.governs or group.keyed or HEAD.search(passage.tags, first, group.first):
            return group
        late = [at for at in self._tree.children(self._predicate(passage, group), "nsubj") if group.stop <= at < end]
        return group._replace(governs=True) if late else group

    def first_subject(self, passage: Passage, first: int, group: Group, clauses: list[Clause]) -> Stretch:
        predicate = self._predicate(passage, group)
        subject = self._subject(passage, predicate, group.first) if group.finite and not group.keyed else None
        headless = not HEAD.search(passage.tags, first, group.first)
        if subject and subject.noun < first and headless and (earlier := self._holding(subject.noun)):
            stretch = earlier  # past "but"
        elif subject and subject.own and (start := self._first_start(passage, subject, group, first)) is not None:
            clauses += grammar.parse(passage, first, start - 1) if start > first else []
            stretch = start, _trimmed(passage, start, group.first)
        else:
            stretch = grammar.first_subject(passage, first, group, clauses)
        self._subjects[predicate] = stretch
        return stretch

    def _first_start(self, passage: Passage, subject: _Subject, group: Group, first: int) -> int | None:
        """A result is not said of a phrase before its subject: "Despite the gastritis, lymphoma is unlikely"."""
        tags = passage.tags
        start = self._start(passage, subject, self._predicate(passage, group) if group.governs else subject.noun, first)
        if start is None or not HEAD.search(tags, first, start):
            return None if start is None else first
        listed = T.AND in tags[start : group.first] or T.OR in tags[start : group.first] or T.NO in tags[first:start]
        return start if tags[start - 1] == T.COMMA and not listed else None

    def divide(self, passage: Passage, subject: Stretch, group: Group, following: Group) -> tuple[int, Stretch]:
        predicate = self._predicate(passage, following)
        found = (
            None
            if following.keyed or (group.keyed and group.core < 0)
            else self._divide(passage, group, following, predicate)
        )
        end, stretch = found or divide(passage, subject, group, following)
        self._subjects[predicate] = stretch
        return end, stretch

    def _divide(self, passage: Passage, group: Group, following: Group, predicate: int) -> tuple[int, Stretch] | None:
        first, end = group.stop, following.first
        subject = self._subject(passage, predicate, end)
        if not subject or not (following.finite or following.governs):
            return None
        if not subject.own and following.finite and passage.tags[end - 1] in T.TARGET:
            return None  # a noun right before a finite verb is more likely its subject than one further off
        if subject.noun < first:
            earlier = self._holding(subject.noun)
            return (end, earlier) if earlier else None
        if not subject.own:
            return end, (max(first, self._tree.start(subject.noun, *_LINKS)), _trimmed(passage, first, end))
        start = self._start(passage, subject, predicate, first)
        if start is None or _NEW_CLAUSE.search(passage.tags, start, end):
            return None
        if start == first and group.governs and group.core >= 0:
            return None  # "negative for" keeps an object
        return start, (start, _trimmed(passage, start, end))

    def _predicate(self, passage: Passage, group: Group) -> int:
        """The item that heads a relation's clause. A copula depends on its complement."""
        tree = self._tree
        for at in range(group.first, group.stop):
            if tree.role(at) in _HELPERS and tree.head(at) > at:
                return tree.head(at)
        own = [at for at in range(group.first, group.stop) if tree.children(at, *_SUBJECTS) or tree.is_verb(at)]
        return own[0] if own else max(group.core, group.first)

    def _subject(self, passage: Passage, predicate: int, before: int) -> _Subject | None:
        """Up the tree, through conjunctions and complements, to the noun that a predicate is said of."""
        tree, own = self._tree, True
        while predicate != ROOT:
            nouns = [at for at in tree.children(predicate, *_SUBJECTS) if at < before]
            if nouns and passage.tags[nouns[-1]] != T.WHICH:
                return _Subject(nouns[-1], own)
            role, head = tree.role(predicate), tree.head(predicate)
            if not own and predicate in self._subjects and self._subjects[predicate][0] < self._subjects[predicate][1]:
                return _Subject(self._subjects[predicate][0], False)
            if role == "acl":
                return _Subject(head, False) if head < before else None
            if role not in _SHARING or nouns:
                return None
            predicate, own = head, False
        return None

    def _start(self, passage: Passage, subject: _Subject, predicate: int, first: int) -> int | None:
        """Where a clause begins: at its subject, or at what is fronted before it. None if the tree is implausible."""
        tags = passage.tags
        if subject.noun < first:
            return None
        start = max(first, min(self._tree.start(subject.noun), self._tree.start(predicate)))
        while start < subject.noun and tags[start] in _OPENERS:
            start += 1
        if _NEW_CLAUSE.search(tags, start, max(predicate, subject.noun)):
            return None
        return start if start == first or tags[start - 1] in _OPENERS or tags[start] in T.THE + T.THEY + T.IF else None

    def _holding(self, noun: int) -> Stretch | None:
        """The subject of an earlier relation that a noun stands in."""
        return next((each for each in reversed(self._subjects.values()) if each[0] <= noun < each[1]), None)


def _trimmed(passage: Passage, first: int, stop: int) -> int:
    while stop > first + 1 and passage.tags[stop - 1] in _OPENERS + T.ADVERB:
        stop -= 1
    return stop
