"""Importing terminologies into a workspace's vocabulary, and its ontology as OWL."""

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pyoxigraph import Triple

from kg.errors import OntologyError
from kg.graph.schema import ontology_quads
from kg.knowledge.changes import Add, Change, Code, Move, Spell
from kg.ontologies.export import FORMATS, as_owl, class_tree, written
from kg.ontologies.files import read_terms, syntax_of
from kg.ontologies.plan import Aside, Choice, Plan, make_plan
from kg.ontologies.rdf import quads_of
from kg.ontologies.terms import MAX_FILE
from kg.pipeline import Pipeline

if TYPE_CHECKING:
    from kg.ontologies.reasoning import Verdict
    from kg.workspace.editor import Applied, Editor, Preview

type File = str | os.PathLike[str] | tuple[str, bytes]  # a path, or an upload's name and content


class Import(NamedTuple):
    """What importing a file would do."""

    name: str
    plan: Plan
    preview: Preview | None  # None where it changes nothing

    def as_json(self) -> dict[str, Any]:
        return self.plan.counts() | {
            "changes": [str(each) for each in self.plan.changes if not isinstance(each, Code)],
            "held": [each._asdict() for each in self.plan.held],
            "refused": [each._asdict() for each in self.plan.refused],
            "preview": self.preview and self.preview.as_json(),
        }


class Ontologies:
    def __init__(self, editor: Editor, pipeline: Callable[[], Pipeline]) -> None:
        self._editor, self._pipeline = editor, pipeline

    def plan(
        self, file: File, *, branches: Iterable[str] = (), parent: str | None = None, allow: Collection[str] = ()
    ) -> Import:
        """Reads an OBO, OWL or SKOS file, and changes nothing."""
        name, data = _read(file)
        plan = make_plan(read_terms(name, data), Choice(tuple(branches), parent, allow), self._pipeline())
        while problems := plan.changes and self._editor.problems(plan.changes):
            unfit = {problem.change: problem.message for problem in problems}
            plan.refused += (_aside(plan.changes[at], why) for at, why in unfit.items())
            plan.changes = [change for at, change in enumerate(plan.changes) if at not in unfit]
        return Import(name, plan, self._editor.preview(plan.changes) if plan.changes else None)

    def apply(self, planned: Import, *, base: int | None = None) -> Applied | None:
        """As one edit, which can be undone. It is refused if the same terms were edited since the plan, or `base`."""
        if not planned.preview:
            return None
        base = planned.preview.revision if base is None else base
        return self._editor.apply(planned.plan.changes, note=f"import of {planned.name}", base=base)

    def export(self, form: str = "owl") -> bytes:
        """The ontology and the vocabulary with its edits, as RDF/XML (`owl`) or Turtle (`ttl`)."""
        if form not in FORMATS:
            raise OntologyError(f"the format is one of {', '.join(FORMATS)}")
        return written(self._triples(), form)

    def check(self, files: Iterable[File] = ()) -> Verdict:
        """Asks HermiT about the export, together with any more RDF files, such as report graphs."""
        from kg.ontologies.reasoning import reason

        triples = class_tree(self._triples())
        for name, data in map(_read, files):
            try:
                triples += (quad.triple for quad in quads_of(data, syntax_of(name, data)))
            except OntologyError as error:
                raise OntologyError(f"{name}: {error}") from None
        return reason(triples)

    def _triples(self) -> list[Triple]:
        pipeline = self._pipeline()
        return as_owl(ontology_quads(pipeline.knowledge, f"{pipeline.extractor_version}-{pipeline.vocabulary_version}"))


def _read(file: File) -> tuple[str, bytes]:
    if isinstance(file, tuple):
        return Path(file[0]).name, file[1]
    path = Path(file).expanduser()
    try:
        if path.stat().st_size > MAX_FILE:
            raise OntologyError(f"{path.name}: larger than {MAX_FILE // 10**6} MB; import a slim or an extract of it")
        return path.name, path.read_bytes()
    except OSError as error:
        raise OntologyError(f"{path} can't be read: {error.strerror}") from None


def _aside(change: Change, why: str) -> Aside:
    match change:
        case Spell(concept, text) | Code(concept, text):
            return Aside(text, concept, why)
        case Add(label) | Move(label):
            return Aside(label, label, why)
    return Aside(str(change), "", why)
