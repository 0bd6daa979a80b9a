"""What was read from a text, as plain values for JSON."""

from typing import Any

from kg.model import Case, Extraction, Field, Finding, Span

_DETAILS = Finding._fields[Finding._fields.index("status") :]


def as_json(text: str, read: Extraction | Case) -> dict[str, Any]:
    """The triples and findings, and of a case also the specimens, tumors and fields."""

    def quoted(span: Span | None) -> dict[str, Any] | None:
        return span and {"start": span[0], "end": span[1], "text": text[span[0] : span[1]]}

    findings = []
    for finding in read.findings:
        kind, assertion, start, end, concept, subject, value, specimen, section, anchor, relation, cue, *rest = finding
        line = {
            "kind": kind, "assertion": assertion, "start": start, "end": end, "text": text[start:end],
            "concept": concept, "subject": subject and subject._asdict(), "value": value, "specimen": specimen,
            "section": section, "anchor": anchor, "relation": relation, "cue": quoted(cue),
        }  # fmt: skip
        for name, detail in zip(_DETAILS, rest, strict=True):
            if detail or detail == 0:
                line[name] = detail
        findings.append(line)
    triples = [{"subject": quoted(s), "relation": quoted(r), "object": quoted(o)} for s, r, o in read.triples]
    result: dict[str, Any] = {"triples": triples, "findings": findings}
    if isinstance(read, Case):
        result["specimens"] = [specimen._asdict() for specimen in read.specimens]
        result["tumors"] = [tumor._asdict() | {"fields": _fields(tumor.fields)} for tumor in read.tumors]
        result["fields"] = _fields(read.fields)
    return result


def _fields(fields: dict[str, Field]) -> dict[str, Any]:
    return {name: field._asdict() for name, field in fields.items()}
