"""Whether two names can be of one tumor."""

from kg.case.facts import Facts, differ, is_vague
from kg.knowledge.vocabulary import Concept

# The first that a tumor is under is its family. Names of different families are never one tumor.
_FAMILIES = (
    "hematolymphoid neoplasm", "melanocytic neoplasm", "glioma", "germ cell tumor", "mesothelial neoplasm",
    "neuroendocrine neoplasm", "carcinoma", "sarcoma", "mesenchymal neoplasm", "epithelial neoplasm",
)  # fmt: skip
_MIXED = ("mixed", "combined", "biphasic", "carcinosarcoma", "oligoastrocytoma", "adenosquamous", "dedifferentiated")
# A report calls one tumor of these by several of their names, for its areas or its grade.
_MANY_NAMED = frozenset({"glioma", "serous carcinoma", "germ cell tumor", "thymic epithelial tumor"})
_LARGE_BOWEL = {"C18", "C19", "C20"}
_TOO_WIDE = {"neoplasm", "malignant neoplasm", "carcinoma", "epithelial neoplasm"}


def family(concept: Concept) -> str | None:
    return next((name for name in _FAMILIES if name in concept.ancestors), None)


def is_mixed(concept: Concept) -> bool:
    """Whether it has components that a report also names by themselves."""
    return concept.behavior == "malignant" and any(word in concept.label for word in _MIXED)


def are_kin(known: Concept, other: Concept, facts: Facts) -> bool:
    """One is the other, a form of it, its old name, or only says in which organ it is."""
    if other.label in known.ancestors or known.label in other.ancestors:
        wider = other if other.label in known.ancestors else known
        presumed = wider.behavior == "malignant" and "malignant neoplasm" not in wider.ancestors  # "glioma"
        return presumed or None in (known.behavior, other.behavior) or other.behavior == known.behavior
    if other.label in known.related or known.label in other.related:
        return True
    if not are_alike(known, other, facts):
        return False
    if _MANY_NAMED & known.ancestors & other.ancestors:
        return True
    return known.icdo == other.icdo or _is_general_for(known, other) or _is_general_for(other, known)


def are_alike(known: Concept, other: Concept, facts: Facts) -> bool:
    """Neither behavior, family nor organ tells them apart."""
    if known.behavior != other.behavior or known.behavior is None:
        return False
    return not differ(family(known), family(other)) and not _in_other_organs(known, other, facts)


def are_siblings(known: Concept, other: Concept) -> bool:
    return bool(set(other.parents) & known.ancestors - _TOO_WIDE)


def _is_general_for(general: Concept, other: Concept) -> bool:
    return is_vague(general) or (general.icdo == "8140/3" and "adenocarcinoma" in other.ancestors)


def _in_other_organs(one: Concept, other: Concept, facts: Facts) -> bool:
    if one.site is None or other.site is None:
        return False
    nested = facts.vocabulary.is_a(one.site, other.site) or facts.vocabulary.is_a(other.site, one.site)
    organs = facts.organ(one.site), facts.organ(other.site)
    along_bowel = set(organs) <= _LARGE_BOWEL and (is_vague(one) or is_vague(other))
    return not nested and not along_bowel and differ(*organs)
