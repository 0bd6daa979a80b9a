"""What a practice's model learns from: a sample of its reports with their seeds, and the sentences that were marked."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from kg.errors import RecogniserError
from kg.knowledge.knowledge import Knowledge
from kg.masking.words import Tagger
from kg.recogniser import CATEGORIES, NAMES
from kg.recogniser.crf import Example, Guess, Model, Settings, train
from kg.recogniser.decoding import decide
from kg.recogniser.features import featurize
from kg.recogniser.scores import Score, score
from kg.recogniser.seeds import CONTENT, Seeder, unexplained
from kg.recogniser.selection import STRATEGIES, Pool, Round
from kg.recogniser.sentences import Describer, Entity, Sentence

STRATEGY = "coverage"
CHECK_EVERY = 5  # one sentence in so many is kept for measuring

_POOL = 60_000  # words
_PER_REPORT = 20_000  # characters that the pool takes from one report
_SEEDED = 1200  # sentences
_LONGEST = 50  # words in a sentence that is offered
_STRANGE = 4  # words in it that no list or dictionary has; with more it is OCR noise, of which a model is never sure
_MARKED = 3.0  # the weight of a marked sentence beside a seeded one
_SETTINGS = Settings(epochs=4, batch=32, updates=100)


class Marked(NamedTuple):
    sentence: Sentence
    entities: list[Entity] | None  # None: it was skipped
    hidden: list[int]
    seeds: list[Entity]
    check: bool


class Offer(NamedTuple):
    sentence: Sentence
    entities: list[Entity]
    check: bool


class Sample(NamedTuple):
    """Distinct sentences of some reports."""

    pool: Pool
    seeds: list[list[Entity]]

    def is_check(self, at: int) -> bool:
        return crc32(_wording(self.pool.sentences[at]).encode(errors="replace")) % CHECK_EVERY == 0


class Teacher:
    def __init__(self, knowledge: Knowledge, tagger: Callable[[], Tagger]) -> None:
        self.describer, self._seeder = Describer(knowledge), Seeder(knowledge, tagger)

    def sample(self, texts: Iterable[tuple[str, str]], seed: int) -> Sample:
        """From documents' names and texts, until there are enough words."""
        distinct: dict[str, tuple[Sentence, list[Entity]]] = {}
        words = 0
        for document, text in texts:
            sentences = self.describer.sentences(text := text[:_PER_REPORT], document)
            for sentence, seeds in zip(sentences, self._seeder.entities(text, sentences), strict=True):
                if _is_legible(sentence):
                    distinct.setdefault(_wording(sentence), (sentence, seeds))
                words += len(sentence.words)
            if words > _POOL:
                break
        if not distinct:
            raise RecogniserError("the recogniser learns from the workspace's reports, and there are none yet")
        kept = [sentence for sentence, _ in distinct.values()]
        return Sample(Pool(kept, featurize(kept), np.random.default_rng(seed)), [s for _, s in distinct.values()])

    def marked(
        self,
        text: str,
        document: str,
        span: tuple[int, int],
        entities: Iterable[tuple[int, int, str]] | None,
        hidden: Iterable[tuple[int, int]],
        check: bool,
    ) -> Marked:
        sentence = self.describer.within(text, document, *span)
        unseen = [at for each in hidden for at in range(*sentence.entity(*each, "")[:2])]
        seeds = next(self._seeder.entities(text, [sentence])) if check else self._seeder.terms(sentence)
        given = None if entities is None else [sentence.entity(*each) for each in entities]
        return Marked(sentence, given, unseen, seeds, check)

    def read(self, model: Model, texts: Sequence[tuple[str, str]]) -> Iterator[tuple[Sentence, Guess]]:
        sentences = [sentence for document, text in texts for sentence in self.describer.sentences(text, document)]
        for sentence, guesses in zip(sentences, recognise(model, sentences), strict=True):
            yield from ((sentence, guess) for guess in guesses)


def recognise(model: Model, sentences: Sequence[Sentence]) -> list[list[Guess]]:
    return decide(sentences, model.believe(featurize(sentences)).guesses()) if sentences else []


def learn(sample: Sample, marks: Sequence[Marked]) -> tuple[Model, list[Sentence]]:
    """The model, and the sentences that it learned. Where curators have overruled a seed, its words have no label."""
    taught = [mark for mark in marks if mark.entities is not None and not mark.check]
    done, disputed = {_wording(mark.sentence) for mark in marks}, set()
    for sentence, entities, hidden, seeds, _ in taught:
        for first, stop, _ in {*(entities or ())} ^ {*seeds}:
            words = (sentence.words[at] for at in range(first, stop) if at not in hidden)
            disputed |= {word.text.lower() for word in words if word.term or word.tag in CONTENT}
    unmarked = [at for at, sentence in enumerate(sample.pool.sentences) if _wording(sentence) not in done]
    free = [at for at in unmarked if not sample.is_check(at)] or ([] if taught else list(range(len(sample.seeds))))
    # Names are rare, so the sentences that have one come first.
    order = sorted(sample.pool.random.permutation(free).tolist(), key=lambda at: not _has_name(sample.seeds[at]))
    sentences = [mark.sentence for mark in taught]
    examples = [Example(at, mark.entities or (), mark.hidden, _MARKED) for at, mark in enumerate(taught)]
    for at in sorted(order[:_SEEDED]):
        sentence, seeds = sample.pool.sentences[at], sample.seeds[at]
        doubted = {at for at, word in enumerate(sentence.words) if word.text.lower() in disputed}
        doubted.update(*(range(e.first, e.stop) for e in seeds if not doubted.isdisjoint(range(e.first, e.stop))))
        examples.append(Example(len(sentences), seeds, [*doubted, *unexplained(sentence, seeds)]))
        sentences.append(sentence)
    return train(featurize(sentences), examples, CATEGORIES, _SETTINGS), sentences


def measure(model: Model, marks: Sequence[Marked]) -> tuple[int, Score, Score]:
    """How many sentences were kept for measuring, and the scores there of the model and of the seeds."""
    checks = [mark for mark in marks if mark.check and mark.entities is not None]

    def seen(found: Iterable[Iterable[Entity]]) -> Score:
        visible = (
            [entity for entity in entities if entity.first not in mark.hidden]
            for mark, entities in zip(checks, found, strict=True)
        )
        return score([mark.entities or () for mark in checks], list(visible))

    guesses = recognise(model, [mark.sentence for mark in checks])
    return len(checks), seen([guess.entity for guess in each] for each in guesses), seen(m.seeds for m in checks)


def offers(sample: Sample, model: Model, marks: Sequence[Marked], count: int) -> list[Offer]:
    """The most useful sentences with the model's entities. Every fifth is drawn at random instead, for measuring."""
    pool, done = sample.pool, {_wording(mark.sentence) for mark in marks}
    marked = np.array([_wording(sentence) in done for sentence in pool.sentences], dtype=bool)
    if marked.all():
        return []
    kept = np.array([sample.is_check(at) for at in range(len(marked))])
    now = Round(pool, model, marked, count, kept)
    useful, checks = (
        STRATEGIES[STRATEGY](now).tolist(),
        pool.random.permutation(np.flatnonzero(kept & ~marked)).tolist(),
    )
    chosen: list[int] = []
    while len(chosen) < count and (useful or checks):
        due = (len(marks) + len(chosen) + 1) % CHECK_EVERY == 0
        chosen.append((checks if checks and (due or not useful) else useful).pop(0))
    guesses = now.beliefs.guesses()
    found = decide([pool.sentences[at] for at in chosen], [guesses[at] for at in chosen])
    return [
        Offer(pool.sentences[at], [guess.entity for guess in each], bool(kept[at]))
        for at, each in zip(chosen, found, strict=True)
    ]


def _wording(sentence: Sentence) -> str:
    """The same for sentences that differ only in their numbers."""
    return " ".join("0" if word.text.isdigit() else word.text.lower() for word in sentence.words)


def _is_legible(sentence: Sentence) -> bool:
    words = [word for word in sentence.words if word.text[0].isalpha()]
    strange = sum(word.tag == "ROMAN" or (word.tag in CONTENT and word.rarity == "0") for word in words)
    return len(sentence.words) <= _LONGEST and strange <= _STRANGE and any(len(word.text) > 3 for word in words)


def _has_name(entities: Iterable[Entity]) -> bool:
    return any(entity.category in (*NAMES, "immunophenotype") for entity in entities)
