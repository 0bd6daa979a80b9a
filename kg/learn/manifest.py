"""A manifest for training an image model: each image with its report's label, split by patient."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from kg.archive.labels import Standing
from kg.learn.feedback import Feedback
from kg.learn.sample import draw

_HELD_OUT = {"test": 0.15, "validation": 0.3}  # of the patients with a gold label, up to this share


class Row(NamedTuple):
    id: str
    image: str
    patient: str  # a code
    split: str
    label: str
    probability: float
    source: str


class Manifest(NamedTuple):
    rows: list[Row]
    unknown: int  # images of no report
    unlabelled: int  # images of a report without a label
    withheld: int  # images with a silver label, of a patient who is held out


def images_in(folder: Path, ids: Container[str]) -> Iterator[tuple[str, str]]:
    """Each file with its report's id, or "": `ID.png`, `ID_anything.png`, or any file in a folder named `ID`."""
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if file.is_file() and not any(part.startswith(".") for part in parts):
            stem = file.with_suffix("").stem if file.suffix == ".gz" else file.stem
            heads = (stem[:at] for at in reversed(range(len(stem))) if stem[at] == "_")
            yield next((name for name in (stem, *heads, *reversed(parts[:-1])) if name in ids), ""), str(file)


def manifest(
    feedback: Feedback, labels: Mapping[str, Standing], images: Iterable[tuple[str, str]], code: Callable[[str], str]
) -> Manifest:
    """Only gold labels validate and test, and nothing of those patients trains. The random sample always tests."""
    splits = {}
    for key in feedback.answers:
        share = draw("split", patient := feedback.patients[key])
        splits[patient] = next((name for name, bound in _HELD_OUT.items() if share < bound), "train")
    splits |= {feedback.patients[key]: "test" for key in feedback.sample}
    rows, unknown, unlabelled, withheld = [], 0, 0, 0
    for key, image in dict.fromkeys(images):
        if key not in feedback.patients:
            unknown += 1
        elif not (label := labels.get(key)):
            unlabelled += 1
        elif (split := splits.get(patient := feedback.patients[key], "train")) != "train" and label.source != "gold":
            withheld += 1
        else:
            rows.append(Row._make((key, image, code(patient), split, *label[1:4])))
    return Manifest(rows, unknown, unlabelled, withheld)
