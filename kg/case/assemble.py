"""From findings to the case: what stands, which tumors there are, and their fields."""

from collections.abc import Collection
from dataclasses import replace

from kg.case.facts import Facts, is_background
from kg.case.fields import derive_fields
from kg.case.phases import supersede
from kg.case.roles import settle_roles
from kg.case.ties import tie_findings
from kg.case.tumors import find_tumors
from kg.knowledge.knowledge import Knowledge
from kg.model import Case, Extraction, Tumor


def assemble_case(extraction: Extraction, knowledge: Knowledge, settled: Collection[int] = ()) -> Case:
    """`settled` are the indexes of findings that a curator has decided, and which no phase supersedes."""
    triples, stated, specimens = extraction
    facts = Facts(stated, {specimen.label: specimen for specimen in specimens}, knowledge.vocabulary, triples)
    facts = replace(facts, findings=supersede(facts))
    if settled:
        facts = replace(
            facts, findings=tuple(stated[at] if at in settled else f for at, f in enumerate(facts.findings))
        )
    lesions = find_tumors(facts, knowledge)
    findings = settle_roles(facts.findings, [lesion.concept for lesion in lesions], knowledge.vocabulary)
    facts = replace(facts, findings=findings)
    if not lesions:
        own = [number for number, finding in enumerate(findings) if not is_background(finding)]
        return Case(triples, findings, specimens, (), derive_fields(facts, own, None, knowledge))
    tumors = tuple(
        Tumor(
            lesion.concept, lesion.behavior, lesion.origin, lesion.place.site, tuple(filter(None, lesion.specimens)),
            about, unsure, derive_fields(facts, about, lesion, knowledge),
        )
        for lesion, (about, unsure) in zip(lesions, tie_findings(facts, lesions), strict=True)
    )  # fmt: skip
    return Case(triples, findings, specimens, tumors, tumors[0].fields)
