"""The state in which one report's sentences are atomized, shared by the readers of each kind of finding."""

from kg.findings.stance import PLAIN, Stance
from kg.knowledge import tags as T
from kg.knowledge.knowledge import Knowledge
from kg.model import Finding, Kind, Origin, Section, Specimen, Subject, Test
from kg.text.passage import Passage
from kg.text.specimens import Sentence
from kg.triples.clause import Clause

_IN_PHRASE = T.WORD + T.QUALIFIER + T.ADVERB + T.SITE + T.ORIGIN + T.EDGE + T.SIDE + T.LETTER
_LONGEST_PHRASE = 6
_NO_QUALITY = ("", "lesional", "background")


class Reading:
    """A cursor over a report: the sentence at hand, what its clauses say, and the findings so far."""

    sentence: Sentence
    clauses: list[Clause]
    said: list[Stance | None]  # by each clause's relation
    stances: dict[int, Stance]

    def __init__(self, passage: Passage, specimens: tuple[Specimen, ...], knowledge: Knowledge) -> None:
        self.passage = passage
        self.tags, self.entries = passage.tags, passage.entries
        self.knowledge = knowledge
        self.concepts = knowledge.vocabulary.concepts
        self.specimens = {specimen.label: specimen for specimen in specimens}
        self.findings: list[Finding] = []
        self.claimed: set[int] = set()  # items that a margin or a node count has taken for itself
        # What the lines above have opened and left for those below: a tag (NODE, MARGIN, MARKER, …) and its item
        self.topic: tuple[str, int] | None = None
        self.last_size = "", -100  # what it measured, and the item after it
        self.last_count: tuple[int, int] | None = None  # its index, and the item after it
        self.waiting_count = 0, -100  # so many nodes whose status may follow, and the item after their sentence
        self.bare_line: tuple[int, int] | None = None  # the finding that was a whole sentence, and the item after it
        self.last_marker: tuple[int, Stance] | None = None  # the last of a list that a result governs
        self.first_focus: tuple[str, ...] = ()  # the words that tell it from a second
        self.first_pattern: tuple[int, str] | None = None  # a primary Gleason pattern that waits for its secondary

    def stance(self, at: int) -> Stance:
        return self.stances.get(at, PLAIN)

    def frame(self, at: int) -> Stance:
        """The stance on a value: only whose it is, and of which specimen, as the nearest word before it has it."""
        if self.stances:
            for item in range(at, max(self.sentence.first, at - 8) - 1, -1):
                if stance := self.stances.get(item):
                    if stance.earlier or stance.relative:
                        return Stance(PLAIN.assertion, stance.cue, None, stance.earlier, stance.relative)
                    break
        return PLAIN

    def in_nodes(self) -> bool:
        """Whether the sentence is about a part that is lymph nodes."""
        part = self.specimens.get(self.sentence.specimen)
        return part is not None and part.site is not None and "lymph node" in self.concepts[part.site].ancestors

    def clause_at(self, at: int) -> int:
        """The number of the first clause whose subject, relation or object holds an item, or else the nearest's."""
        for number, clause in enumerate(self.clauses):
            if at < clause.object_stop:
                return number
        return len(self.clauses) - 1

    def phrase_start(self, head: int) -> int:
        """Where the modifiers of a head begin."""
        tags, first = self.tags, head
        floor = max(self.sentence.first if head >= self.sentence.first else 0, head - _LONGEST_PHRASE)
        while first > floor and tags[first - 1] in _IN_PHRASE:
            first -= 1
        return first

    def span_start(self, first: int, head: int) -> int:
        """A grade among a phrase's modifiers is a fact of its own, and the phrase's span begins after it."""
        return max(first, self.tags.rfind(T.GRADED, first, head) + 1)

    def words(self, first: int, stop: int) -> frozenset[str]:
        return frozenset([word for entry in self.entries[first:stop] for word in entry.words])

    def qualifiers(self, first: int, stop: int) -> tuple[str, ...]:
        if T.QUALIFIER not in self.tags[first:stop]:
            return ()
        return tuple([e.value for e in self.entries[first:stop] if e.tag == T.QUALIFIER and e.value not in _NO_QUALITY])

    def narrowed(self, head: int, first: int, stop: int) -> str:
        """The most specific concept that a term and the words around it name."""
        entry = self.entries[head]
        if first == head and stop <= head + 1:
            return entry.value
        narrower, entries = self.knowledge.narrower, self.entries
        others = narrower.telling.intersection(
            [w for e in entries[first:head] + entries[head + 1 : stop] for w in e.words]
        )
        return narrower.narrow(entry.value, entry.words, others) if others else entry.value

    def add(
        self,
        kind: Kind,
        first: int,
        stop: int,
        stance: Stance,
        concept: str | None = None,
        *,
        subject: Subject | None = None,
        value: str | float | None = None,
        qualifiers: tuple[str, ...] = (),
        site: str | None = None,
        measures: str | None = None,
        method: str | None = None,
        test: Test | None = None,
        percent: float | None = None,
        system: str | None = None,
        origin: Origin | None = None,
        within: tuple[int, int] | None = None,
    ) -> None:
        """Record a finding over the items from `first` to `stop`, or over the characters `within` them."""
        passage, sentence = self.passage, self.sentence
        history = sentence.section is Section.HISTORY
        assertion, status = stance.settled(history, kind is Kind.MARKER) if history or stance is not PLAIN else _STANDS
        relation = stance.relation.name if stance.relation else None
        start, end = within or (passage.starts[first], passage.ends[stop - 1])
        self.findings.append(
            Finding(
                kind, assertion, start, end, concept, subject, value, sentence.specimen, sentence.section,
                self.knowledge.anchor(kind, relation, method, concept), relation,
                passage.span(*stance.cue) if stance.cue else None,
                status, qualifiers, site, measures, method, test, percent, system, origin,
            )
        )  # fmt: skip


_STANDS = PLAIN.settled(False, False)
