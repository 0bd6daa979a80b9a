"""A concept keeps its name in the graph through a rename, and answers to the names of those merged into it."""

import re
from collections.abc import Mapping

from kg.knowledge.ontology import DPV

_IRI = re.compile(rf"<{DPV}([^>]+)>(?= <)")
# The tokens of SPARQL that may hold a name or hide one.
_TOKEN = re.compile(
    r"""
    (?s: \"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\" | '''(?:[^'\\]|\\.|'(?!''))*+''' )
  | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' | <(?P<iri>[^<>"\s]*+)> | \#[^\n]*+
  | (?<![\w.:-])(?P<prefix>[\w.-]*+):(?P<name>[\w-]++)(?![:%\\]|\.[\w-])
    """,
    re.VERBOSE,
)
_DECLARATION = re.compile(r"(?i)\bprefix\s+([\w.-]*):\s*<([^<>\s]*)>")


def with_stable_iris(quads: str, aliases: Mapping[str, str]) -> str:
    return _IRI.sub(lambda found: f"<{DPV}{aliases.get(found[1], found[1])}>", quads) if aliases else quads


def with_stable_names(sparql: str, aliases: Mapping[str, str]) -> str:
    if not aliases:
        return sparql
    prefixes = {"dpv": DPV} | dict(_DECLARATION.findall(sparql))

    def stable(found: re.Match[str]) -> str:
        iri = found["iri"] or prefixes.get(found["prefix"], "") + (found["name"] or "")
        name = aliases.get(iri.removeprefix(DPV)) if iri.startswith(DPV) else None
        return f"<{DPV}{name}>" if name else found[0]

    return _TOKEN.sub(stable, sparql)
