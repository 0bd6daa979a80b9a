"""Terms for a user who has typed a part of one, or a wrong one."""

import difflib
import re
from typing import NamedTuple

from kg.cohorts.fields import FIELD_FORMS
from kg.knowledge.spelling import spelling_key
from kg.knowledge.vocabulary import Vocabulary

_MOST = 10
# What stands before the term that is being typed.
_BEFORE = re.compile(r'(?i).*(?:\b(?:and|or|not|but|no|possible|history of) |[("=]) *', re.DOTALL)
_IN_A_PHRASE = re.compile(r"(?i)[+-](?:,? |/)|\b(?:with|without|of the|negative|positive|metastatic|mutated|grade) ")


class Completion(NamedTuple):
    criteria: str  # all that was typed, completed
    label: str
    kind: str
    spelling: str | None  # the other spelling that matched


def near_terms(typed: str, vocabulary: Vocabulary) -> list[str]:
    keys = difflib.get_close_matches(spelling_key(typed)[:80], vocabulary.spellings, 6, 0.75)
    labels = [vocabulary.spellings[key][1] for key in keys] or [label for label, _ in _containing(typed, vocabulary)]
    return list(dict.fromkeys(labels))[:3]


def complete(typed: str, vocabulary: Vocabulary) -> list[Completion]:
    """Ways to finish the last term of the criteria, which may also be the end of a phrase."""
    start = found.end() if (found := _BEFORE.match(typed)) else 0
    starts = [start, *[found.end() for found in _IN_A_PHRASE.finditer(typed, start)][-2:]]
    return next(filter(None, (_completed(typed[:at], typed[at:], vocabulary) for at in starts)), [])


def _completed(before: str, part: str, vocabulary: Vocabulary) -> list[Completion]:
    if len(part) < 2 or part[-1] in "+-) ":
        return []
    closing = '"' * (before.count('"') % 2)
    is_value = before.rstrip('" ').endswith("=")
    completions = [
        Completion(before + example, example, "field", None)
        for name, (_, example) in FIELD_FORMS.items()
        if name.startswith(part.lower()) and not (is_value or closing or name in ("er", "pr", "her2"))
    ]
    for label, spelling in _containing(part, vocabulary)[:_MOST]:
        concept = vocabulary.concepts[label]
        results = [""]
        if concept.kind == "marker":
            stain = "immunomarker" in concept.ancestors or "gene" not in concept.ancestors
            results = ["+", "-"] * stain + [" mutated", " rearranged", " amplified"] * ("gene" in concept.ancestors)
        if not is_value or concept.kind in ("site", "diagnosis"):
            other = None if spelling == label else spelling
            completions += (Completion(before + label + closing + r, label + r, concept.kind, other) for r in results)
    return completions[:_MOST]


def _containing(typed: str, vocabulary: Vocabulary) -> list[tuple[str, str]]:
    """The labels, each with its spelling, in which every typed word starts a word. The plainest come first."""
    words = re.findall(r"[^\W_]+", typed.lower())[:12]
    if not words:
        return []
    key, longest = spelling_key(typed), max(words, key=len)
    starts = [re.compile(rf"(?<![^\W_]){word}") for word in words]
    ranked = []
    for own, (spelling, label) in vocabulary.spellings.items():
        leads, lower = own.startswith(key), spelling.lower()
        if leads or (longest in lower and all(start.search(lower) for start in starts)):
            concept = vocabulary.concepts[label]
            if concept.kind != "method":
                ranked.append((own != key, not leads, spelling != label, len(spelling), label, spelling))
    best: dict[str, str] = {}
    for *_, label, spelling in sorted(ranked):
        best.setdefault(label, spelling)
    return list(best.items())
