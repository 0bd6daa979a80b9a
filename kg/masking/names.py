"""Where people are named. Patterns run over the tags of `words`: the surer the cue, the less it asks of the name."""

import re
from collections.abc import Iterable, Iterator

from kg.masking.odd_names import with_odd_names
from kg.masking.surroundings import find_company
from kg.masking.words import Tagger, Words, plain

_INITIALS = r"(?:[Ip]\.?){0,3}"
_SOME_INITIALS = r"(?:I\.?){1,3}"
# A name goes on with what looks like one; after a given name, with any word that is no key; and over a line break.
_MORE = rf"""(?:
    (?:["(][GSUgsmW]["*])? {_INITIALS} (?: [GSU] | [gs](?!:) )
  | (?<=[GgU]) {_INITIALS} [mW](?![:E]) | (?<=[SsmW]) {_INITIALS} m(?![:EMW])
  | (?<=[GgUs])[uE](?![:M]) | (?<=[Ggm])M(?=[,.Cf&V_/]|$) | (?<=[Ggl])[la]
  | (?<=[^GSUgsm]G) m(?=:w|:V) | (?<=[Gg]) (?:I\.?)?/[SU](?!:)
){{0,5}} (?:I(?!\.?[wlaMW9])){{0,2}} (?: ,?J | ,I(?=[\#_/]) )?"""
_LIKELY = rf"""(?: (?: [gsmWu]?{_INITIALS}[GSU] | {_SOME_INITIALS}[gsm](?!E) | g{_INITIALS}[gsm](?![:E]) ) {_MORE} )"""
_ANY = rf"(?: {_LIKELY} | {_INITIALS} [gsmul](?!:) {_MORE} | {_SOME_INITIALS} [WEM](?![:M]) | a[la] )"
_REVERSED = rf"(?: {_ANY} | [WEM] ) , {_INITIALS} (?: [GSUgl] | [smuW](?![:EMWw]) | I(?![wMW]) ) {_MORE}"
_SURELY_REVERSED = rf"(?=.{{0,2}}[GSU]) {_REVERSED}"
_IN_A_BANNER = rf"{_SURELY_REVERSED} | [gsm],[gs] | [GSUgsm]{{1,2}}[GSU]I? | [GU][gsu] | g[gsm] | [sm][gs](?=[_,]?\#)"

_CUED = [
    re.compile(pattern, re.VERBOSE)
    for pattern in (
        # Patient name: DOE, Jane
        rf"""[LR] (?:\([wI]\*)? [_.]? (?::+-?|-) _?
            (?P<name> [WEM]?[WEMsm],[GU]{_MORE} | (?![WEM]){_REVERSED} | [WEM],g
            | {_ANY} | [gW][WEM]?(?=[_/\#C]|,C|$) | I(?=[._/]|$) )""",
        r"L:_? (?P<name> [al],[alw]I? | [al][al]{1,2} | lw ) (?=[_/\#VL]|$)",
        rf"(?: [LR]:/ | (?<![wfa])[LR][/_] ) (?P<name> {_SURELY_REVERSED} | {_LIKELY} )",
        # Dr. Doe
        rf"T \.? /? (?P<name> {_ANY} | {_INITIALS}[gsmu] | [WEM](?=[wfbyV,'.B&]|$) | a | (?<!/)I\.?I?(?![wMW]) )",
        # Jane Doe, MD
        rf"""(?P<name> {_LIKELY} | [gsm]{{1,2}}{_INITIALS}[gsmW]? | {_SOME_INITIALS}[WEuM] | [Wu]{_INITIALS}[gsmu]
            | [la]{{2}} | u(?=,C) ) [,(]? /? (?: C | c(?=\(C) )""",
        rf"(?P<name> {_LIKELY} ) ,? [cR]",
        # signed by Jane Doe
        rf"""B [,:]? [_/]{{0,2}} (?P<name> {_SURELY_REVERSED} | {_LIKELY} | [gs](?![:EMWw]){_MORE} | u(?![EMWw])
            | l[la] | (?<=,/)[mW](?=/|$) | (?:l|(?<=:)[MWIa])(?=[/._&]|$) | [mWu][smu](?=[/.,f&]|$) )""",
        rf"y :? (?P<name> [GSU][GSUgsu]{_MORE} | [GSU],[GUg] | {_SOME_INITIALS}[GSUgsm](?![EM]) | g[gs](?![EM]) )",
        # her daughter, Jane
        rf"""[LR] [,(]? "?
            (?P<name> [GSU],[GUg]{_MORE} | [gs],[gs](?![EMW]) | {_LIKELY} | [gs][gsm](?![:EM]) | g(?![:EMWw]) )""",
        # labeled "Doe, Jane"
        r"""b :? " (?P<name> [GSUgsm],[GU]I? | [GSUgs],[gs](?![MWmw])I? | U[GSU] | g[gs](?=[",]) )""",
        # Jane agrees; Jane is a 54-year-old
        rf"(?P<name> {_LIKELY} | g[gsm]? | s[gs] ) (?: ,?V | [f,(][wfI]?9-?[wWM](?<=-[wWM]) )",
        # beside a record number or a birth date
        rf"(?P<name> {_IN_A_BANNER} ) [,(_&*/-]{{0,2}} (?:I[,_&]?)? [LfVu]{{0,2}}[:*]? \#",
        rf"\# [,_&*-]{{1,2}} (?P<name> {_IN_A_BANNER} )",
    )
]
_BARE = [
    re.compile(pattern, re.VERBOSE)
    for pattern in (
        # alone on its line
        rf"(?:^|(?<=/)) (?P<name> [GSU]{{1,2}},[GSUg]{_MORE} ) (?=[/_]|$)",
        rf"(?:^|(?<=[/_])) (?P<name> (?:I\.){{1,3}} U {_MORE} ) (?=[/_&,(]|$)",
        # anywhere
        rf"(?P<name> (?: G | g{_INITIALS}[GS] | gI\.[Usm] | [Ugsm]?S ) {_MORE} ) (?!'?E)",
        rf"""(?P<name> (?:[SU]{_MORE}|[gsmuW]) ,G{_MORE} | S,[Ug]I?
            | (?<=[fbByw,("&]) (?:I\.){{1,2}} (?:[U]|s(?![wMm])){_MORE} | (?:I\.){{1,2}}S ) (?!'?E)""",
    )
]
# Drs. Doe, Roe and Poe; Jane Doe, MD/abc
_ANOTHER = re.compile(
    rf"""(?:,?C\.?)? (?: ,?& | [,;] )
        (?P<name> {_LIKELY}(?![EM]) | (?<=&)[gsm](?![:EMWm]) | [gsm](?=(?:,[GSUgsm])*,?&[GSUgsm](?![EM]))
        | (?<=&)[lu](?=/|$) )""",
    re.VERBOSE,
)
_CAPITALIZED = re.compile(r"[GSUugsmWME](?:(?:I\.?|p){0,2}[GSUugsmWME])*+")
_DRUG = re.compile(
    r"(?:mab|[nrl]ib|platin|[myb]icin|mycin|[a-z]{4}(?:[aiu]stine|[al]bine)|taxel|xol|xifen|zole|[ao]mide|stane|[ds]ex"
    r"|plex|[a-z]{4}ase|[ai]sone|olone)$"
)
_TYPISTS = re.compile(
    r"(?<![^\s(])[A-Z]{2,3}[/:](?!neu|ml|dl|hpf|mm|cm|and|or|pos|neg|no|see|not)[a-z]{2,3}(?=\)|[ \d/]*$)", re.MULTILINE
)
_EPONYM = re.compile("'?E")


def find_names(text: str, tagger: Tagger, known: Iterable[str] = ()) -> Iterator[tuple[int, int]]:
    """The spans of names. A name that is found once, or is `known`, is found wherever else it stands."""
    tags, _, written = words = with_odd_names(tagger.words(text), tagger)
    yield from (found.span() for found in _TYPISTS.finditer(text))
    runs = [found.span("name") for rule in _CUED for found in rule.finditer(tags)]
    bare = [found.span("name") for rule in _BARE for found in rule.finditer(tags)]
    runs += (run for run in (*bare, *_capitalized(words, tagger)) if not _in_term(words, *run, tagger))
    runs += _listed_after(tags, {stop for _, stop in runs})
    names = {plain(word) for name in known for word in re.findall(r"[^\W\d_]{2,}", name)}
    if company := list(find_company(words, runs, tagger)):  # too weak a sign to mask the word elsewhere
        company += find_company(words, runs + company, tagger)
        yield from (words.span(*run) for run in company)
    for first, stop in runs:
        yield words.span(first, stop)
        for at in range(first, stop):
            if tags[at] in "GSUg" or (tags[at] == "s" and not written[at].isupper()):
                names.update(part for part in (plain(written[at]), *plain(written[at]).split("-")) if len(part) > 2)
    if names:
        for found in re.finditer("[GSUgslu]", tags):
            at = found.start()
            if plain(written[at]) in names and not (tags[at] in "gs" and _EPONYM.match(tags, at + 1)):
                yield words.span(at, at + 1)


def _in_term(words: Words, first: int, stop: int, tagger: Tagger) -> bool:
    """Whether the words are all or part of a term, as in "Homer Wright rosettes"."""
    starts = range(max(first - 2, 0), first + 1)
    return any(tagger.is_term(" ".join(words.written[start : stop + more])) for start in starts for more in range(3))


def _listed_after(tags: str, stops: set[int]) -> Iterator[tuple[int, int]]:
    for stop in list(stops):
        while found := _ANOTHER.match(tags, stop):
            yield found.span("name")
            if (stop := found.end()) in stops:
                break
            stops.add(stop)


def _capitalized(words: Words, tagger: Tagger) -> Iterator[tuple[int, int]]:
    """Runs of capitalized words that no cue points at."""
    for found in _CAPITALIZED.finditer(words.tags):
        first, stop = found.span()
        if stop - first < 8 and not _EPONYM.match(words.tags, stop):
            fits = _is_lone_name if stop - first == 1 else _is_full_name
            if fits(words, first, stop, tagger):
                yield first, stop


def _is_full_name(words: Words, first: int, stop: int, tagger: Tagger) -> bool:
    run, written = re.sub("[I.p]", "", words.tags[first:stop]), words.written[first:stop]
    if words.tags[stop : stop + 1] == ":" or "E" in run:
        return False
    given = tagger.is_given(written[0])
    listed = given and tagger.is_surname(written[-1]) and "M" not in run
    if not all(word[-1].islower() for word in written if len(word) > 3):  # in capitals, case says nothing
        return run in ("UU", "Ug") or (listed and run in ("gs", "gg", "gm", "mg", "ms", "sg", "ss"))
    if listed or (given and run[1:] == "s") or re.fullmatch("[GSUugs]*U[GSUugs]*", run):
        return True
    return _inside_sentence(words, first) and bool(re.fullmatch("[gs]*g[gs]*|[gU][WMmu]|[Wm]U", run))


def _is_lone_name(words: Words, at: int, stop: int, tagger: Tagger) -> bool:
    tag, word, after = words.tags[at], words.written[at], words.tags[stop : stop + 1]
    if not word[-1].islower():
        return False
    if tag == "U" and after in ("&", "'", "f", "V") and not _DRUG.search(word):  # the subject of a sentence
        return True
    if at and words.tags[at - 1] == "R" and words.written[at - 1][-1].islower() and after in ("w", "f", "V", ",", "("):
        return tag in "Wusg"
    names_a_thing = after in ("w", "a", "l", "9", ":", "-") and not words.written[stop].endswith("ed")
    unusual = tag in "Ug" or (tag == "s" and tagger.is_surname(word))
    return unusual and _inside_sentence(words, at) and not names_a_thing and not _DRUG.search(word)


def _inside_sentence(words: Words, at: int) -> bool:
    return at > 0 and words.written[at - 1].islower() and words.tags[at - 1] != "'"
