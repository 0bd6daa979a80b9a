"""A practice's edits, replayed over the shipped vocabulary.

Replaying never fails. A change that doesn't fit is noted as a problem and settled in the practice's favor, or else left
out. So a new edit is refused for its problems, while an old one outlives an upgrade that contradicts it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from kg.knowledge import changes as C
from kg.knowledge.reserved import reserved_labels
from kg.knowledge.spelling import spelling_key, term_name
from kg.knowledge.tables import listed
from kg.knowledge.vocabulary import CHOICES, INHERITED, Draft, Vocabulary

ROOTS = {
    "diagnosis": "disease", "feature": "morphologic feature", "cell": "cell", "marker": "biomarker",
    "site": "anatomic site", "procedure": "procedure", "method": "test method",
}  # fmt: skip
_REFERENCES = ("parents", "related", "marks", "site")
_CODE = re.compile(r"[A-Za-z][\w.-]*:[^\s|]+")
_PLACE = "an edit"


class Problem(NamedTuple):
    change: int  # its place among the changes of its edit
    spelling: str | None  # where only this spelling is at fault
    message: str


class _Unfit(Exception):
    """The change is left out."""


def overlaid(draft: Draft, edits: Sequence[Sequence[C.Change]]) -> tuple[Vocabulary, list[list[Problem]]]:
    """The vocabulary, and the problems of each edit."""
    overlay = _Overlay(draft)
    problems = [overlay.replay(edit) for edit in edits]
    vocabulary = draft.vocabulary()
    aliases = {
        name: vocabulary.concepts[label].name
        for name, label in draft.names.items()
        if name != vocabulary.concepts[label].name
    }
    return replace(vocabulary, aliases=aliases, dropped=tuple(overlay.dropped)), problems


class _Overlay:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.dropped: list[str] = []
        self._problems: list[Problem] = []
        self._at = 0
        draft.resolve(_REFERENCES)

    @cached_property
    def _referrers(self) -> dict[str, set[str]]:
        """For each label, at least the concepts that name it."""
        found = defaultdict(set)
        for label in self.draft.rows:
            for column in _REFERENCES:
                for other in self._list(label, column):
                    found[other].add(label)
        return found

    def _naming(self, label: str) -> list[str]:
        return [other for other in self._referrers[label] if other in self.draft.rows]

    def replay(self, edit: Sequence[C.Change]) -> list[Problem]:
        self._problems = []
        for at in self._parents_first(edit):
            self._at = at
            try:
                self._apply(edit[at])
            except _Unfit as error:
                self._note(str(error))
        return sorted(self._problems, key=lambda problem: problem.change)

    def _parents_first(self, edit: Sequence[C.Change]) -> Iterable[int]:
        """In their order, except that a concept which the edit adds later is added when it is first needed."""
        added = {
            spelling_key(name): at
            for at, change in reversed(list(enumerate(edit)))
            if isinstance(change, C.Add)
            for name in (change.label, *change.spellings)
        }
        seen: set[int] = set()
        for first in range(len(edit)):
            stack = [] if first in seen else [first]
            while stack:
                seen.add(stack[-1])
                change = edit[stack[-1]]
                named = (*change.parents, change.site or "") if isinstance(change, C.Add) else ()
                waiting = {added.get(spelling_key(name)) for name in named if not self._find(name)} - seen
                if needed := [at for at in waiting if at is not None]:
                    stack.append(min(needed))
                else:
                    yield stack.pop()

    def _apply(self, change: C.Change) -> None:
        match change:
            case C.Add():
                self._add(change)
            case C.Spell(concept, spelling):
                self._spell(self._label(concept), spelling)
            case C.Unspell(concept, spelling):
                self._unspell(self._label(concept), spelling)
            case C.Code(concept, code):
                self._code(self._label(concept), code)
            case C.Uncode(concept, code):
                if code not in (codes := self._list(label := self._label(concept), "codes")):
                    raise _Unfit(f"“{label}” has no code {code}")
                self._set(label, "codes", (each for each in codes if each != code))
            case C.Rename(concept, label):
                self._rename(self._label(concept), label)
            case C.Move(concept, parents):
                self._move(self._label(concept), list(map(self._label, parents)))
            case C.Merge(concept, into):
                self._merge(self._label(concept), self._label(into))
            case C.Retire(concept):
                self._retire(self._label(concept))

    def _add(self, change: C.Add) -> None:
        for column, value in (("kind", change.kind), ("behavior", change.behavior)):
            if value and value not in CHOICES[column]:
                raise _Unfit(f"{column} is one of {', '.join(CHOICES[column])}")
        parents = [label for name in change.parents if (label := self._wanted(name))]
        if label := self._find(change.label):
            if not self._lineage(label) >= set(parents) or change.kind not in (None, self._inherited(label, "kind")):
                means = "exists already" if label == change.label else f"already means “{label}”"
                self._note(f"“{change.label}” {means}, under “{'”, “'.join(self._list(label, 'parents')) or label}”")
            self.draft.own.add(spelling_key(change.label))
        else:
            label = change.label
            kind = change.kind or (self._inherited(parents[0], "kind") if parents else "feature")
            fitting = [parent for parent in parents if self._inherited(parent, "kind") == kind]
            for parent in sorted({*parents} - {*fitting}):
                self._note(
                    f"“{label}” is a {kind}, so it can't be under the {self._inherited(parent, 'kind')} “{parent}”"
                )
            self._claim(label, label)
            site = self._wanted(change.site) if change.site else None
            if site and self._inherited(site, "kind") != "site":
                self._note(f"“{site}” is no site")
                site = None
            cells = {"label": label, "behavior": change.behavior}
            self.draft.rows[label] = _PLACE, {name: value for name, value in cells.items() if value}
            self._set(label, "parents", fitting or [ROOTS[kind]])
            self._set(label, "site", [site] if site else [])
        for spelling in change.spellings:
            self._spell(label, spelling)
        for code in change.codes:
            self._code(label, code)

    def _claim(self, new: str, label: str) -> None:
        """Makes `new` a spelling and a name of the concept."""
        if not (key := spelling_key(new)) or not any(map(str.isalpha, key)):
            raise _Unfit(f"“{new}” has no letter")
        if (other := self.draft.names.get(term_name(new), label)) != label:
            raise _Unfit(f"“{new}” would have the same name in the graph as “{other}”")
        self.draft.names[term_name(new)] = label
        self.draft.spellings[key] = new, label
        self.draft.own.add(key)

    def _spell(self, label: str, spelling: str) -> None:
        key, other = spelling_key(spelling), self._find(spelling)
        if not any(map(str.isalpha, key)):
            return self._note(f"“{spelling}” has no letter", spelling)
        if other and other != label:
            self._note(f"“{spelling}” already means “{other}”", spelling)
            if key == spelling_key(other):
                return None
            self._unspell(other, spelling)
        if other != label:
            self.draft.spellings[key] = spelling, label
            self.draft.own.add(key)
            self._set(label, "synonyms", (*self._list(label, "synonyms"), spelling))
        return None

    def _unspell(self, label: str, spelling: str) -> None:
        if self._find(spelling) != label:
            raise _Unfit(f"“{spelling}” is no spelling of “{label}”")
        if (key := spelling_key(spelling)) == spelling_key(label):
            raise _Unfit(f"“{spelling}” is the concept's label; rename or retire it instead")
        self._drop(key)
        self._set(label, "synonyms", (each for each in self._list(label, "synonyms") if spelling_key(each) != key))

    def _drop(self, key: str) -> None:
        spelling = self.draft.spellings.pop(key)[0]
        self.dropped += [] if key in self.draft.own else [spelling]
        self.draft.own.discard(key)

    def _code(self, label: str, code: str) -> None:
        if not _CODE.fullmatch(code):
            return self._note(f"“{code}” is no code such as NCIT:C4194")
        if not code.startswith("ICDO:"):
            return self._set(label, "codes", (*self._list(label, "codes"), code))
        is_site = self._inherited(label, "kind") == "site"
        if not re.fullmatch(r"C\d\d(?:\.\d)?" if is_site else r"[89]\d{3}/\d", code[5:]):
            return self._note(f"“{code}” is no ICD-O code such as {'ICDO:C50.9' if is_site else 'ICDO:8500/3'}")
        return self._set(label, "codes", (code, *self._list(label, "codes")))  # the first one is the concept's

    def _rename(self, label: str, new: str) -> None:
        if new == label:
            return
        self._must_be_free(label, "renamed")
        if (other := self._find(new)) not in (None, label):
            raise _Unfit(f"“{new}” already means “{other}”; merge the two if they are the same")
        name, was_own = self.draft.name_of(label), spelling_key(new) in self.draft.own
        self._claim(new, label)
        if other and not was_own:  # a shipped spelling keeps the way in which it is matched
            self.draft.own.discard(spelling_key(new))
        self.draft.rows[new] = _PLACE, self.draft.rows[label][1] | {"label": new, "name": name}
        self._set(new, "synonyms", (each for each in (label, *self._list(label, "synonyms")) if each != new))
        for column in _REFERENCES:
            self._set(new, column, self._list(label, column))
        self._redirect(label, new)

    def _move(self, label: str, parents: list[str]) -> None:
        if not parents:
            raise _Unfit(f"“{label}” needs a parent")
        for parent in parents:
            self._must_be_alike(label, parent)
            if label in self._lineage(parent):
                raise _Unfit(f"that would make a cycle: “{parent}” is “{label}” or a narrower term of it")
        self._set(label, "parents", parents)

    def _merge(self, label: str, into: str) -> None:
        if label == into:
            raise _Unfit(f"both are “{label}” already")
        self._must_be_free(label, "merged into another")
        self._must_be_alike(label, into)
        others = [parent for parent in self._list(into, "parents") if parent != label]
        if between := [parent for parent in others if label in self._lineage(parent)]:
            raise _Unfit(f"that would make a cycle: “{between[0]}” stands between “{label}” and “{into}”")
        self._bequeath(label)
        if label in self._list(into, "parents"):
            self._set(into, "parents", _replaced(self._list(into, "parents"), label, self._list(label, "parents")))
        self._set(into, "synonyms", (*self._list(into, "synonyms"), label, *self._list(label, "synonyms")))
        codes = (code for code in self._list(label, "codes") if not code.startswith("ICDO:"))  # it keeps its own
        self._set(into, "codes", (*self._list(into, "codes"), *codes))
        self._redirect(label, into)

    def _retire(self, label: str) -> None:
        """Its narrower terms move up to its parents."""
        self._must_be_free(label, "retired")
        self._bequeath(label)
        for key in [key for key, (_, other) in self.draft.spellings.items() if other == label]:
            self._drop(key)
        for name in [name for name, other in self.draft.names.items() if other == label]:
            del self.draft.names[name]
        self._replace_references(label, {"parents": self._list(label, "parents")})

    def _bequeath(self, label: str) -> None:
        """Before a concept goes, its children get what they had from it."""
        own = self.draft.rows[label][1]
        icdo = [code for code in self._list(label, "codes") if code.startswith("ICDO:")][:1]
        for child in self._naming(label):
            row = self.draft.rows[child][1]
            if self._list(child, "parents")[:1] == (label,):
                for column in INHERITED:
                    if column in own and column not in row:
                        self._set(child, column, [own[column]])
                if icdo and "ICDO:" not in row.get("codes", ""):
                    self._set(child, "codes", (*self._list(child, "codes"), *icdo))

    def _redirect(self, old: str, new: str) -> None:
        spellings = self.draft.spellings
        spellings |= {key: (spelling, new) for key, (spelling, label) in spellings.items() if label == old}
        self.draft.names |= {name: new for name, label in self.draft.names.items() if label == old}
        self._replace_references(old, dict.fromkeys(_REFERENCES, (new,)))

    def _replace_references(self, old: str, new: dict[str, tuple[str, ...]]) -> None:
        del self.draft.rows[old]
        for label in self._naming(old):
            for column in _REFERENCES:
                if old in (named := self._list(label, column)):
                    labels = _replaced(named, old, new.get(column, ()))
                    self._set(label, column, (each for each in labels if each != label))

    def _must_be_free(self, label: str, done: str) -> None:
        if label in reserved_labels():
            raise _Unfit(f"the reader's own rules name “{label}”, so it can't be {done}; it can take more spellings")

    def _must_be_alike(self, label: str, other: str) -> None:
        kind, other_kind = self._inherited(label, "kind"), self._inherited(other, "kind")
        if kind != other_kind:
            raise _Unfit(f"“{label}” is a {kind}, but “{other}” is a {other_kind}")

    def _find(self, spelling: str) -> str | None:
        return found[1] if (found := self.draft.spellings.get(spelling_key(spelling))) else None

    def _label(self, spelling: str) -> str:
        if not (label := self._find(spelling)):
            raise _Unfit(f"the vocabulary has no term “{spelling}”")
        return label

    def _wanted(self, spelling: str) -> str | None:
        """Like `_label`, for a term that the change can do without."""
        try:
            return self._label(spelling)
        except _Unfit as error:
            self._note(str(error))
            return None

    def _list(self, label: str, column: str) -> tuple[str, ...]:
        return listed(self.draft.rows[label][1].get(column))

    def _set(self, label: str, column: str, values: Iterable[str]) -> None:
        row = self.draft.rows[label][1]
        if cell := "|".join(dict.fromkeys(values)):
            row[column] = cell
            for other in listed(cell) if column in _REFERENCES and "_referrers" in vars(self) else ():
                self._referrers[other].add(label)
        else:
            row.pop(column, None)

    def _inherited(self, label: str, column: str) -> str:
        while column not in self.draft.rows[label][1]:
            label = self._list(label, "parents")[0]
        return self.draft.rows[label][1][column]

    def _lineage(self, label: str) -> set[str]:
        found, waiting = {label}, [label]
        while waiting:
            parents = set(self._list(waiting.pop(), "parents")) - found
            found |= parents
            waiting += parents
        return found

    def _note(self, message: str, spelling: str | None = None) -> None:
        self._problems.append(Problem(self._at, spelling, message))


def _replaced(labels: Iterable[str], old: str, new: Sequence[str]) -> list[str]:
    return [each for label in labels for each in (new if label == old else (label,))]
