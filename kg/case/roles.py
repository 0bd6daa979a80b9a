"""Whether cells that the text gives no role are the tumor's own or bystanders."""

from collections.abc import Sequence

from kg.knowledge.spelling import spelling_key
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Finding, Role

# Cells that infiltrate any tumor. They are the lesion only in a tumor that is named after them.
_BYSTANDERS = ("T cell", "B cell", "NK cell", "plasma cell", "histiocyte", "dendritic cell", "mast cell")


def settle_roles(findings: Sequence[Finding], tumors: Sequence[str], vocabulary: Vocabulary) -> tuple[Finding, ...]:
    """T cells in a Hodgkin lymphoma are background, though no word says so; in a T-cell lymphoma they aren't."""
    names = " ".join(spelling_key(above) for tumor in set(tumors) for above in vocabulary.concepts[tumor].ancestors)
    if not any(vocabulary.concepts[tumor].behavior for tumor in tumors):
        return tuple(findings)
    lymphoid = any(
        vocabulary.is_a(tumor, "lymphoma")
        and not vocabulary.is_a(tumor, "Hodgkin lymphoma")
        or vocabulary.is_a(tumor, "leukemia")
        for tumor in tumors
    )
    vague = any(tumor in ("lymphoma", "non-Hodgkin lymphoma", "leukemia", "malignant neoplasm") for tumor in tumors)

    def is_bystander(cell: str | None) -> bool:
        lineage = next((kind for kind in _BYSTANDERS if vocabulary.is_a(cell, kind)), None)
        if lineage:
            return not vague and spelling_key(lineage) not in names
        return vocabulary.is_a(cell, "lymphocyte") and not lymphoid

    return tuple(
        finding._replace(subject=finding.subject._replace(role=Role.BACKGROUND))
        if finding.subject and finding.subject.role is None and is_bystander(finding.subject.concept)
        else finding
        for finding in findings
    )
