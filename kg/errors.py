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
