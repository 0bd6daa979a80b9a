"""Corpora with a token and its BIO tag on each line, for the recogniser's benchmarks."""

from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from kg.recogniser.crf import Model
from kg.recogniser.decoding import decide
from kg.recogniser.features import Features, featurize
from kg.recogniser.scores import Score, score
from kg.recogniser.sentences import Describer, Entity, Sentence


class Corpus(NamedTuple):
    sentences: list[Sentence]
    entities: list[list[Entity]]
    features: Features

    @property
    def categories(self) -> list[str]:
        return sorted({entity.category for entities in self.entities for entity in entities})

    def score(self, model: Model) -> Score:
        found = decide(self.sentences, model.believe(self.features).guesses())
        return score(self.entities, [[guess.entity for guess in guesses] for guesses in found])


def read_corpus(file: Path, describer: Describer) -> Corpus:
    """The files mark no documents, so each counts as one."""
    sentences, entities = [], []
    for block in filter(str.strip, file.read_text(encoding="utf-8").split("\n\n")):
        words, tags = zip(*(line.split("\t") for line in block.strip("\n").splitlines()), strict=True)
        # The corpora part words at hyphens, where the reader expects no space.
        gaps = ["" if "-" in words[at : at + 2] else " " for at in range(len(words))]
        starts = accumulate((len(word + gap) for word, gap in zip(words, gaps, strict=True)), initial=0)
        spans = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
        sentences.append(describer.sentence("".join(map(str.__add__, words, gaps)), "", spans))
        entities.append(entities_of(tags))
    return Corpus(sentences, entities, featurize(sentences))


def entities_of(tags: tuple[str, ...]) -> list[Entity]:
    entities: list[Entity] = []
    for at, tag in enumerate(tags):
        if tag[0] == "I" and entities and entities[-1][1:] == (at, tag[2:]):
            entities[-1] = entities[-1]._replace(stop=at + 1)
        elif tag != "O":
            entities.append(Entity(at, at + 1, tag[2:]))
    return entities
