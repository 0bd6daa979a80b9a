"""The changes in single genes that the name of a fusion, a variant or a diagnosis states."""

import re
from collections.abc import Iterator

from kg.knowledge.vocabulary import Vocabulary
from kg.model import Assertion, Finding, Kind

_VARIANT = re.compile(r"(\w+) [A-Z]\d+[A-Z]")
_NAMED = {
    "rearranged": re.compile(r"with ([\w, ]+) rearrangements?|(\w+)-rearranged"),
    "mutated": re.compile(r"with mutated (\w+)|(\w+)-(?:mutant|mutated)"),
}


def gene_changes(finding: Finding, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    """EML4-ALK is a rearrangement of ALK. That it is absent says nothing of ALK's other partners."""
    if finding.assertion is Assertion.PRESENT:
        for edge, names in _named(finding, vocabulary):
            yield from ((edge, name) for name in re.findall(r"\w+", names) if vocabulary.is_a(name, "gene"))


def _named(finding: Finding, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    label = finding.concept or ""
    if finding.kind is Kind.DIAGNOSIS:
        for edge, pattern in _NAMED.items():
            if (found := pattern.search(label)) and " or " not in found[0]:
                yield edge, found[1] or found[2]
    elif vocabulary.is_a(label, "fusion gene"):
        yield "rearranged", label
    elif (variant := _VARIANT.fullmatch(label)) and not vocabulary.is_a(finding.method, "immunohistochemistry"):
        yield "mutated", variant[1]
