"""Specimen parts: which part of the case each sentence speaks of."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from kg.knowledge import tags as T
from kg.knowledge.vocabulary import Vocabulary
from kg.model import Section, Specimen
from kg.text import tokens as G
from kg.text.passage import Passage
from kg.text.sections import Placed

UNLABELLED = "part"  # a part that the report gives no label gets this and its number

_MARK = "[LETTER NUMBER ROMAN THE]"  # "A" may have been taken for the article
_LABEL = T.pattern(f"""
    (?: (?P<called> [PART PIECE] ) BULLET? )? OPEN? (?P<mark> {_MARK} | (?<=PART) COUNT )
    (?P<more> (?:[DASH AND COMMA] {_MARK})*+ ) (?P<closed> CLOSE [COLON DASH]? | COLON | DASH (?!NUMBER) | $ )?
""")
_NAME = T.pattern("""
    (?: [WORD CODE] COLON (?=.) )?
    [^COLON VERB RESULT NO DIAGNOSIS FEATURE INVASION SIZE DEPTH GRADE GRADED TOTAL STAGE MARKER DISTANCE]*
""")
_TAKEN_BY = T.pattern(
    "COLON [SIDE SITE QUALIFIER WORD]{0,3} PROCEDURE [^COLON VERB RESULT NO DIAGNOSIS]{0,6} (?=COLON|$)"
)
_FOCUS = T.pattern(
    "[TUMOR FEATURE WORD] BULLET? (?P<mark> [NUMBER LETTER] ) (?:OPEN [^CLOSE]{1,8} CLOSE)? (?:COLON|DASH|$)"
)
_REFERENCE = T.pattern(
    "[PART BLOCK PIECE] BULLET? COLON? ([LETTER NUMBER CODE THE]) (?![UNIT TIMES AND COMMA DASH]) | OPEN (CODE) CLOSE"
)
_SIDE_ALONE = T.pattern("(?:[^COLON TARGET]{1,3} COLON)? SIDE SITE? PROCEDURE? COLON? $")
_PLACE = T.pattern("[SITE NODE]")
_CAME_WITH = T.pattern("PROCEDURE [^COLON]*? [AND WITH]")
_PLACE_ALONE = T.pattern("[SIDE SITE NODE COMMA QUALIFIER EDGE LESION]+ COLON | SIDE SITE $")
_RECEIPT = T.pattern("[^UNIT]{0,6}? [EXAMINED PIECE PLAIN]")  # "Received fresh", "The specimen is labeled"
_FULL_STOPS = G.STOP + G.TITLE_STOP + G.FALSE_STOP + G.PARAGRAPH
_SIDES = ("left", "right", "bilateral")
_MISREAD = {"1": "I", "0": "DO", "8": "B", "6": "G", "I": "1", "L": "1", "S": "58", "B": "8"}
_ASIDES = (Section.COMMENT, Section.SYNOPTIC, Section.STUDIES)  # these may stand between the parts of a diagnosis
_DESCRIPTIONS = (Section.GROSS, Section.MICROSCOPIC)
_LISTS = (Section.SPECIMENS, Section.HISTORY)
_REFERRING = (Section.COMMENT, Section.STUDIES, Section.ADDENDUM, Section.SYNOPTIC)
_FOCI = ("tumor", "focus", "nodule", "mass", "lesion")
_LONGEST_NAME = 30  # items


class Sentence(NamedTuple):
    first: int
    stop: int
    section: Section | None
    specimen: str | None
    named: int  # where the name of a part ends, in the sentence that opens with it; else `first`
    fresh: bool  # a heading or a new part stands right before it


class _Label(NamedTuple):
    """The letter or number of an item in a list, which may be a list of parts."""

    mark: str
    called: bool = False  # "Part B"

    def follows(self, other: _Label | None) -> bool:
        return self.mark == other.next if other else self.mark in ("1", "A", "a")

    def is_later(self, other: _Label) -> bool:
        """Whether it is of the same style, and further on."""
        one, two = self.mark, other.mark
        same_style = (one.isdecimal(), one.isupper()) == (two.isdecimal(), two.isupper())
        return same_style and (len(one), one) > (len(two), two)

    @property
    def next(self) -> str:
        return str(int(self.mark) + 1) if self.mark.isdecimal() else chr(ord(self.mark[-1]) + 1)


class _Naming(IntEnum):
    """How surely a sentence opens with the name of a part."""

    NONE = 0
    PLACE = 1  # "Left ovary:", which may as well be a key
    FULL = 2  # "Left ovary, excision:"


def split_specimens(
    passage: Passage, placed: Iterable[Placed], vocabulary: Vocabulary
) -> tuple[list[Sentence], tuple[Specimen, ...]]:
    """The sentences without their item numbers, and the parts in their order."""
    outline = _Outline(passage, vocabulary)
    label, headed = None, False
    for first, stop, section, fresh in placed:
        if fresh:
            outline.open_section(section)
        headed = headed or fresh
        if (item := _read_label(passage, first, stop)) and (item[1] < stop or not label):
            label, first = item
            if first == stop:
                continue
        outline.add(first, stop, section, label, headed)
        label, headed = None, False
    return outline.sentences, tuple(outline.parts.values())


def _read_label(passage: Passage, first: int, stop: int) -> tuple[_Label, int] | None:
    """The label that a sentence opens with, and where the rest begins."""
    found = _LABEL.match(passage.tags, first, stop)
    if not found:
        return None
    at = found.start("mark")
    mark = passage.entries[at].value if found["mark"] == T.COUNT else passage.quote(at, at + 1)
    if len(mark) > (2 if mark.isdecimal() else 4 if found["mark"] == T.ROMAN else 1):
        return None
    called = found["called"] is not None
    if found["closed"] is not None or called:
        return _Label(mark, called), found.end()
    return (_Label(mark), at + 1) if passage.gaps[at + 1] in _FULL_STOPS else None


class _Outline:
    """Follows the lists of parts. Each section has its own, and numbered remarks may be nested in it."""

    def __init__(self, passage: Passage, vocabulary: Vocabulary) -> None:
        self.passage, self.vocabulary = passage, vocabulary
        self.sentences: list[Sentence] = []
        self.parts: dict[str, Specimen] = {}
        self._names: dict[tuple[str, ...], str] = {}  # unlabelled parts by the words of their names
        self._places: dict[tuple[str | None, str | None], str] = {}  # the first part from each site and side
        self._current: str | None = None
        self._last: _Label | None = None  # of a part of this list
        self._remark: _Label | None = None  # the last label since that was no part's
        self._listed: set[str] = set()
        self._loose = True  # no part with a label or a procedure is open, so a bare site may be the next part
        self._in_verdict = True
        self._aside: tuple[int, str | None] | None = None  # where one began, and the part that it interrupts
        self._resumed: tuple[Section | None] | None = None  # the section that has begun again without a heading
        self._verdict: Section | None = None
        self._titled = False  # the current part's name stands above sections of its own

    def open_section(self, section: Section | None) -> None:
        self._titled = section in _DESCRIPTIONS and (self._titled or self._ends_in_title())
        self._resumed, self._remark = None, None
        if self._in_verdict and section in _ASIDES:
            self._aside = self._aside or (len(self.sentences), self._current)
        elif not self._titled:
            self._in_verdict, self._verdict = section in (Section.DIAGNOSIS, None), section
            self._aside, self._last, self._listed = None, None, set()
        if not self._titled:
            self._current, self._loose = None, section is not Section.SYNOPTIC

    def _ends_in_title(self) -> bool:
        """Whether the last sentence is the name of a part, and not the end of a list of them."""
        last = self.sentences[-2:]
        bare = [sentence.named >= sentence.stop - 1 and sentence.named > sentence.first for sentence in last]
        return bool(last) and bare[-1] and not any(bare[:-1]) and last[-1].section not in _LISTS

    def add(self, first: int, stop: int, section: Section | None, label: _Label | None, fresh: bool) -> None:
        tags, named = self.passage.tags, first
        may_be_named = section is not Section.GROSS and (self._loose or tags.find(T.PROCEDURE, first, stop) >= 0)
        if label or may_be_named:
            end, naming = _read_name(tags, first, stop, label is not None)
            if label and not self._is_part(label, naming, first, stop, section):
                self._remark = label
            elif label or naming is _Naming.FULL or (naming and self._loose and _PLACE_ALONE.match(tags, first, stop)):
                self._open_part(first, end, stop, section, label or self._label_before(first), naming)
                named, fresh = end, True
        section = self._resumed[0] if self._resumed else section
        if section is not Section.GROSS and (focus := _FOCUS.match(tags, named, stop)):
            fresh = self._open_focus(focus.start(), focus.start("mark")) or fresh
        part = self._current
        if section in _REFERRING and named == first and len(self.parts) > 1:
            part = self._referred_to(first, stop) or part
            # A comment moves from part to part unannounced; a report on stains keeps to its block.
            self._current = self._current if section is Section.COMMENT else part
        self.sentences.append(Sentence(first, stop, section, part, named, fresh))

    def _open_focus(self, noun: int, mark: int) -> bool:
        """ "Tumor 2:" opens a part within the part, so that each focus keeps its own results."""
        number = self.passage.quote(mark, mark + 1).upper()
        whole = (self._current or UNLABELLED).partition(".")[0]
        in_turn = number in ("1", "A") or f"{whole}.{chr(ord(number[0]) - 1)}" in self.parts
        if self.passage.entries[noun].words[-1] not in _FOCI or len(number) > 1 or not in_turn:
            return False
        self._current = f"{whole}.{number}"
        outer = self.parts.get(whole, Specimen(None, 0))
        self.parts.setdefault(self._current, outer._replace(label=self._current, start=self.passage.starts[noun]))
        return True

    def _referred_to(self, first: int, stop: int) -> str | None:
        """The one part that a sentence names by its label or by a block of it: "part B", "block B2"."""
        marks = set()
        for found in _REFERENCE.finditer(self.passage.tags, first, stop):
            at = found.start(found.lastindex or 0)
            mark = self.passage.quote(at, at + 1)
            if self.passage.tags[at] == T.CODE:
                marks.add(mark[0] if mark[1:].isdecimal() else None)
            elif found[0][0] != T.BLOCK:
                marks.add(mark)
        marks &= self.parts.keys()
        return marks.pop() if len(marks) == 1 else self._on_side(first, stop)

    def _on_side(self, first: int, stop: int) -> str | None:
        """Where an organ has been sent from both sides, "Laterality: left" says which a summary is of."""
        if not _SIDE_ALONE.match(self.passage.tags, first, stop):
            return None
        side = side_in(self.passage, first, stop)
        other = "right" if side == "left" else "left"
        paired = (key for (site, own), key in self._places.items() if own == side and (site, other) in self._places)
        return next((key for key in paired if not self.vocabulary.is_a(self.parts[key].site, "lymph node")), None)

    def _is_part(self, label: _Label, naming: _Naming, first: int, stop: int, section: Section | None) -> bool:
        tags, known = self.passage.tags, label.mark.upper() in self.parts
        if label.called:
            return naming > _Naming.NONE or known or label.follows(self._last)
        if naming is _Naming.FULL:
            return True
        if section is Section.GROSS:  # cassettes are lettered and numbered too
            return label.follows(self._last) and bool(naming or _RECEIPT.match(tags, first, stop))
        if self._remark and label.follows(self._remark):
            return False
        if known and label.mark.isupper() and T.MARKER in tags[first:stop]:  # the stains of each part, listed below
            return True
        if self._last is None or (self._aside and label.follows(None)):
            opens_list = not self._aside and section is not Section.SYNOPTIC
            return bool(naming and opens_list) or (known and (label.mark.isupper() or opens_list))
        if naming:
            return label.is_later(self._last)
        return label.follows(self._last) and (known or T.PROCEDURE in tags[first:stop])

    def _label_before(self, first: int) -> _Label | None:
        """The next label, where it has been read as the end of the sentence before."""
        mark = self.passage.quote(first - 1, first) if first else ""
        return _Label(mark) if _Label(mark).follows(self._last) and mark != "a" else None

    def _open_part(
        self, first: int, end: int, stop: int, section: Section | None, label: _Label | None, naming: _Naming
    ) -> None:
        if label and self._last and self._last.next in _MISREAD.get(label.mark, ""):
            label = _Label(self._last.next)
        # The name may also follow the diagnosis: "Papillary carcinoma: thyroid, lobectomy"
        late = self.passage.tags.rfind(T.COLON, first, stop) if end == first else -1
        part = _specimen(self.passage, *((late, stop) if late >= 0 else (first, end)), self.vocabulary)
        key = label.mark.upper() if label else self._unlabelled(part, first, end)
        old = self.parts.get(key, part)
        self.parts[key] = Specimen(
            key, old.start, old.site or part.site, old.side or part.side, old.procedure or part.procedure
        )
        self._places.setdefault((part.site, part.side), key)
        if section is Section.HISTORY and end < stop and part.site:
            self._resumed = (None,)
        elif self._aside and self._goes_on_with_list(key, label, naming):
            self._close_aside()
        self._listed.add(key)
        self._current, self._last, self._remark = key, label or self._last, None
        self._loose = not label and not part.procedure and section is not Section.SYNOPTIC
        self._titled = False

    def _unlabelled(self, part: Specimen, first: int, end: int) -> str:
        """A part that has been named so before, or one of another list from the same place, or else a new one."""
        words = tuple(entry.words[0] for entry in self.passage.entries[first:end])
        same = self._places.get((part.site, part.side))
        if same and part.procedure:
            other_procedure = self.parts[same].procedure not in (None, part.procedure)
            same = None if other_procedure or (same in self._listed and not self._aside) else same
        return self._names.setdefault(words, same or f"{UNLABELLED}{len(self.parts) + 1}")

    def _goes_on_with_list(self, key: str, label: _Label | None, naming: _Naming) -> bool:
        if key in self._listed or not self._listed:
            return False
        return label.follows(self._last) or naming is _Naming.FULL if label else naming is _Naming.FULL

    def _close_aside(self) -> None:
        """A comment or a summary between two parts is about the first, if that is where a tumor can have arisen."""
        assert self._aside
        begin, key = self._aside
        site = self.parts[key].site if key else None
        if site and not self.vocabulary.is_a(site, "lymph node"):
            self.sentences[begin:] = [
                own if own.specimen else own._replace(specimen=key) for own in self.sentences[begin:]
            ]
        self._aside, self._resumed = None, (self._verdict,)


def _read_name(tags: str, first: int, stop: int, labelled: bool) -> tuple[int, _Naming]:
    """Where a part's name ends, if the sentence opens with one."""
    name = _NAME.match(tags, first, stop)
    assert name
    end = name.end()
    if taken := _TAKEN_BY.match(tags, end, stop):
        end = taken.end()
    elif end < stop and tags[end] != T.COLON:
        end = max(tags.rfind(T.DASH, first, end), tags.rfind(T.PROCEDURE, first, end) + 1 if labelled else 0)
    if not 0 < end - first <= _LONGEST_NAME:
        return first, _Naming.NONE
    words = tags[first:end]
    place, procedure = _PLACE.search(words) is not None, T.PROCEDURE in words
    if labelled and procedure:
        return end, _Naming.FULL
    if labelled and (place or T.MARGIN in words):
        return end, _Naming.PLACE
    if place and (end < stop or T.COMMA in words or T.COLON in words or words == T.SIDE + T.SITE):
        return end, _Naming.FULL if procedure else _Naming.PLACE
    return first, _Naming.NONE


def _specimen(passage: Passage, first: int, stop: int, vocabulary: Vocabulary) -> Specimen:
    procedure = passage.first_value(T.PROCEDURE, first, stop)
    site = main_site(passage, first, stop, vocabulary) or (vocabulary.concepts[procedure].site if procedure else None)
    return Specimen(None, passage.starts[first], site, side_in(passage, first, stop), procedure)


def side_in(passage: Passage, first: int, stop: int) -> str | None:
    """The first side that a stretch names, as a word of its own or in a term such as "left upper lobe"."""
    for at, entry in enumerate(passage.entries[first:stop], first):
        if entry.tag == T.SIDE:
            both = passage.tags[at + 1 : at + 3] == T.AND + T.SIDE and passage.entries[at + 2].value != entry.value
            return "bilateral" if both else entry.value
        if entry.tag in T.SITE + T.PROCEDURE and (side := entry.value.partition(" ")[0]) in _SIDES:
            return side
    return None


def main_site(passage: Passage, first: int, stop: int, vocabulary: Vocabulary) -> str | None:
    """The lymph nodes that a stretch names, or else its first organ, narrowed by any part of it that follows."""
    tags = passage.tags
    node, listed = tags.find(T.NODE, first, stop), tags.find(T.AND, first, stop)
    # In "Left pelvic lymph nodes" the sites only say which nodes; in "Colon with lymph nodes" they don't.
    if 0 <= node < first + 6 and not {T.AND, T.WITH} & set(tags[first:node]):
        return _narrowest([passage.entries[at].value for at in range(node, stop) if tags[at] == T.NODE], vocabulary)
    places = [found.start() for found in _PLACE.finditer(tags, first, stop)]
    if node >= 0 and (came_with := _CAME_WITH.search(tags, first, node)):
        places = [at for at in places if at < came_with.end()]  # "Lobectomy and lymph node sampling"
    if listed >= 0:  # "Uterus, cervix and ovaries" is the uterus
        places = [at for at in places if at < listed] or places[:1]
    sites = [passage.entries[at].value for at in places]
    coded = [site for site in sites if vocabulary.concepts[site].icdo] or sites
    return _narrowest(coded if listed < 0 else coded[:1], vocabulary)


def _narrowest(sites: list[str], vocabulary: Vocabulary) -> str | None:
    best = None
    for site in sites:
        if best is None or vocabulary.is_a(site, best):
            best = site
    return best
