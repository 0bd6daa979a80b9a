from kg.knowledge.knowledge import Knowledge
from kg.model import Case, Extraction


def assemble_case(extraction: Extraction, knowledge: Knowledge) -> Case:
    return Case(*extraction, (), {})
