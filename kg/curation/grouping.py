"""Phrases that are the same but for spaces, word order or a slip, in one group."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from rapidfuzz.distance import OSA

_SHORTEST = 5  # a shorter word is one slip away from too many others
_OPPOSING = ("a", "an", "non", "un", "in", "hyper", "hypo")


class Group(NamedTuple):
    keys: dict[str, float]  # with their weights; the first is the group's own

    @property
    def key(self) -> str:
        return next(iter(self.keys))

    @property
    def weight(self) -> float:
        return sum(self.keys.values())


def grouped(weighted: Iterable[tuple[str, float]], is_word: Callable[[str], bool]) -> list[Group]:
    """`weighted` has the heaviest first, and so has the result. A real word is never a slip of another."""
    groups: list[Group] = []
    exact: dict[str, Group] = {}
    by_rest: dict[tuple[str, ...], list[tuple[str, Group]]] = defaultdict(list)  # all words but one, and its initial
    for key, weight in weighted:
        words = key.split()
        forms = (" ".join(sorted(words)), "".join(words)) if key.replace(" ", "").isalpha() else (key,)
        slots = [((*words[:at], word[0], *words[at + 1 :]), word) for at, word in enumerate(words)]
        near = (
            group
            for rest, word in slots
            if not is_word(word)
            for other, group in by_rest.get(rest, ())
            if is_slip(word, other)
        )
        if not (group := next(filter(None, map(exact.get, forms)), None) or next(near, None)):
            groups.append(group := Group({}))
            for rest, word in slots:
                by_rest[rest].append((word, group))
        group.keys[key] = weight
        for form in forms:
            exact.setdefault(form, group)
    return sorted(groups, key=lambda group: -group.weight)


def is_slip(word: str, other: str) -> bool:
    shorter = min(len(word), len(other))
    if shorter < _SHORTEST or OSA.distance(word, other, score_cutoff=2) > 1 + (shorter > 8):
        return False
    stems = [{each.removeprefix(start) for start in _OPPOSING} - {each} for each in (word, other)]
    return word.isalpha() and other.isalpha() and not (other in stems[0] or word in stems[1] or stems[0] & stems[1])
