"""Learning curves of labels, with and without findings, on Open-i and TCGA.

    python benchmarks/learning.py openi.jsonl tcga/ --plot docs/learning-curves.svg

`tcga/` has reports.jsonl and registry.csv. With --encoder NAME it compares that encoder with the linear model instead.
"""

import argparse
import csv
import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from statistics import mean, median, stdev
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

from kg import Workspace
from kg.archive.label_models import Predicted
from kg.archive.labels import Answer, Definition, Seed
from kg.learn.corpus import Corpus
from kg.learn.features import document_of
from kg.learn.feedback import Feedback
from kg.learn.lessons import examples_of
from kg.learn.linear import Floats
from kg.learn.training import train
from kg.model import Case

SIZES = (20, 50, 100, 150, 200)
BATCH = 10  # simulated reviews between two trainings
LINES = {
    "with findings": "#0a58ca",
    "without findings": "#c25e00",
    "TF-IDF and SVM": "#6c757d",
    "reviewed, with findings": "#0a58ca",
    "reviewed, without findings": "#c25e00",
}

Truth = dict[str, str]
Curves = dict[str, dict[int, list[float]]]  # by line and size, a score for each seed


@dataclass
class Archive:
    workspace: Workspace

    @cached_property
    def texts(self) -> dict[str, str]:
        return {str(row["id"]): self.workspace.text(str(row["id"])) or "" for row in self.workspace.fields()}

    @cached_property
    def teacher(self) -> Any:
        return self.workspace._projector.labelling.teacher

    @cached_property
    def corpora(self) -> dict[str, Corpus]:
        nothing, pipeline = Case((), (), (), (), {}), self.workspace.pipeline
        bags = [document_of(text, nothing, pipeline).bag() for text in self.texts.values()]
        return {"with findings": self.teacher.corpus()[0], "without findings": Corpus(list(self.texts), bags)}

    @cached_property
    def tfidf(self) -> Any:
        return TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit_transform(self.texts.values())

    def feedback(self, truth: Truth, seed: int) -> Feedback:
        answers = tuple(sorted(set(truth.values())))
        label = Definition(seed, "", "", answers, True, (), "", "", 0, 0)
        return Feedback(label, {}, [], {key: key for key in self.texts})


def answered(feedback: Feedback, truth: Truth, ids: Sequence[str]) -> Feedback:
    return replace(feedback, answers=feedback.answers | {k: Answer(truth[k], False, "", False, None) for k in ids})


def chances(feedback: Feedback, corpus: Corpus, seeded: Mapping[str, set[str]]) -> Floats | None:
    if not (examples := examples_of(feedback, corpus, seeded, lambda _: None)):
        return None
    return corpus.probabilities(train(examples, corpus, np.array([corpus.row[k] for k in feedback.unreviewed])).model)


def score(truth: Sequence[str], guessed: Sequence[str]) -> float:
    """F1 of the answer yes, or else accuracy."""
    if "yes" in truth:
        return float(f1_score(truth, guessed, labels=["yes"], average="macro", zero_division=0))
    return float(np.mean(np.array(truth) == guessed))


def judged(found: Floats | None, feedback: Feedback, corpus: Corpus, truth: Truth, ids: Sequence[str]) -> float:
    if found is None:
        return 0.0
    best = found[[corpus.row[key] for key in ids]].argmax(axis=1)
    return score([truth[key] for key in ids], [feedback.label.answers[at] for at in best])


def calibration_error(found: Floats, feedback: Feedback, corpus: Corpus, truth: Truth, ids: Sequence[str]) -> float:
    """The mean gap between the probability of the predicted answer and how often it is right, in ten bins."""
    own = found[[corpus.row[key] for key in ids]]
    right = np.array(feedback.label.answers)[own.argmax(axis=1)] == [truth[key] for key in ids]
    return float(abs(np.bincount((own.max(axis=1) * 10).astype(int), own.max(axis=1) - right)).sum() / len(ids))


def at_random(archive: Archive, truth: Truth, seed: int) -> Iterator[tuple[str, int, float]]:
    """As `label train --gold` with a random file, scored on every other report with a known answer."""
    order = Random(seed).sample(sorted(truth), len(truth))
    for size in SIZES:
        known, rest = order[:size], order[size:]
        feedback = answered(archive.feedback(truth, seed), truth, known)
        for line, corpus in archive.corpora.items():
            found = chances(feedback, corpus, {})
            yield line, size, judged(found, feedback, corpus, truth, rest)
            if found is not None and line == "with findings":
                yield "calibration error", size, calibration_error(found, feedback, corpus, truth, rest)
        known_rows, rest_rows = (archive.tfidf[[corpus.row[key] for key in part]] for part in (known, rest))
        given = [truth[key] for key in known]
        svm = LinearSVC(class_weight="balanced").fit(known_rows, given) if len(set(given)) > 1 else None
        yield "TF-IDF and SVM", size, score([truth[key] for key in rest], svm.predict(rest_rows)) if svm else 0.0


def reviewed(archive: Archive, truth: Truth, seed: int, word: str) -> Iterator[tuple[str, int, float]]:
    """A reviewer answers what the queue `teach` offers, and marks nothing. Scored on the fifth that it never offers."""
    whole = archive.corpora["with findings"]
    matched = archive.teacher.matches(Seed("yes", words=(word,)), whole)
    runs = [(f"reviewed, {line}", corpus, False, 150) for line, corpus in archive.corpora.items()]
    for line, corpus, with_seed, last in (*runs, ("reviewed, seeded", whole, True, 50)):
        feedback, seeded = archive.feedback(truth, seed), {"yes": matched} if with_seed and matched else {}
        for size in range(0, last + 1, BATCH):
            found = chances(feedback, corpus, seeded)
            if size in SIZES:
                yield line, size, judged(found, feedback, corpus, truth, sorted(feedback.reserved))
            sure = () if found is None else zip(corpus.ids, found.max(axis=1).round(4).tolist(), strict=True)
            queue = feedback.to_teach({key: Predicted("", chance, None, None) for key, chance in sure})
            feedback = answered(feedback, truth, queue[:BATCH])


def curves(questions: Mapping[str, Truth], seeds: range, run: Callable[[str, Truth, int], Iterator[Any]]) -> Curves:
    """Each seed's score is its mean over the questions."""
    found: Curves = defaultdict(lambda: defaultdict(list))
    by_question = defaultdict(list)
    for seed in seeds:
        own = defaultdict(list)
        for name, truth in questions.items():
            for line, size, value in run(name, truth, seed):
                own[line, size].append(value)
                if size == 150 and line.endswith("with findings"):
                    by_question[line, name].append(value)
        for (line, size), values in own.items():
            found[line][size].append(mean(values))
    for line, points in found.items():
        cells = (f"{size}: {mean(v):.3f} ±{stdev(v) if v[1:] else 0:.3f}" for size, v in sorted(points.items()))
        print(f"  {line:28}", "  ".join(cells))
    if len(questions) > 1:
        print(*(f"  {name}, 150, {line}: {mean(v):.3f}" for (line, name), v in sorted(by_question.items())), sep="\n")
    return found


def time_reviews(archive: Archive, name: str, truth: Truth) -> None:
    """One answer through the facade: retraining, and storing every report's prediction."""
    order, seconds = Random(0).sample(sorted(truth), 210), []
    label = archive.workspace.labels.read_gold(name, {key: truth[key] for key in order[:200]}).label
    label.train()
    for key in order[200:]:
        wall, processor = time.perf_counter(), time.process_time()
        label.answer(key, truth[key])
        seconds.append((time.perf_counter() - wall, time.process_time() - processor))
    walls, processors = zip(*seconds, strict=True)
    print(f"  one review, {len(archive.texts):,} reports: {median(walls):.2f} s, {median(processors):.2f} s of CPU")
    label.delete()


def contest(archive: Archive, questions: Mapping[str, Truth], source: str, pretrain: int, seed: int) -> None:
    """Both models on the same 150 random answers, scored on the reserved fifth."""
    from kg.learn.encoder import Encoder
    from kg.workspace.labels import EPOCHS

    corpus = archive.corpora["with findings"]
    for name, truth in questions.items():
        feedback, started = archive.feedback(truth, seed), time.process_time()
        known, held, answers = Random(seed).sample(feedback.unreviewed, 150), sorted(feedback.reserved), ("no", "yes")
        encoder = Encoder.pretrained(source, 2, [archive.texts[k] for k in feedback.unreviewed], pretrain, lambda: None)
        encoder.fit([archive.texts[k] for k in known], [answers.index(truth[k]) for k in known], EPOCHS, lambda: None)
        guessed = [answers[at] for at in encoder.scores([archive.texts[key] for key in held]).argmax(axis=1)]
        seconds, feedback = time.process_time() - started, answered(feedback, truth, known)
        linear = judged(chances(feedback, corpus, {}), feedback, corpus, truth, held)
        print(f"{name}: encoder {score([truth[k] for k in held], guessed):.3f} ({seconds:.0f} s), linear {linear:.3f}")


def plot(panels: Mapping[str, Curves]) -> str:
    parts = ['<rect width="100%" height="100%" fill="#fff"/>']

    def style(line: str) -> str:
        return f'fill="none" stroke="{LINES[line]}" stroke-width="2"' + ' stroke-dasharray="5 3"' * ("reviewed" in line)

    for number, (title, found) in enumerate(panels.items()):
        left = 40 + 280 * number
        across = {size: round(left + 230 * np.log(size / SIZES[0]) / np.log(SIZES[-1] / SIZES[0])) for size in SIZES}
        parts.append(f'<text x="{left}" y="18" font-weight="bold">{title}</text>')
        for tenth in range(0, 11, 2):
            parts.append(f'<path d="M{left} {230 - 20 * tenth}h230" stroke="#dee2e6"/>')
            parts.append(f'<text x="{left - 6}" y="{234 - 20 * tenth}" text-anchor="end">{tenth / 10}</text>')
        parts += (f'<text x="{x}" y="246" text-anchor="middle">{size}</text>' for size, x in across.items())
        parts.append(f'<text x="{left + 115}" y="262" text-anchor="middle">answers</text>')
        for line in LINES.keys() & found.keys():
            points = " ".join(f"{across[size]},{230 - 200 * mean(v):.1f}" for size, v in sorted(found[line].items()))
            parts.append(f'<polyline points="{points}" {style(line)}/>')
    x = 40
    for line in LINES:
        parts.append(f'<path d="M{x} 286h22" {style(line)}/><text x="{x + 27}" y="290">{line}</text>')
        x += 45 + 6 * len(line)
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 850 300" font-family="sans-serif" font-size="11">'
    return "\n".join(
        [opening, *sorted(parts, key=lambda part: part.startswith("<polyline") and part or ""), "</svg>\n"]
    )


def openi_questions(file: Path, ids: Mapping[str, str], ranks: slice) -> dict[str, Truth]:
    records = [json.loads(line) for line in file.read_text().splitlines()]
    codes = Counter(code for record in records for code in set(record["problems"]) if code != "normal")
    return {
        code: {each["id"]: "yes" if code in each["problems"] else "no" for each in records if each["id"] in ids}
        for code, _ in codes.most_common()[ranks]
    }


def tcga_questions(file: Path, ids: Mapping[str, str]) -> dict[str, Truth]:
    rows = [row for row in csv.DictReader(file.read_text().splitlines()) if row["id"] in ids]
    return {
        "TCGA, node positive: F1": {row["id"]: "no" if row["pn"][:2] == "N0" else "yes" for row in rows if row["pn"]},
        "TCGA, T1 to T4: accuracy": {row["id"]: row["pt"][:2] for row in rows if row["pt"][1:2] in tuple("1234")},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openi", type=Path)
    parser.add_argument("tcga", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, nargs=2, default=(1, 5), metavar=("FIRST", "LAST"))
    parser.add_argument("--codes", type=int, nargs=2, default=(1, 8), metavar=("FIRST", "LAST"), help="by frequency")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--encoder")
    parser.add_argument("--pretrain", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder in which the workspaces stay for the next run")
    options = parser.parse_args()
    seeds, panels = range(options.seeds[0], options.seeds[1] + 1), {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        with Workspace(folder / "openi") as workspace:
            workspace.ingest(options.openi, jobs=1)
            chest = Archive(workspace)
            questions = openi_questions(options.openi, chest.texts, slice(options.codes[0] - 1, options.codes[1]))
            if options.encoder:
                return contest(chest, questions, options.encoder, options.pretrain, seeds[0])

            def both(name: str, truth: Truth, seed: int) -> Iterator[Any]:
                yield from at_random(chest, truth, seed)
                yield from reviewed(chest, truth, seed, name.split()[-1])

            print(title := f"Open-i, {len(questions)} codes: mean F1", flush=True)
            panels[title] = curves(questions, seeds, both)
        if options.tcga:
            with Workspace(folder / "tcga") as workspace:
                workspace.ingest(options.tcga / "reports.jsonl", jobs=1)
                cancers = Archive(workspace)
                for title, truth in tcga_questions(options.tcga / "registry.csv", cancers.texts).items():
                    print(f"{title}, of {len(truth):,} reports", flush=True)
                    panels[title] = curves({title: truth}, seeds, lambda _, own, seed: at_random(cancers, own, seed))
                    time_reviews(cancers, "timed", truth)
    if options.plot:
        options.plot.write_text(plot(panels))
    return None


if __name__ == "__main__":
    main()
