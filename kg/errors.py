"""Errors whose message is meant for the user."""


class PathKGError(Exception):
    """Something that the user can put right; the message says what."""


class KnowledgeError(PathKGError):
    """The vocabulary, a cue list or the ontology is not valid."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class EditError(KnowledgeError):
    """An edit of the vocabulary or a correction of a finding is refused."""


class StaleEdit(EditError):
    """Someone else has changed the same thing since the editor looked at it."""


class RecogniserError(PathKGError):
    """A mark does not fit its sentence, or there is nothing to learn from."""


class OntologyError(PathKGError):
    """An ontology can't be read, imported or checked."""


class EngineError(PathKGError):
    """The engine can read no report at all, as when its model is missing."""
