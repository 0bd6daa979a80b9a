"""The `stanza` engine: sentences with a verb are parsed by Stanza, and their trees are walked."""

from collections.abc import Sequence

from kg.knowledge import tags as T
from kg.text.passage import Passage
from kg.triples import grammar
from kg.triples.clause import Clause, Stretch
from kg.triples.stanza_model import StanzaModel
from kg.triples.words import words_of

# A verb, or an article or a pronoun and then a word that may be one
_HAS_VERB = T.pattern(".*? (?:VERB | NOT [WORD PLAIN]) | [THE THEY] [^COLON]*? [WORD PLAIN SIZE] [^COLON]+ $")


class StanzaEngine:
    forks = False  # a GPU's context and PyTorch's threads don't survive it

    def __init__(self, model: StanzaModel) -> None:
        self.model = model

    def identity(self) -> str:
        return f"stanza {self.model.identity()}"

    def check(self) -> None:
        self.model.check()

    def parse(self, passage: Passage, sentences: Sequence[Stretch]) -> list[list[Clause]]:
        from kg.triples.tree import Tree
        from kg.triples.walk import walk

        self.check()  # also for a report without a verb, so that a run doesn't fail halfway
        cut = {each: words_of(passage, *each) for each in sentences if _HAS_VERB.match(passage.tags, *each)}
        parses = dict(zip(cut, self.model.parse([words for words, _ in cut.values()]), strict=True))
        return [
            walk(passage, *each, Tree(cut[each][1], parses[each])) if each in cut else grammar.parse(passage, *each)
            for each in sentences
        ]
