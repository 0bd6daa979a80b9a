"""Several forms side by side, as pathologists write them: `ER+/HER2- breast carcinoma with necrosis`.

A phrase is read only where it can mean one thing: a tumor, with results that all hold of it.
"""

import re
from collections.abc import Callable
from itertools import chain

from kg.cohorts.criteria import And, Criteria, CriteriaError, Criterion, leaves
from kg.knowledge.vocabulary import Vocabulary

_LONGEST = 24  # words
_GAP = re.compile(r",? |,|(?<=[+-])/")
_JOINT = re.compile(r"(?i)(with |of (?:the )?)?(.+)")
_OBSERVED = ("present", "absent", "possible", "history")

_Part = tuple[str, Criteria]  # the word that joins it on, and the form


def read_phrase(typed: str, read: Callable[[str], Criteria], vocabulary: Vocabulary) -> And | None:
    """None unless the text is such a phrase. `read` reads one form."""
    parts = _fewest_forms(typed, read)
    if not parts or parts[0][0] or len(parts) < 2:
        return None
    forms: list[Criteria] = []
    tumors, sites, in_name = 0, [], True
    for joint, form in parts:
        named = [criterion for criterion, _ in leaves(form) if criterion.edges[0] in _OBSERVED]
        kind = vocabulary.concepts[str(named[0].values[0])].kind if named else None
        if kind == "site" and in_name and joint != "with" and named[0].edges == ("present",):
            sites.append(named[0].values[0])
            form = read(f'site = "{sites[-1]}"')
        elif joint == "of" or kind == "site":
            return None
        elif joint == "with" or (forms and named and named[0].edges == ("absent",)):
            in_name = False
        elif kind == "diagnosis" and in_name and named[0].edges == ("present",):
            tumors += 1
        elif named:
            return None
        forms.append(form)
    if tumors > 1 or len(sites) > tumors:
        return None
    phrase = And(tuple(chain.from_iterable(form.parts if isinstance(form, And) else (form,) for form in forms)))
    if sites and any(isinstance(part, Criterion) and part.values == ("metastatic",) for part in phrase.parts):
        raise CriteriaError(
            f"say where the metastasis came from (site = {sites[0]}) or where it was found (specimen = {sites[0]})"
        )
    return phrase


def _fewest_forms(typed: str, read: Callable[[str], Criteria]) -> list[_Part] | None:
    gaps = [*(gap.span() for gap in _GAP.finditer(typed)), (len(typed), len(typed))]
    if len(gaps) > _LONGEST:
        return None
    best: dict[int, list[_Part]] = {0: []}  # by where the rest starts
    for end, following in gaps:
        for start in sorted(best, key=lambda at: (len(best[at]), -at)):
            if found := _JOINT.fullmatch(typed, start, end):
                try:
                    best[following] = [*best[start], ((found[1] or "").lower().partition(" ")[0], read(found[2]))]
                    break
                except CriteriaError:
                    continue
    return best.get(len(typed))
