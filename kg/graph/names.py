"""The graph's IRIs, and terms as N-Quads writes them."""

import hmac
from functools import lru_cache
from urllib.parse import quote

from pyoxigraph import Literal

from kg.knowledge.ontology import DPO, DPV
from kg.knowledge.spelling import term_name

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"
PREFIXES = {"dpo": DPO, "dpv": DPV, "rdf": RDF, "rdfs": RDFS, "skos": SKOS, "xsd": XSD}

ONTOLOGY_GRAPH = "urn:pathkg:dpo"
TYPE = f"<{RDF}type>"


def report_iri(report_id: str) -> str:
    return f"urn:pathkg:report:{quote(report_id, safe='')}"


def patient_iri(patient: str, key: bytes) -> str:
    """The same for all of a patient's reports in one workspace, and of no use without its key."""
    return f"urn:pathkg:patient:{hmac.digest(key, patient.encode(), 'sha256')[:16].hex()}"


def pathologist_iri(pathologist: str, key: bytes) -> str:
    name = f"pathologist\n{pathologist.casefold()}"
    return f"urn:pathkg:pathologist:{hmac.digest(key, name.encode(), 'sha256')[:16].hex()}"


@lru_cache(maxsize=1024)
def dpo(name: str) -> str:
    return f"<{DPO}{name}>"


@lru_cache(maxsize=1 << 16)
def dpv(label: str) -> str:
    return f"<{DPV}{term_name(label)}>"


@lru_cache(maxsize=1 << 12, typed=True)
def literal(value: str | int | float) -> str:
    if isinstance(value, float):
        return f'"{value:.6f}"^^<{XSD}decimal>'
    return str(Literal(value))
