"""Where people are named. The patterns run over the tags of `words`; the surer the cue, the less it asks of the name."""

import re
from collections.abc import Iterable, Iterator

from kg.masking.words import Tagger, Words, plain

_INITIALS = r"(?:I\.?|p\.?)"
_NICKNAME = r"""(?:["(][GSUgsmW]["*])"""
# After its first word a name goes on with what looks like one; after a given name, with any word that is no key.
_MORE = rf"""(?:
    {_NICKNAME}? {_INITIALS}{{0,3}} [GSU] | {_INITIALS}{{0,3}} [gs](?!:) | (?<=[GgU]) {_INITIALS}{{0,3}} [mW](?![:E])
  | (?<=[SsmW]) {_INITIALS}{{0,3}} m(?![:EMW]) | (?<=[Gg])[uE](?!:) | (?<=[Ggl])[la] | (?<=[Gg]) (?:I\.?)?/[SU](?!:)
){{0,5}} (?:I(?![.]?[wlaMW9])){{0,2}} (?:,?J | ,I(?=[\#_/]))?"""
_SURE = rf"{_INITIALS}{{0,3}} [GSU] {_MORE}"
_LIKELY = rf"(?: {_SURE} | (?:I\.?){{1,3}} [gsm](?!E) {_MORE} | [gsmW] {_INITIALS}{{0,3}} [GSU] {_MORE} | g {_INITIALS}{{0,3}} [gsm](?![:E]) {_MORE} )"
_ANY = rf"(?: {_LIKELY} | {_INITIALS}{{0,3}} [gsmul](?!:) {_MORE} | (?:I\.?){{1,3}} [WE](?!:) | a[la] )"
_REVERSED = rf"(?: {_ANY} | [WEM] ) , {_INITIALS}{{0,2}} (?: [GSUgl] | [smuW](?![:EMWw]) | I(?![wMW]) ) {_MORE}"
_AND_OTHERS = rf"(?: (?: [,;&] | ,?(?<=,)f ) {_LIKELY} ){{0,5}}"

_RULES = [
    re.compile(pattern, re.VERBOSE)
    for pattern in (
        # Patient name: DOE, Jane
        rf"[LR] (?:\([wI]\*)? [_.]? (?::+-?|-) _? (?P<name> (?=[WEM],[GUg]|[^WEM]) {_REVERSED} | {_ANY} {_AND_OTHERS} | [gW][WE](?=[_/#C]|,C|$) )",
        rf"[LR] (?: :?/ | _ ) (?P<name> (?=.{{0,2}}[GSU]) {_REVERSED} | {_LIKELY} )",
        # Dr. Doe
        rf"T \.? /? (?P<name> {_ANY} | {_INITIALS}{{0,3}} [gsmu] | [WE](?=[wfbV,'.B]|$) | a | (?<!/)I\.?I?(?![wMW]) )",
        # Jane Doe, MD
        rf"(?P<name> {_LIKELY} | [gsm]{{1,2}} {_INITIALS}{{0,2}} [gsmW]? | (?:I\.?){{1,3}} [WEu] | W{_INITIALS}?[gsm] | [la]{{2}} ) [,(]? /? (?: C | c(?=\(C) )",
        rf"(?P<name> {_LIKELY} ) ,? [cR]",
        # signed by Jane Doe; her daughter, Jane
        rf"B [,:]? [_/]{{0,2}} (?P<name> (?=.{{0,2}}[GSU]) {_REVERSED} | {_LIKELY} {_AND_OTHERS} | [gs](?![:EMWw]) {_MORE} | u(?![EMWw]) | l[la] | (?:l|(?<=:)[MWIa])(?=[/._&]|$) | [mW][sm](?=[/.,f]|$) )",
        rf"""[LR] [,(]? "? (?P<name> [GSU],[GUg] {_MORE} | {_LIKELY} | g(?![:EMWw]) )""",
        r"[LR] : (?P<name> I ) (?=[._/]|$)",
        # labeled "Doe, Jane"
        r"""b :? " (?P<name> [GSUgsm] , [GU] I? | [GSU] , [gs](?![MWmw]) I? | U[GSU] )""",
        # Jane agrees; Jane is a 54-year-old
        rf"(?P<name> {_LIKELY} | [gs][gsm]? ) (?: ,?V | [f,(][wfI]?9-?[wWM](?<=-[wWM]) )",
        # beside a record number or a birth date
        rf"(?P<name> (?=.{{0,2}}[GSU]) {_REVERSED} | [gsm],[gs] | [GSUgsm]{{1,2}}[GSU] I? ) [,(_&*-]{{0,2}} (?:I[,_&]?)? [LfVu]{{0,2}}[:*]? \#",
        rf"\# [,_&*-]{{1,2}} (?P<name> (?=.{{0,2}}[GSU]) {_REVERSED} | [gsm],[gs] | [GSUgsm]{{1,2}}[GSU] I? )",
        # without any cue
        rf"""(?P<name> G {_MORE} | g {_INITIALS}{{0,3}} [GS] {_MORE} | g I\. [Usm] | [Ugsm]? S {_MORE} ) (?!'?E)""",
        rf"(?P<name> [SU] {_MORE} , G {_MORE} | [gsmuW] , G {_MORE} | S , [Ug] I? | (?<![./:]) (?:I\.){{1,2}} [SUs] {_MORE} | (?:I\.){{1,2}} S ) (?!'?E)",
    )
]
_ANOTHER = re.compile(rf"(?:T\.?) {_ANY} (?:,{_ANY})* ,? f (?P<name> {_LIKELY} | [gsm](?![EMW]) )", re.VERBOSE)
_CAPITALIZED = re.compile(
    r"(?<![GSUugsmWME]) [GSUugsmW] (?:(?:I\.?|p){0,2} [GSUugsmW]){0,3} (?![GSUugsmWME]|'?E)", re.VERBOSE
)
_DRUG = re.compile(r"(?:mab|[nrl]ib|platin|[my]cin|bicin|tine|bine|taxel|xol|fen|zole|mide|stane|[ds]ex|plex|ase|one)$")
_TYPISTS = re.compile(
    r"(?<![^\s(])[A-Z]{2,3}[/:](?!neu|ml|dl|hpf|mm|cm|and|or|pos|neg|no|see|not)[a-z]{2,3}(?=\)|[ \d/]*$)", re.MULTILINE
)
_EPONYM = re.compile("'?E")


def find_names(text: str, tagger: Tagger, known: Iterable[str] = ()) -> Iterator[tuple[int, int]]:
    """The spans of names. A name that is found once, or is `known`, is found wherever else it stands."""
    tags, spans, written = words = tagger.words(text)
    yield from (found.span() for found in _TYPISTS.finditer(text))
    runs = [found.span("name") for rule in _RULES for found in rule.finditer(tags)]
    runs += (
        found.span("name") for found in _ANOTHER.finditer(tags) if written[found.start("name") - 1].lower() == "and"
    )
    runs += _capitalized(words, tagger)
    names = {plain(word) for name in known for word in re.findall(r"[^\W\d_]{2,}", name)}
    for first, stop in runs:
        yield spans[first][0], spans[stop - 1][1]
        for at in range(first, stop):
            if tags[at] in "GSUgs":
                names.update(part for part in (plain(written[at]), *plain(written[at]).split("-")) if len(part) > 2)
    if names:
        for found in re.finditer("[GSUgslu]", tags):
            at = found.start()
            if plain(written[at]) in names and not (tags[at] in "gs" and _EPONYM.match(tags, at + 1)):
                yield spans[at]


def _capitalized(words: Words, tagger: Tagger) -> Iterator[tuple[int, int]]:
    """Words with a capital that the sentence doesn't call for. In a text in capitals, this says nothing."""
    tags, _, written = words
    for found in _CAPITALIZED.finditer(tags):
        first, stop = found.span()
        if not all(word[0].isupper() and word[-1].islower() for word in written[first:stop] if len(word) > 3):
            continue
        run, before, after = re.sub("[I.p]", "", found[0]), tags[first - 1 : first], tags[stop : stop + 1]
        inside = first > 0 and written[first - 1].islower() and before not in "':"
        if len(run) > 1:
            fits = tagger.is_full_name(written[first], written[stop - 1]) or (
                ("U" in run and "W" not in run and "m" not in run)
                or (inside and re.fullmatch("[gsU]+|[gU][Wmu]|[Wm]U", run))
            )
            fits = fits and after != ":"
        else:
            names_a_thing = after in ("w", "a", "l", "9", ":", "-") and not written[stop].endswith("ed")
            fits = written[first][-1].islower() and (
                (inside and run in "Ugs" and not names_a_thing and not _DRUG.search(written[first]))
                or (
                    before == "R" and written[first - 1][-1].islower() and run in "Wu" and after in ("w", "f", "V", ",")
                )
            )
        if fits:
            yield first, stop
