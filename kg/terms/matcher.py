"""The sliding window: at each token, the longest spelling that the lexicon has."""

import re
from itertools import compress, count
from operator import add, itemgetter, sub

from kg.knowledge import tags as T
from kg.knowledge.lexicon import Entry, Lexicon
from kg.knowledge.spelling import word_key
from kg.terms.senses import settle_senses
from kg.text import tokens as G
from kg.text.passage import PADDING, Passage
from kg.text.tokens import Tokenizer, Tokens

_FRAGMENT = re.compile(G.FRAGMENT)
_AT_LINE_END = re.compile(f"{G.GLUED}(?=[{G.WRAP}{G.FALSE_STOP}{G.LINE}])")
_JOINING = G.GLUED + G.HYPHEN + G.SPACE + G.WRAP + G.FALSE_STOP
_WHOLE = T.DIAGNOSIS + T.LESION + T.FEATURE + T.NO + T.RESULT  # a line may well end after one of these
_NOTHING = Entry("", "", ())
_PAD = (Entry(T.PADDING, "", ("",)),) * PADDING
_PAD_TAGS, _PAD_GAPS = T.PADDING * PADDING, G.PARAGRAPH * PADDING
_PAGE_NUMBER = T.pattern("COLON? NUMBER (?:[OF SLASH] NUMBER)?")


class Matcher:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.tokenizer = Tokenizer(lexicon)

    def match(self, text: str) -> Passage:
        tokens = self.tokenizer.split(text)
        starts = list(map(sub, tokens.ends, tokens.lengths))
        flattened = tokens.gaps.count(G.FALSE_STOP) > 1 or (len(text) > 300 and "\n" not in text and "\r" not in text)
        ends, entries = tokens.ends, tokens.entries
        if "page" in tokens.keys:
            _drop_page_numbers(tokens)
        self._join_fragments(tokens)
        self._slide(tokens, flattened)
        entries[-1] = _NOTHING  # the tokenizer's own last token
        tags = list(map(itemgetter(0), entries))
        passage = Passage(
            text,
            _PAD_TAGS + "".join(tags) + _PAD_TAGS,
            _PAD_GAPS + "".join(compress(tokens.gaps, tags)) + _PAD_GAPS,
            [*_PAD, *compress(entries, tags), *_PAD],
            [*(0,) * PADDING, *compress(starts, tags), *(len(text),) * PADDING],
            [*(0,) * PADDING, *compress(ends, tags), *(len(text),) * PADDING],
            flattened,
        )
        return settle_senses(passage, self.lexicon)

    def _join_fragments(self, tokens: Tokens) -> None:
        """Make one token of a word that a space, a hyphen or a line break has cut."""
        gaps, _, entries, keys, lowers, tasks, ends = tokens
        hyphened = [found.start() - 1 for found in _AT_LINE_END.finditer(gaps, 1) if lowers[found.start()] == "-"]
        at_line_end = set(hyphened)
        for at in hyphened + [found.start() for found in _FRAGMENT.finditer(tasks)]:
            if not keys[at]:
                continue
            after = at + 1 if keys[at + 1] else at + 2  # past a dash
            before = at - 1 if keys[at - 1] else at - 2
            for left, right in (at, after), (before, at):
                if left < 0 or right >= len(keys) or (at in at_line_end and left != at):
                    continue
                word = word_key(lowers[left] + lowers[right]) if at in at_line_end else lowers[left] + keys[right]
                if word in self.lexicon.words and len(word) > 4 and keys[left] and gaps[right] not in G.APART:
                    entries[left] = self.lexicon.entries.get(word) or Entry(T.WORD, "", (word,))
                    keys[left], ends[left] = word, ends[right]
                    for gone in range(left + 1, right + 1):
                        entries[gone], keys[gone], ends[gone] = _NOTHING, "", ends[right]
                    break

    def _slide(self, tokens: Tokens, flattened: bool) -> None:
        gaps, _, entries, keys, _, _, ends = tokens
        known, prefixes = self.lexicon.entries, self.lexicon.prefixes
        doubtful = G.LINE + G.TITLE_LINE + G.WIDE + (G.STOP + G.TITLE_STOP if flattened else "")
        last, done = len(keys) - 1, 0
        for first in compress(count(), map(self.lexicon.openings.__contains__, map(add, keys, keys[1:]))):
            if first < done or (key := keys[first]) not in prefixes:
                continue
            best, best_at, at = entries[first], first, first
            while (at := at + 1) < last:
                gap, word = gaps[at], keys[at]
                if gap not in _JOINING:
                    whole = best_at == at - 1 and best.tag in _WHOLE and (gap != G.LINE or best.tag != T.DIAGNOSIS)
                    if gap not in doubtful or whole or not word or len(key) == 1:
                        break
                if not word:
                    if entries[at].tag == T.CLOSE and keys[at + 1] == "of":
                        break  # "(intestinal type) of"
                    if at - best_at > 6 or (gap != G.GLUED and entries[at].tag in (T.OPEN, T.CLOSE)):
                        break
                    continue
                key = f"{key}/{word}" if word[0].isdigit() and key[-1].isdigit() else key + word
                if (entry := known.get(key)) and (
                    entry.words[1:] or len(key) > 7 or gap == G.HYPHEN or entry.tag == T.NOT
                ):
                    best, best_at = entry, at  # but "B. one" is no bone, nor "test is" a testis
                if key not in prefixes:
                    break
            if best_at > first:
                if entries[best_at + 1].tag == T.CLOSE and any(e.tag == T.OPEN for e in entries[first:best_at]):
                    best_at += 1  # t(11;14)
                done = best_at + 1
                entries[first:done] = [best] + [_NOTHING] * (best_at - first)
                ends[first] = ends[best_at]


def _drop_page_numbers(tokens: Tokens) -> None:
    """A page's number may fall in the middle of any sentence."""
    keys, entries = tokens.keys, tokens.entries
    for at in [at for at, key in enumerate(keys) if key == "page"]:
        if found := _PAGE_NUMBER.match("".join(entry.tag or " " for entry in entries[at + 1 : at + 5])):
            stop = at + 1 + found.end()
            entries[at:stop], keys[at:stop] = [_NOTHING] * (stop - at), [""] * (stop - at)
