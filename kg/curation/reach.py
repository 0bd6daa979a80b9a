"""The reports that may read differently under changed knowledge, found without reading them all."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from kg.archive.words import Alternatives, WordIndex
from kg.knowledge.knowledge import Knowledge
from kg.knowledge.lexicon import Entry
from kg.knowledge.spelling import word_keys
from kg.knowledge.vocabulary import Concept
from kg.pipeline import Pipeline

_NEAR = 200  # characters around a word in which the rest of its phrase may stand
_SHORT = 4  # a shorter word is inside too many others


def changed_entries(old: Knowledge, new: Knowledge) -> list[Entry]:
    """The spellings that the new lexicon has and the old one lacks, or has for another kind of word."""
    tables = ((old.lexicon.entries, new.lexicon.entries), (old.lexicon.acronyms, new.lexicon.acronyms))
    found = [
        entry
        for before, after in tables
        for key, entry in after.items()
        if (other := before.get(key)) != entry and not (other and _is_relabelled(other, entry, old, new))
    ]
    headings = new.lexicon.headings.items() - old.lexicon.headings.items()
    return [*dict.fromkeys(found), *(Entry("", "", words) for words, _ in sorted(headings))]


def _is_relabelled(before: Entry, after: Entry, old: Knowledge, new: Knowledge) -> bool:
    """Under a rename, the reports that matter are those whose reading has the label."""
    was, now = old.vocabulary.concepts.get(before.value), new.vocabulary.concepts.get(after.value)
    return before.tag == after.tag and was is not None and now is not None and was.name == now.name


def changed_concepts(old: Knowledge, new: Knowledge) -> set[str]:
    """The old labels whose meaning changes, or which now lead to another tumor in some organ."""
    before, after = old.vocabulary.concepts, new.vocabulary.concepts
    changed = {label for label, each in before.items() if label not in after or _gist(each) != _gist(after[label])}
    for mine, other in ((before, after), (after, before)):
        for label, concept in mine.items():
            if concept.site and other.get(label) != concept and concept.site in other:
                for above in concept.ancestors & before.keys() & after.keys():
                    if _at_site(old, above, concept.site) != _at_site(new, above, concept.site):
                        changed.add(above)
    # Invasion of a site is named by any of the site's spellings, whichever the report has.
    edited = [
        each
        for mine, other in ((before, after), (after, before))
        for each in mine.values()
        if other.get(each.label) != each
    ]
    sites = {each.label for each in edited if each.kind == "site"}
    if any("invasion" in each.ancestors for each in edited):
        sites = {label for label, each in before.items() if each.kind == "site"}
    for site in sites & before.keys() & after.keys():
        if old.narrower.invasion_of(site, frozenset()) != new.narrower.invasion_of(site, frozenset()):
            changed.add(site)
    return changed


def _gist(concept: Concept) -> Concept:
    return concept._replace(synonyms=(), codes=())


def _at_site(knowledge: Knowledge, label: str, site: str) -> object:
    concepts = knowledge.vocabulary.concepts
    return concepts[knowledge.narrower.at_site(label, site)].name, knowledge.narrower.organs(label)


def reports_reached(index: WordIndex, old: Pipeline, new: Pipeline) -> set[str]:
    found = index.mentioning(changed_concepts(old.knowledge, new.knowledge))
    for mine, other in ((old, new), (new, old)):
        if entries := changed_entries(other.knowledge, mine.knowledge):
            search = _Search(index, mine)
            for entry in entries:
                found |= search.spelling(entry, found)
            new_words = mine.knowledge.lexicon.words - other.knowledge.lexicon.words
            found |= search.mended(new_words, other)
    return found


class _Search:
    """Looks for spellings in every form that a pipeline's matcher would take for them."""

    def __init__(self, index: WordIndex, pipeline: Pipeline) -> None:
        self._index, self._pipeline = index, pipeline
        self._counts = index.dictionary()
        self._words = list(self._counts)
        self._lines = "\n".join(("", *self._words, ""))
        self._foreign = [word for word in self._words if not word.isascii()]
        self._keys, self._alike = cache(self._keys_of), cache(self._words_alike)

    def spelling(self, entry: Entry, known: set[str]) -> set[str]:
        narrower = self._pipeline.knowledge.narrower
        words = [word for word in entry.words if word.isalnum()] or list(entry.words)
        # A term's other words may stand anywhere in its phrase, and a broader term may imply some of them.
        needed = [word for word in words if word not in narrower.needless(entry)]
        forms = [self._forms(word, entry) for word in needed or words]
        if not needed:
            forms = [{form for each in forms for form in each}]
        forms.sort(key=lambda each: sum(min(map(self._counts.__getitem__, form)) for form in each))
        needles = [re.compile(f"(?:{'|'.join(sorted(map(_needle, each)))})(?![a-z])") for each in forms]
        held = self._index.holding(forms) - known
        return {key for key in held if self._spells(self._index.text(key), needles, entry)}

    def mended(self, words: frozenset[str], other: Pipeline) -> set[str]:
        """A known word is also what damaged ones are mended to, wherever they stand."""
        forms: set[tuple[str, ...]] = set()
        for word in words:
            alike = (raw for raw in self._alike(word) if _items(self._pipeline, raw) != _items(other, raw))
            forms |= {(raw,) for raw in alike}
        return self._index.holding([forms])

    def _spells(self, text: str, needles: list[re.Pattern[str]], entry: Entry) -> bool:
        """`needles` find the words that the spelling needs, the rarest first."""
        lower = text.lower()
        if not entry.tag:  # a heading, which may be a term as well
            return True
        if not text.isascii() and (len(lower) != len(text) or not all(each.search(lower) for each in needles)):
            return True  # the index knows words without their accents
        for found in needles[0].finditer(lower):
            start, end = max(0, found.start() - _NEAR), found.start() + _NEAR
            if all(each.search(lower, start, end) for each in needles[1:]):
                entries = self._pipeline.match(text[start:end]).entries
                if any(each.words == entry.words for each in entries):
                    return True
                if self._pipeline.knowledge.narrower.may_spell(entry, entries):
                    return True
        return False

    def _forms(self, word: str, entry: Entry) -> Alternatives:
        whole = "".join(entry.words)
        forms: set[tuple[str, ...]] = set()
        for same in self._pipeline.knowledge.narrower.same_words(word):
            forms |= {(raw,) for raw in self._alike(same) if same in self._keys(raw)}
        # Run together with its neighbors, or cut in two
        at = entry.words.index(word)
        for pair in filter(
            None, (entry.words[at : at + 2][1:] and entry.words[at : at + 2], entry.words[at - 1 : at + 1])
        ):
            glued = self._containing("".join(pair)[:-1] if len("".join(pair)) > 5 else "".join(pair))
            forms |= {(raw,) for raw in glued if "".join(word_keys(raw)) in whole}
        for cut in range(1, len(word)):
            if word[:cut] in self._counts:
                forms |= {(word[:cut], rest) for rest in self._endings(word[cut:])}
        return forms

    def _endings(self, rest: str) -> list[str]:
        plurals = (rest, rest + "s", rest + "es", rest + "e", rest[:-1] + "ies", rest[:-2] + "es", rest[:-2] + "i")
        return [each for each in (plurals if rest[2:] else plurals[:2]) if each in self._counts]

    def _words_alike(self, word: str) -> set[str]:
        """Far more than the matcher would take for the word."""
        if len(word) < _SHORT:
            run = r"\d" if word.isdigit() else r"[^\W\d_]"
            inside = re.compile(rf"(?<!{run}){re.escape(word)}(?!{run})")
            near = (raw for raw in self._containing(word) if inside.search(raw) or len(raw) > len(word) + 3 > 4)
            return {*near, *self._foreign, *({word + "s"} & self._counts.keys())}
        slips = 2 if len(word) < 7 else 3
        close = process.extract(word, self._words, scorer=Levenshtein.distance, score_cutoff=slips, limit=None)
        stem = word[: max(_SHORT, len(word) - 2)]
        return {*(raw for raw, *_ in close), *self._containing(stem), *self._endings(word), *self._foreign}

    def _containing(self, part: str) -> Iterator[str]:
        lines, end = self._lines, 0
        while (at := lines.find(part, end)) >= 0:
            end = lines.index("\n", at)
            yield lines[lines.rindex("\n", 0, at) + 1 : end]

    def _keys_of(self, raw: str) -> set[str]:
        return {*word_keys(raw), *(word for _, words in _items(self._pipeline, raw) for word in words)}


def _needle(form: Sequence[str]) -> str:
    return r"[\W_]+".join(map(re.escape, form))


def _items(pipeline: Pipeline, raw: str) -> list[tuple[str, tuple[str, ...]]]:
    return [(entry.tag, entry.words) for entry in pipeline.match(raw).entries]
