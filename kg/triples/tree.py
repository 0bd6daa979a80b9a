"""A dependency parse as a tree over a passage's items."""

from collections.abc import Sequence

import networkx as nx

from kg.triples.stanza_model import Arc

ROOT = -1


class Tree:
    """`items` has each word's item. Where an item has several words, the one nearest the root speaks for it."""

    def __init__(self, items: Sequence[int], arcs: Sequence[Arc]) -> None:
        words: nx.DiGraph[int] = nx.DiGraph((arc.head, number) for number, arc in enumerate(arcs, 1))
        self._graph: nx.DiGraph[int] = nx.DiGraph()
        self._graph.add_node(ROOT, role="", upos="")
        for head, number in nx.bfs_edges(words, 0):
            item, arc = items[number - 1], arcs[number - 1]
            if item not in self._graph:
                self._graph.add_node(item, role=arc.role.partition(":")[0], upos=arc.upos)
                self._graph.add_edge(items[head - 1] if head else ROOT, item)

    def role(self, item: int) -> str:
        """Without its subtype, in which treebanks differ: `nsubj` for `nsubj:pass`."""
        return str(self._graph.nodes[item]["role"]) if item in self._graph else ""

    def is_verb(self, item: int) -> bool:
        return item in self._graph and self._graph.nodes[item]["upos"] == "VERB"

    def head(self, item: int) -> int:
        return next(self._graph.predecessors(item), ROOT) if item in self._graph else ROOT

    def children(self, item: int, *roles: str) -> list[int]:
        """In the order of the text; those in any role, if none is named."""
        found = self._graph.successors(item) if item in self._graph else ()
        return sorted(child for child in found if not roles or self.role(child) in roles)

    def start(self, item: int, *without: str) -> int:
        """The first item of the phrase that an item heads, without its own dependents in these roles."""
        kept = [child for child in self.children(item) if child < item and self.role(child) not in without]
        return min([item, *kept, *(below for child in kept for below in nx.descendants(self._graph, child))])
