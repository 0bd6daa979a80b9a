"""Scores masking on texts with invented identifiers, and counts what it hides of real reports' findings.

    python benchmarks/masking.py benchmarks/identifiers/*.txt
    python benchmarks/masking.py --reports reports.jsonl

In a text, {kind|…} is an identifier and {keep|…} must survive. A line of four equals signs parts the texts.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kg.masking import MASK
from kg.masking.masker import Masker
from kg.model import Report
from kg.pipeline import default_pipeline
from kg.readers import read_reports

_MARK = re.compile(r"\{(\w+)\|(.*?)\}", re.DOTALL)


class Verdict(NamedTuple):
    kind: str
    text: str
    shown: str

    @property
    def right(self) -> bool:
        """An identifier counts only if every one of its letters and digits is hidden."""
        return MASK not in self.shown if self.kind == "keep" else not any(map(str.isalnum, self.shown))


def unmarked(marked: str) -> str:
    return _MARK.sub(r"\2", marked)


def verdicts(masker: Masker, marked: str) -> Iterator[Verdict]:
    for text in marked.split("\n====\n"):
        masked = masker.mask(unmarked(text))
        for mark in _MARK.finditer(text):
            start = len(unmarked(text[: mark.start()]))
            yield Verdict(mark[1], mark[2], masked[start : start + len(mark[2])])


def score(masker: Masker, path: Path) -> None:
    found = list(verdicts(masker, path.read_text(encoding="utf-8")))
    every, right = Counter(each.kind for each in found), Counter(each.kind for each in found if each.right)
    masked, total = right.total() - right["keep"], every.total() - every["keep"]
    print(
        f"{path.name}: {masked} of {total} masked ({masked / total:.1%});",
        *(f"{k} {right[k]}/{every[k]}" for k in every),
    )
    for each in found:
        if not each.right:
            print(f"    {each.kind}: {each.text!r} is shown as {each.shown!r}")


def overmasking(masker: Masker, path: Path) -> None:
    reports = [report for report in read_reports([path]) if isinstance(report, Report)]
    started = time.process_time()
    masked = [masker.mask(report.text) for report in reports]
    seconds = time.process_time() - started
    findings, hidden = 0, Counter[str]()
    for report, shown in zip(reports, masked, strict=True):
        for finding in default_pipeline().extract(report.text).findings:
            if finding.concept or finding.value is not None:
                findings += 1
                if MASK in shown[finding.start : finding.end]:
                    hidden[report.text[finding.start : finding.end]] += 1
    share = sum(text.count(MASK) for text in masked) / sum(map(len, masked))
    print(f"{len(reports)} reports, {seconds / len(reports) * 1000:.1f} ms each, {share:.2%} of characters masked")
    print(f"{hidden.total()} of {findings} findings touched:", hidden.most_common(60))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("marked", nargs="*", type=Path)
    parser.add_argument("--reports", type=Path)
    arguments = parser.parse_args()
    shipped = Masker(default_pipeline().knowledge)
    for file in arguments.marked:
        score(shipped, file)
    if arguments.reports:
        overmasking(shipped, arguments.reports)
