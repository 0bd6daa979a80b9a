"""From findings to the case: what stands, which tumors there are, and their fields."""

from kg.case.fields import derive_fields
from kg.case.phases import supersede
from kg.case.roles import settle_roles
from kg.case.ties import tie_findings
from kg.case.tumors import group_tumors
from kg.knowledge.knowledge import Knowledge
from kg.model import Case, Extraction, Role, Tumor


def assemble_case(extraction: Extraction, knowledge: Knowledge) -> Case:
    triples, _, specimens = extraction
    vocabulary = knowledge.vocabulary
    findings = supersede(extraction.findings, specimens, vocabulary)
    groups = group_tumors(findings, specimens, knowledge)
    findings = settle_roles(findings, [group.concept for group in groups], vocabulary)
    tumors = []
    for group, (about, unsure) in zip(groups, tie_findings(findings, groups, specimens, vocabulary), strict=True):
        fields = derive_fields(findings, about, group, vocabulary)
        parts = tuple(label for label in group.specimens if label)
        tumors.append(Tumor(group.concept, group.behavior, group.origin, group.site, parts, about, unsure, fields))
    if tumors:
        return Case(triples, findings, specimens, tuple(tumors), tumors[0].fields)
    own = tuple(
        n for n, finding in enumerate(findings) if not finding.subject or finding.subject.role is not Role.BACKGROUND
    )
    return Case(triples, findings, specimens, (), derive_fields(findings, own, None, vocabulary))
