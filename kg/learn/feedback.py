"""All that people have said under one label, at one moment, and which reports that leaves for what."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from kg.archive import Database
from kg.archive.label_models import Predicted
from kg.archive.labels import Answer, Definition, LabelStore, Mark
from kg.learn.sample import reserved, shuffled


@dataclass(frozen=True)
class Feedback:
    label: Definition
    answers: dict[str, Answer]
    marks: list[Mark]
    patients: dict[str, str]  # of every report

    @classmethod
    def read(cls, database: Database, number: int) -> Self:
        store = LabelStore(database)
        with database.reading():
            return cls(store.get(number), store.answers(number), store.marks(number), store.patients())

    @cached_property
    def sample(self) -> dict[str, str]:
        return {key: each.answer for key, each in self.answers.items() if each.sample}

    @cached_property
    def withheld(self) -> set[str]:
        """The reports of the sample's patients. Nothing is learned from them."""
        sampled = {self.patients[key] for key in self.sample}
        return {key for key, patient in self.patients.items() if patient in sampled}

    @cached_property
    def gold(self) -> dict[str, str]:
        """The answers to learn from, by id."""
        return {key: self.answers[key].answer for key in sorted(self.answers) if key not in self.withheld}

    @cached_property
    def reserved(self) -> set[str]:
        return reserved(self.label, self.patients)

    @cached_property
    def unreviewed(self) -> list[str]:
        """The reports that may teach, and that nobody has answered."""
        return [key for key in self.patients if key not in self.reserved and key not in self.answers]

    def to_sample(self) -> list[str]:
        """The rest of the sample in its order, which no model has a say in."""
        taught = {self.patients[key] for key in (*self.gold, *(mark.report for mark in self.marks))}
        waiting = (key for key in self.reserved if key not in self.answers and self.patients[key] not in taught)
        return shuffled(self.label, waiting)

    def to_teach(self, predictions: Mapping[str, Predicted]) -> list[str]:
        """The reports that the model is least sure of first; in random order while there is none."""
        waiting = shuffled(self.label, self.unreviewed)
        return sorted(waiting, key=lambda key: predictions[key].probability if key in predictions else 0.0)
