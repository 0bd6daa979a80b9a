from importlib.resources import files

import owlready2

from kg.graph.owl import merged_ontology

OWL = files("kg.data.ontology") / "dpo.owl"


def test_the_merged_file_is_current():
    assert OWL.read_bytes() == merged_ontology(), "run make ontology"


def test_it_opens_in_owlready2_with_a_label_and_a_definition_for_everything():
    world = owlready2.World()
    with OWL.open("rb") as file:
        ontology = world.get_ontology("urn:pathkg:dpo#").load(fileobj=file)
    assert world["urn:pathkg:dpo#Finding"] in world["urn:pathkg:dpo#IHCStudy"].ancestors()
    assert world["urn:pathkg:dpo#about"].range == [world["urn:pathkg:dpo#Tumor"]]
    definition = world["http://www.w3.org/2004/02/skos/core#definition"]
    ours = [
        entity
        for entity in (*ontology.classes(), *ontology.properties(), *ontology.individuals())
        if entity.iri.startswith("urn:pathkg:dpo#")
    ]
    assert len(ours) > 100
    assert [entity.iri for entity in ours if not (entity.label and definition[entity])] == []
