"""Test sentences mark the words of each finding with [square brackets]."""

import re

from kg.pipeline import default_pipeline

OBSERVED = ("diagnosis", "feature", "marker")


def findings_of(text, kinds=OBSERVED):
    return [finding for finding in default_pipeline().extract(text).findings if finding.kind in kinds]


def marked(sentence, kinds=OBSERVED):
    """The finding at each marked place, or None."""
    text = re.sub(r"[][]", "", sentence)
    places = [
        (mark.start() - 2 * n, mark.end() - 2 * n - 2) for n, mark in enumerate(re.finditer(r"\[.*?]", sentence, re.S))
    ]
    findings = sorted(findings_of(text, kinds), key=lambda finding: finding.assertion == "unstated")
    return [next((f for f in findings if f.start < end and start < f.end), None) for start, end in places]


def assertions(sentence, kinds=OBSERVED):
    """What is asserted at each marked place. What is only named counts as nothing."""
    return [None if not f or f.assertion == "unstated" else f.assertion for f in marked(sentence, kinds)]
