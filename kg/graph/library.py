"""The shipped queries, which users run by name."""

import re
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import NamedTuple

from kg.graph.names import dpv, literal
from kg.graph.sparql import QueryError
from kg.knowledge.vocabulary import Vocabulary

# A parameter is a line such as `VALUES ?disease { dpv:lymphoma }`, so a query also runs as it stands.
_PARAMETER = re.compile(r'(VALUES \?(\w+) \{ )(dpv:[\w-]+|"[^"\n]*"|\d+(?:\.\d+)?)(?= \})')


class ShippedQuery(NamedTuple):
    question: str
    text: str

    @property
    def parameters(self) -> dict[str, str]:
        return {name: default for _, name, default in _PARAMETER.findall(self.text)}


def shipped_queries() -> dict[str, ShippedQuery]:
    texts = {file.name: file for file in files("kg.data.queries").iterdir() if file.name.endswith(".rq")}
    return {name.removesuffix(".rq"): _shipped(texts[name].read_text(encoding="utf-8")) for name in sorted(texts)}


def _shipped(text: str) -> ShippedQuery:
    return ShippedQuery(text.partition("\n")[0].removeprefix("# "), text)


def with_parameters(text: str, values: Mapping[str, str], vocabulary: Callable[[], Vocabulary]) -> str:
    """The query with these values for its parameters. Each becomes a term of the same kind as the default."""
    known = ShippedQuery("", text).parameters
    if unknown := values.keys() - known.keys():
        raise QueryError(f"the query has no parameter {min(unknown)}; it has {', '.join(known) or 'none'}")

    def term(default: str, value: str) -> str:
        if default.startswith('"'):
            return literal(value)
        if default.startswith("dpv:"):
            if not (concept := vocabulary().find(value)):
                raise QueryError(f"the vocabulary has no term {value!r}")
            return dpv(concept.label)
        if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
            raise QueryError(f"{value!r} is not a number")
        return value

    return _PARAMETER.sub(lambda at: at[1] + term(at[3], str(values[at[2]])) if at[2] in values else at[0], text)
