"""From the probabilities of single mentions to entities that agree with each other within a document."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from kg.recogniser.abbreviations import NEAR, definitions
from kg.recogniser.crf import Guess
from kg.recogniser.sentences import Entity, Sentence

type Chances = dict[Entity, float]

_LIKELY = 0.35  # F1 is best where this is a little under half of it
_POSSIBLE = 0.2
_OTHERS = 0.5  # the weight of the same words nearby, beside a mention's own probability
_LONG = 0.7  # the weight of a long form, beside its abbreviation's own probability


class _Mention(NamedTuple):
    sentence: int
    entity: Entity
    chance: float
    free: float  # as far as it is part of a longer entity, it says nothing about other mentions


def decide(sentences: Sequence[Sentence], guesses: Sequence[Sequence[Guess]]) -> list[list[Guess]]:
    """Each sentence's entities, in order and without overlap."""
    chances = [dict(each) for each in guesses]
    _follow_long_forms(sentences, chances)
    for group in _same_phrases(sentences, chances):
        numbers, _, likelihoods, freedoms = zip(*group, strict=True)
        likely, free = ([*accumulate(each, initial=0.0)] for each in (likelihoods, freedoms))
        for mention in group:
            first, stop = bisect_left(numbers, mention.sentence - NEAR), bisect_right(numbers, mention.sentence + NEAR)
            if stop - first > 1:
                usual = min(1, (likely[stop] - likely[first]) / (free[stop] - free[first] + 1e-6))
                agreed = (1 - _OTHERS) * mention.chance + _OTHERS * mention.free * usual
                chances[mention.sentence][mention.entity] = agreed
    return list(map(_without_overlap, chances))


def _follow_long_forms(sentences: Sequence[Sentence], chances: list[Chances]) -> None:
    for number, long, short in definitions(sentences):
        own = chances[number]
        of_long = {entity.category: 0.0 for entity in own if entity[:2] == (short.start, short.stop)}
        for entity, chance in own.items():
            if entity.stop == long.stop:
                of_long[entity.category] = of_long.get(entity.category, 0) + chance
        for category, chance in of_long.items():
            entity = Entity(short.start, short.stop, category)
            own[entity] = (1 - _LONG) * own.get(entity, 0) + _LONG * chance


def _same_phrases(sentences: Sequence[Sentence], chances: list[Chances]) -> Iterator[list[_Mention]]:
    """For each phrase that may be an entity of some category, all its places in one document."""
    texts = [tuple(word.text for word in sentence.words) for sentence in sentences]
    categories: dict[tuple[str, ...], set[str]] = defaultdict(set)
    lengths: dict[str, set[int]] = defaultdict(set)
    for words, own in zip(texts, chances, strict=True):
        for first, stop, category in (entity for entity, chance in own.items() if chance > _POSSIBLE):
            categories[words[first:stop]].add(category)
            lengths[words[first]].add(stop - first)
    groups: dict[tuple[str, tuple[str, ...], str], list[_Mention]] = defaultdict(list)
    for number, (words, own) in enumerate(zip(texts, chances, strict=True)):
        longer = [(first, stop, chance) for (first, stop, _), chance in own.items() if stop - first > 1]
        for first, stop in ((at, at + length) for at, word in enumerate(words) for length in lengths.get(word, ())):
            if stop <= len(words) and (phrase := words[first:stop]) in categories:
                taken = sum([p for a, b, p in longer if a <= first and stop <= b and b - a > stop - first])
                for entity in (Entity(first, stop, category) for category in categories[phrase]):
                    mention = _Mention(number, entity, own.get(entity, 0), max(0, 1 - taken))
                    groups[sentences[number].document, phrase, entity.category].append(mention)
    return (group for group in groups.values() if group[1:])


def _without_overlap(chances: Chances) -> list[Guess]:
    chosen: list[Guess] = []
    for chance, entity in sorted(((p, entity) for entity, p in chances.items() if p >= _LIKELY), reverse=True):
        if all(entity.stop <= other.first or other.stop <= entity.first for other, _ in chosen):
            chosen.append(Guess(entity, chance))
    return sorted(chosen)
