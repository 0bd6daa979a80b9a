"""The curator's pages. They show what is there; their scripts make changes through the API."""

from flask import Blueprint, render_template, request

from kg.archive import Access
from kg.errors import EditError
from kg.knowledge.wording import CUES, anchors_for, cue_values
from kg.model import Section
from service.web.access import needs, workspace
from service.web.arguments import whole_number
from service.web.pages.common import Page

routes = Blueprint("vocabulary", __name__)

_ITEMS = 15


@routes.get("/vocabulary")
@needs(Access.READER, None, menu="Vocabulary")
def page() -> str:
    editor, ontology, error = workspace().editor, workspace().pipeline.ontology, None
    try:
        found = editor.browse(request.args.get("term"))
    except EditError as refusal:
        found, error = editor.browse(), refusal
    cues = {tag: (meaning, cue_values(tag)) for tag, meaning in CUES.items()}
    choices = {"relations": _relations(), "anchors": anchors_for(ontology), "cues": cues, "sections": list(Section)}
    return render_template("vocabulary.html", **found, **choices, error=error)


@routes.get("/queue")
@needs(Access.CURATOR, "view queue", menu="Queue")
def queue() -> str:
    rejected, offset = request.args.get("show") == "rejected", whole_number("offset", 0)
    revision, items = workspace().editor.revision(), workspace().queue.items(_ITEMS + 1, offset, rejected=rejected)
    return render_template(
        "queue.html",
        items=[item.as_json() for item in items[:_ITEMS]],
        more=len(items) > _ITEMS,
        offset=offset,
        rejected=rejected,
        revision=revision,
        relations=_relations(),
        stale=workspace().status().stale if not items else 0,
    )


@routes.get("/edits")
@needs(Access.CURATOR, None)
def edits() -> str:
    editor = workspace().editor
    return render_template("edits.html", page=Page(editor.history(), 50), conflicts=editor.conflicts())


@routes.get("/corrections")
@needs(Access.CURATOR, "view corrections")
def corrections() -> str:
    made = workspace().corrections
    page = Page(made.reports(), 50)
    return render_template("corrections.html", page=page, corrections=[c for key in page.items for c in made.list(key)])


def _relations() -> dict[str, str]:
    """Each with some of its phrases."""
    relations = workspace().pipeline.ontology.relations.items()
    return {name: ", ".join(relation.phrases[:3]) for name, relation in relations if relation.phrases}
