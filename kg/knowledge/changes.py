"""What a practice may change in the shipped knowledge. Concepts are named by any of their spellings."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from kg.errors import EditError


class _Change(
    msgspec.Struct, frozen=True, tag_field="do", tag=str.lower, forbid_unknown_fields=True, omit_defaults=True
):
    pass


class Add(_Change, frozen=True):
    label: str
    parents: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    kind: str | None = None  # without it, the parents'
    behavior: str | None = None
    site: str | None = None

    def __str__(self) -> str:
        under = f" under {_quoted(self.parents)}" if self.parents else ""
        spelled = f", also spelled {_quoted(self.spellings)}" if self.spellings else ""
        return f"add “{self.label}”{under}{spelled}"


class Spell(_Change, frozen=True):
    concept: str
    spelling: str

    def __str__(self) -> str:
        return f"read “{self.spelling}” as “{self.concept}”"


class Unspell(_Change, frozen=True):
    concept: str
    spelling: str

    def __str__(self) -> str:
        return f"no longer read “{self.spelling}” as “{self.concept}”"


class Code(_Change, frozen=True):
    concept: str
    code: str

    def __str__(self) -> str:
        return f"give “{self.concept}” the code {self.code}"


class Uncode(_Change, frozen=True):
    concept: str
    code: str

    def __str__(self) -> str:
        return f"take the code {self.code} from “{self.concept}”"


class Rename(_Change, frozen=True):
    concept: str
    label: str

    def __str__(self) -> str:
        return f"rename “{self.concept}” to “{self.label}”"


class Move(_Change, frozen=True):
    concept: str
    parents: tuple[str, ...]

    def __str__(self) -> str:
        return f"move “{self.concept}” under {_quoted(self.parents)}"


class Merge(_Change, frozen=True):
    concept: str
    into: str

    def __str__(self) -> str:
        return f"merge “{self.concept}” into “{self.into}”"


class Retire(_Change, frozen=True):
    concept: str

    def __str__(self) -> str:
        return f"retire “{self.concept}”"


class Phrase(_Change, frozen=True):
    """Words that state one of the ontology's relations, perhaps with another anchor than its own."""

    phrase: str
    relation: str
    anchor: str | None = None

    def __str__(self) -> str:
        return f"read “{self.phrase}” as the relation {self.relation}" + f", anchored in {self.anchor}" * bool(
            self.anchor
        )


class Cue(_Change, frozen=True):
    phrase: str
    tag: str
    value: str | None = None

    def __str__(self) -> str:
        return f"read “{self.phrase}” as the cue {self.tag}" + f" ({self.value})" * bool(self.value)


class Heading(_Change, frozen=True):
    phrase: str
    section: str

    def __str__(self) -> str:
        return f"read “{self.phrase}” as a heading of the section {self.section}"


Change = Add | Spell | Unspell | Code | Uncode | Rename | Move | Merge | Retire | Phrase | Cue | Heading


def as_changes(plain: Any) -> tuple[Change, ...]:
    """From JSON's lists and objects, such as `[{"do": "spell", "concept": "necrosis", "spelling": "dead zone"}]`."""
    try:
        return msgspec.convert(plain, tuple[Change, ...])
    except msgspec.ValidationError as error:
        raise EditError(f"not a list of changes: {error}") from None


def tidied(changes: Iterable[Change]) -> tuple[Change, ...]:
    """With single spaces, as a phrase may be copied from across a line break."""

    def tidy(value: Any) -> Any:
        return " ".join(value.split()) if isinstance(value, str) else list(map(tidy, value))

    plain = ({name: tidy(value) for name, value in msgspec.to_builtins(each).items()} for each in changes)
    return as_changes(list(plain))


def texts_of(change: Change) -> list[str]:
    values = filter(None, msgspec.structs.astuple(change))
    return [text for value in values for text in ((value,) if isinstance(value, str) else value)]


def summary(changes: Sequence[Change], most: int = 3) -> str:
    more = f"; and {len(changes) - most:,} more" if changes[most:] else ""
    return "; ".join(map(str, changes[:most])) + more


def _quoted(texts: Iterable[str]) -> str:
    return ", ".join(f"“{text}”" for text in texts)
