"""The `grammar` engine: a clause grammar over tagged items.

A sentence is a row of relations with stretches between them. All the work is to say which part of each
stretch is the object of the relation before it, and which the subject of the one after.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kg.knowledge import tags as T
from kg.text.passage import Passage
from kg.triples.clause import Clause, Stretch
from kg.triples.relations import Group, find_relations
from kg.triples.subjects import BEFORE_NOUN, HEAD, divide, start_of_first_subject

_TURN = T.pattern("[SEMICOLON BUT] (?! (?<=[BE MAY NOT] COMMA BUT) COMMA)")  # not in "is not, however, seen"
_LOOSE_END = T.COMMA + T.AND + T.OR + T.WHICH + T.OPEN + T.THEY + T.WITH + T.ADVERB + T.DASH
_PRONOUN_AFTER_AND = T.pattern("COMMA? AND THEY $")
_NOUN_FOLLOWS = T.pattern("[MODIFIER METHOD THE]* [TARGET SIGNAL METHOD SITE]")


class Rules(NamedTuple):
    """The three decisions that a parse tree can make in the grammar's place."""

    relations: Callable[[Passage, int, int], list[Group]]
    first_subject: Callable[[Passage, int, Group, list[Clause]], Stretch]
    divide: Callable[[Passage, Stretch, Group, Group], tuple[int, Stretch]]


class Grammar:
    forks = True

    def identity(self) -> str:
        return "grammar"

    def check(self) -> None:
        """It needs no model."""

    def parse(self, passage: Passage, sentences: Sequence[Stretch]) -> list[list[Clause]]:
        return [parse(passage, first, stop) for first, stop in sentences]


def parse(passage: Passage, first: int, stop: int, rules: Rules | None = None) -> list[Clause]:
    rules = rules or _RULES
    clauses: list[Clause] = []
    for turn in _TURN.finditer(passage.tags, first, stop):
        _parse_part(passage, first, turn.start(), clauses, rules)
        first = turn.end()
    _parse_part(passage, first, stop, clauses, rules)
    return clauses


def _parse_part(passage: Passage, first: int, stop: int, clauses: list[Clause], rules: Rules) -> None:
    tags = passage.tags
    while first < stop and tags[first] in T.COMMA + T.AND:
        first += 1
    groups = rules.relations(passage, first, stop)
    if not groups:
        _fragment(passage, first, stop, clauses)
        return
    group = groups[0]
    subject = rules.first_subject(passage, first, group, clauses)
    outer: Clause | None = None  # the last clause outside brackets
    for following in [*groups[1:], None]:
        group = _directed(passage, subject, group, stop)
        end, next_subject = rules.divide(passage, subject, group, following) if following else (stop, subject)
        while end > group.stop and tags[end - 1] in _LOOSE_END:
            end -= 1
        main = group.finite and tags[group.first - 1] != T.WHICH
        close = _end_of_brackets(tags, first, group, end)
        clause = Clause(*subject, group.first, group.stop, group.stop, close or end, group.governs, main)
        clauses.append(clause)
        if close:
            _resume(passage, outer, close + 1, end, clauses)
        else:
            outer = clause
        if following:
            group, subject = following, next_subject


def _end_of_brackets(tags: str, first: int, group: Group, end: int) -> int | None:
    """Where the brackets close that a relation stands in."""
    close = tags.find(T.CLOSE, group.stop, end)
    if close < 0 or T.OPEN in tags[group.stop : close]:
        return None
    return close if tags.rfind(T.OPEN, first, group.first) > tags.rfind(T.CLOSE, first, group.first) else None


def _resume(passage: Passage, outer: Clause | None, first: int, stop: int, clauses: list[Clause]) -> None:
    """After the brackets, the object of the clause around them goes on."""
    if outer and outer.governs and first < stop and passage.tags[outer.relation_stop - 1] not in T.INVADES + T.COLON:
        clauses.append(outer._replace(object=first, object_stop=stop))
    else:
        _fragment(passage, first, stop, clauses)


def _fragment(passage: Passage, first: int, stop: int, clauses: list[Clause]) -> None:
    """A stretch without a verb: "No necrosis" has a relation and an object, "Adenocarcinoma" only an object."""
    if first < stop:
        split = first + 1 if passage.tags[first] == T.NO and stop > first + 1 else first
        clauses.append(Clause(first, first, first, split, split, stop, True))


def first_subject(passage: Passage, first: int, group: Group, clauses: list[Clause]) -> Stretch:
    tags, end = passage.tags, group.first
    if clauses and clauses[-1].subject < clauses[-1].subject_stop and not HEAD.search(tags, first, end):
        if end == first or tags[end - 1] in _LOOSE_END + T.QUALIFIER:  # after "but", the subject goes on
            return clauses[-1].subject, clauses[-1].subject_stop
    if clauses and end == first and tags[first] in T.VERB and clauses[-1].subject == clauses[-1].object:
        return clauses.pop()[4:6]  # "CD3 however highlights"
    if pronoun := _PRONOUN_AFTER_AND.search(tags, first, end):  # "… but not CD4, and they are"
        _fragment(passage, first, pronoun.start(), clauses)
        return end - 1, end
    while end > first and tags[end - 1] in _LOOSE_END:
        end -= 1
    start = start_of_first_subject(passage, first, end, group)
    _fragment(passage, first, start - (tags[start - 1] == T.COMMA), clauses)
    return start, end


def _directed(passage: Passage, subject: Stretch, group: Group, stop: int) -> Group:
    """A bare result that stands before its noun, as in "with negative margins", is said of that noun."""
    tags = passage.tags
    if not group.governs and tags[group.core - 1] == T.SHOWS and _NOUN_FOLLOWS.match(tags, group.stop, stop):
        return group._replace(governs=True)  # "shows absent staining"
    if group.governs or group.finite or not _NOUN_FOLLOWS.match(tags, group.stop, stop):
        return group
    before = tags[max(subject[0], group.first - 4) : group.first]
    if subject[1] == group.first and not BEFORE_NOUN.search(before):
        return group
    if before.endswith(T.CLOSE) and T.MARKER in tags[subject[0] : subject[1]]:
        return group
    return group._replace(governs=True)


_RULES = Rules(find_relations, first_subject, divide)
