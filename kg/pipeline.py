"""The whole flow from a text to its case."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from kg.case.assemble import assemble_case
from kg.findings.atomize import atomize
from kg.knowledge.changes import Change
from kg.knowledge.knowledge import Knowledge
from kg.knowledge.ontology import ontology_files
from kg.knowledge.tables import shipped_tables
from kg.model import Case, Extraction
from kg.terms.matcher import Matcher
from kg.text.markup import without_markup
from kg.text.passage import Passage
from kg.text.sections import Placed, split_sections
from kg.text.sentences import split_sentences
from kg.text.specimens import split_specimens
from kg.triples.clause import Engine
from kg.triples.grammar import Grammar

_RULES = ("cues", "senses", "models")
_STAGES = ("knowledge", "text", "terms", "triples", "findings", "case")


class Pipeline:
    """Reads texts with the shipped knowledge and a practice's own `terms` and `edits`."""

    def __init__(
        self, terms: Sequence[Path] = (), engine: Engine | None = None, edits: Sequence[Sequence[Change]] = ()
    ) -> None:
        self._terms, self.engine = tuple(terms), engine or Grammar()
        self.knowledge = Knowledge(terms, edits)
        self._matcher = Matcher(self.knowledge.lexicon)
        self.is_word = self._matcher.tokenizer.speller.knows  # whether English or the vocabulary has it
        self.vocabulary, self.ontology = self.knowledge.vocabulary, self.knowledge.ontology

    def edited(self, edits: Sequence[Sequence[Change]]) -> Pipeline:
        return Pipeline(self._terms, self.engine, edits)

    def jobs(self, wanted: int | None) -> int | None:
        """How many processes may read with it."""
        return wanted if self.engine.forks else 1

    def match(self, text: str) -> Passage:
        return self._matcher.match(without_markup(text))

    def outline(self, text: str) -> tuple[Passage, Iterator[Placed]]:
        """A text's words and terms, and its sentences with their sections."""
        passage = self.match(text)
        return passage, split_sections(passage, split_sentences(passage), self.knowledge.lexicon)

    def extract(self, text: str) -> Extraction:
        return self.extract_outlined(*self.outline(text))

    def extract_outlined(self, passage: Passage, placed: Iterable[Placed]) -> Extraction:
        sentences, specimens = split_specimens(passage, placed, self.vocabulary)
        return atomize(passage, sentences, specimens, self.engine, self.knowledge)

    def read(self, text: str) -> Case:
        return assemble_case(self.extract(text), self.knowledge)

    @cached_property
    def extractor_version(self) -> str:
        """Changes with anything but the terms that may change a finding: code, engine, ontology, cues and models."""
        code = [file for stage in _STAGES for file in sorted(files(f"kg.{stage}").iterdir(), key=str) if file.is_file()]
        rules = [table for folder in _RULES for table in shipped_tables(folder)]
        return _digest([*code, *ontology_files(), *rules], self.engine.identity())

    @cached_property
    def vocabulary_version(self) -> str:
        """Without the edits, each of which refreshes the reports that it changes."""
        return _digest([*shipped_tables("terms"), *self._terms])


def _digest(sources: Sequence[Traversable], salt: str = "") -> str:
    return hashlib.sha256(salt.encode() + b"".join(source.read_bytes() for source in sources)).hexdigest()[:12]


@cache
def default_pipeline() -> Pipeline:
    return Pipeline()
