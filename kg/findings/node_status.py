"""Whether a stretch of text says that lymph nodes hold tumor."""

from typing import NamedTuple

from kg.findings.margins import is_status
from kg.findings.reading import Reading
from kg.findings.stance import ABSENT, PRESENT
from kg.knowledge import tags as T
from kg.triples.clause import Clause

_HOLDS = T.pattern("[TUMOR FEATURE CELL INVASION]")
_CANCER = frozenset({"malignant neoplasm", "metastasis", "neoplastic cell"})
_INFLAMED = "reactive lymphadenitis"
_DENIED = T.pattern("(?:[RESULT NO] [FOR OF FROM]? | NO CARRIER) [MODIFIER]{0,3} $")
_DESCRIBED = T.pattern("ADVERB* (?:[SHOWS STAINS] | BE [ADVERB NOT]* (?:QUALIFIER|MARKER|RESULT [FOR WITH]))")
_BENIGN = T.pattern("QUALIFIER [^NODE]{0,4} NODE | NODE [^NODE]{0,2} QUALIFIER")
_NONE_OF = T.pattern("RESULT (?:OF THE? [MODIFIER AMOUNT]* NODE | BE? RESULT)")  # "none of the nodes", "none positive"


class NodeStatus(NamedTuple):
    positive: bool
    at: int  # the item that says so


def node_status(reading: Reading, first: int, stop: int) -> NodeStatus | None:
    first = max(first, reading.sentence.named)
    status = (
        _by_lesion(reading, first, stop) or _by_relation(reading, first, stop) or _by_adjective(reading, first, stop)
    )
    none_of = _NONE_OF.search(reading.tags, first, stop) if status else None
    if status and none_of and reading.entries[none_of.start()].words == ("none",):
        return status._replace(positive=False)
    return status


def _by_lesion(reading: Reading, first: int, stop: int) -> NodeStatus | None:
    """ "Metastatic carcinoma in", "no tumor seen"."""
    tags = reading.tags
    for found in _HOLDS.finditer(tags, first, stop):
        at = found.start()
        value, stance = reading.entries[at].value, reading.stance(at)
        cancer = tags[at - 1] == T.NODE if found[0] == T.INVASION else _is_cancer(reading, value)
        cancer = cancer or reading.entries[at - 1].value == "metastatic"
        if not cancer and value != "neoplasm":
            continue
        if found[0] == T.CELL and ("lymphoma" in value or _DESCRIBED.match(tags, at + 1, stop)):
            continue  # "The neoplastic cells express CD30" counts no node
        if stance.assertion is ABSENT or _is_denied(reading, first, at):
            return NodeStatus(False, at)
        # A bare "tumor" may only say where the nodes lie.
        stated = cancer or stance.relation or tags[at + 1 : at + 2] == T.IN
        if stance.assertion is PRESENT and stated and (not stance.earlier or T.NODE in tags[first:stop]):
            return NodeStatus(True, at)
    return None


def _is_cancer(reading: Reading, label: str) -> bool:
    """One that spreads to nodes: a lymphoma is no metastasis in them."""
    concept = reading.concepts.get(label)
    return concept is not None and not _CANCER.isdisjoint(concept.ancestors) and "lymphoma" not in concept.ancestors


def _is_denied(reading: Reading, first: int, at: int) -> bool:
    """ "Negative for" right before it, in a line too broken for the grammar to have seen."""
    found = _DENIED.search(reading.tags, max(first, at - 5), at)
    return found is not None and reading.entries[found.start()].value in ("isNegative", "isFree")


def _by_relation(reading: Reading, first: int, stop: int) -> NodeStatus | None:
    """ "The nodes are negative", "not involved"."""
    for clause, says in zip(reading.clauses, reading.said, strict=True):
        if says is None or not is_status(reading, says):
            continue
        decided = says.assertion in (PRESENT, ABSENT) and first <= clause.relation_stop <= stop
        if decided and _is_about_nodes(reading.tags, clause, first):
            return NodeStatus(says.assertion is PRESENT, clause.relation_stop - 1)
    return None


def _is_about_nodes(tags: str, clause: Clause, first: int) -> bool:
    words = tags[clause.subject : clause.object_stop]
    if T.MARKER in words or (T.MARGIN in words and T.NODE not in tags[clause.subject : clause.subject_stop]):
        return False
    if clause.governs and {T.FEATURE, T.DIAGNOSIS} & set(tags[clause.object : clause.object_stop]):
        return False  # "negative for granulomas"
    return T.NODE in words or clause.subject_stop <= first or tags[clause.subject] in T.THEY + T.THE


def _by_adjective(reading: Reading, first: int, stop: int) -> NodeStatus | None:
    """ "Three benign lymph nodes", "reactive lymphadenitis"."""
    if (at := reading.tags.find(T.DIAGNOSIS, first, stop)) >= 0 and reading.entries[at].value == _INFLAMED:
        return NodeStatus(False, at)
    for found in _BENIGN.finditer(reading.tags, first, stop):
        for at in range(*found.span()):
            if reading.entries[at].words[0] in ("benign", "reactive", "unremarkable"):
                return NodeStatus(False, at)
    return None
