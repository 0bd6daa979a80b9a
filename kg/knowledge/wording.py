"""A practice's relation phrases, cues and headings, as cues for the lexicon."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from kg.errors import EditError
from kg.knowledge import changes as C
from kg.knowledge import tags as T
from kg.knowledge.cues import Cue, load_cues
from kg.knowledge.ontology import Ontology, Relation
from kg.knowledge.overlay import Problem
from kg.knowledge.spelling import spelling_key
from kg.model import Section

# The cues that a practice may add, with what each does. The others are the grammar's own.
CUES = {
    "no": "denies what follows, like “without”",
    "hedge": "makes what follows possible, like “suspicious for”",
    "affirm": "affirms what follows, like “consistent with”",
    "history": "makes what follows history, like “status post”",
    "relative": "makes what follows a relative's, like “mother”",
    "purpose": "only names what follows, like “to look for”",
    "legend": "marks its sentence as boilerplate, like “reference range”",
    "qualifier": "describes a finding, like “focal”",
    "plain": "is everyday language and no term, like “en face”",
    "margin": "names a margin",
    "side": "names a side",
    "graded": "states a grade, like “poorly differentiated”",
    "origin": "says where a tumor comes from, like “recurrent”",
    "unit": "is a unit of length; its value is in millimeters",
}


@cache
def cue_values(tag: str) -> tuple[str, ...]:
    """The values that the shipped cues of a tag have; the empty one if it needs none."""
    return tuple(sorted({cue.value or "" for cue in load_cues() if cue.tag == T.BY_NAME[tag.upper()]}))


def anchors_for(ontology: Ontology) -> list[str]:
    """Those that a relation can pick: of features and of markers."""
    return sorted(name for name, anchor in ontology.anchors.items() if "Study" in anchor.ancestors - {name})


def worded(ontology: Ontology, edits: Sequence[Sequence[C.Change]]) -> tuple[Ontology, list[Cue], list[list[Problem]]]:
    """The ontology with the practice's phrases, the practice's cues, and the problems of each edit."""
    own: dict[str, Relation] = {}
    cues: list[Cue] = []
    problems: list[list[Problem]] = [[] for _ in edits]
    for edit, found in zip(edits, problems, strict=True):
        for at, change in enumerate(edit):
            try:
                if isinstance(change, C.Phrase | C.Cue | C.Heading):
                    if not any(map(str.isalpha, spelling_key(change.phrase))):
                        raise EditError(f"“{change.phrase}” has no letter")
                    cues.append(_cue(change, ontology, own))
            except EditError as error:
                found.append(Problem(at, None, str(error)))
    new = {name: each._replace(phrases=()) for name, each in own.items() if name not in ontology.relations}
    return replace(ontology, relations=ontology.relations | new, own=own, anchored=frozenset(new)), cues, problems


def _cue(change: C.Phrase | C.Cue | C.Heading, ontology: Ontology, own: dict[str, Relation]) -> Cue:
    if isinstance(change, C.Heading):
        if change.section not in list(Section):
            raise EditError(f"a heading's section is one of {', '.join(Section)}")
        return Cue(change.phrase, T.HEADING, change.section)
    if isinstance(change, C.Cue):
        if change.tag not in CUES:
            raise EditError(f"a cue is one of {', '.join(CUES)}")
        if (change.value or "") not in (values := cue_values(change.tag)):
            choices = ", ".join(value or "none" for value in values)
            raise EditError(f"the value of the cue {change.tag} is one of: {choices}")
        return Cue(change.phrase, T.BY_NAME[change.tag.upper()], change.value)
    if not (relation := ontology.relations.get(change.relation)):
        raise EditError(f"a relation is one of {', '.join(ontology.relations)}")
    if change.anchor and change.anchor != relation.anchor:
        if change.anchor not in anchors_for(ontology):
            raise EditError(f"a relation's anchor is one of {', '.join(anchors_for(ontology))}")
        relation = relation._replace(name=f"{relation.name}As{change.anchor}", anchor=change.anchor)
    earlier = own[relation.name].phrases if relation.name in own else ()
    own[relation.name] = relation._replace(phrases=(*earlier, change.phrase))
    return Cue(change.phrase, T.BY_NAME[relation.syntax.upper()], relation.name)
