"""The random sample that measures a label, and its scores with their intervals."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from kg.archive.labels import Definition

RESERVED = 0.2  # of the patients; review never offers them for training, so that those left are no easier than the rest
_Z = 1.96


class Rate(NamedTuple):
    """A share with its 95% Wilson interval."""

    value: float | None
    low: float
    high: float
    of: int

    @classmethod
    def counted(cls, hits: int, total: int) -> Rate:
        if not total:
            return cls(None, 0.0, 1.0, 0)
        middle, reach = hits + _Z**2 / 2, _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
        low, high = (round(abs(middle + side * reach) / (total + _Z**2), 4) for side in (-1, 1))
        return cls(round(hits / total, 4), low, high, total)

    def __str__(self) -> str:
        return "not known yet" if self.value is None else f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"


class Scores(NamedTuple):
    accuracy: Rate
    precision: dict[str, Rate]
    recall: dict[str, Rate]
    f1: float  # the mean over the answers that occur

    def as_json(self) -> dict[str, object]:
        each = {name: {key: rate._asdict() for key, rate in getattr(self, name).items()} for name in self._fields[1:3]}
        return {"accuracy": self.accuracy._asdict(), **each, "f1": self.f1}


def scores(pairs: Iterable[tuple[str, str]], answers: Sequence[str]) -> Scores:
    """Of pairs of a true answer and a predicted one."""
    counts = Counter(pairs)
    true, predicted = Counter[str](), Counter[str]()
    for (truth, guess), count in counts.items():
        true[truth] += count
        predicted[guess] += count
    each_f1 = [2 * counts[each, each] / (true[each] + predicted[each]) for each in true | predicted]
    return Scores(
        Rate.counted(sum(counts[each, each] for each in answers), counts.total()),
        {each: Rate.counted(counts[each, each], predicted[each]) for each in answers},
        {each: Rate.counted(counts[each, each], true[each]) for each in answers},
        round(sum(each_f1) / len(each_f1), 4) if each_f1 else 0.0,
    )


def draw(purpose: str, name: str) -> float:
    """A number from 0 to 1 that stays the same for a report or a patient, whatever else is in the archive."""
    return int.from_bytes(blake2b(f"{purpose}\n{name}".encode(), digest_size=6).digest()) / (1 << 48)


def reserved(label: Definition, patients: Mapping[str, str]) -> set[str]:
    return {key for key, patient in patients.items() if draw(f"sample {label.number}", patient) < RESERVED}


def shuffled(label: Definition, ids: Iterable[str]) -> list[str]:
    return sorted(ids, key=lambda key: draw(f"order {label.number}", key))
