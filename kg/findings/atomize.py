"""From sentences to triples, and from triples to atomic findings."""

from itertools import compress

from kg.findings.context import equivocal_stain, read_context
from kg.findings.diagnoses import read_type
from kg.findings.frames import setting_of
from kg.findings.grades import read_grades
from kg.findings.invasion import read_invasion_clauses, read_tumor_in_channels
from kg.findings.margins import read_listed_margins, read_margins
from kg.findings.markers import read_late_result, read_markers, read_unknown_marker
from kg.findings.nodes import read_nodes
from kg.findings.observations import read_observations
from kg.findings.places import read_organs, read_places
from kg.findings.reading import Reading
from kg.findings.scope import find_stances
from kg.findings.sizes import read_sizes
from kg.findings.stages import read_stages
from kg.findings.unmatched import read_traits, read_unmatched
from kg.knowledge import tags as T
from kg.knowledge.knowledge import Knowledge
from kg.model import Extraction, Section, Specimen, Triple
from kg.text.passage import Passage
from kg.text.specimens import Sentence
from kg.triples.clause import Engine

_WORTH_READING = T.pattern("[TARGET SIGNAL RESULT INVADES TNM STAGE GRADE GRADED SYSTEM COMPONENT SHOWS NO AMOUNT BE]")
_STATES = T.pattern("[HISTORY RELATIVE TARGET SIGNAL RESULT INVADES GRADED SHOWS NO SCORE] | SITE BE")
# Most of a gross description is about handling, and gives only sizes.
_STATES_GROSSLY = T.pattern(
    "[DIAGNOSIS FEATURE MARKER INVADES INVASION GRADED] | (?:NO|RESULT).* [LESION MARGIN] | MARGIN.* RESULT"
)
_GRADES = T.pattern("[GRADE GRADED SYSTEM COMPONENT]")
_OBSERVATION = T.pattern("OBSERVATION")
_STAGES = T.pattern("[TNM STAGE SYSTEM] | LETTER [NUMBER LETTER] | [OPEN COLON] CODE")
_BLOCK_LIST = T.pattern("OPEN? (?:CODE|TNM) (?:[DASH COMMA AND TO]? [CODE TNM NUMBER])* [COLON DASH CLOSE]")
_SCALE = T.pattern(
    "MARKER BE RESULT IF | RESULT IN NUMBER PERCENT COMPARE AND PLAIN? RESULT"
    " | COMPARE NUMBER PERCENT EQUALS RESULT .* EQUALS"
    " | RESULT [COLON OPEN]? COMPARE EQUALS? NUMBER (?![PERCENT UNIT]) | (?:PLUS EQUALS RESULT .*){2}"
    " | SCORE NUMBER PLUS? (?:OPEN RESULT CLOSE EQUALS | EQUALS RESULT COLON)"
    " | (?:RESULT OPEN NUMBER [^CLOSE]* PLUS CLOSE COMMA MARKER ){2}"
)
_PLACES = T.pattern("[SITE SIDE NODE PROCEDURE PIECE]")
_NEW_KEY = T.pattern("[^COLON]* [OBSERVATION MARKER MARGIN NODE STAGE GRADE SIZE PROCEDURE] [^COLON]* COLON")
_AT_MARGIN = T.pattern("QUALIFIER* DIAGNOSIS COLON RESULT")  # "DCIS: positive" under "Margins"
_COUNTS_NODES = T.pattern(
    "TOTAL [EXAMINED RESULT] | [TNM ORIGIN] [^OPEN]{0,6} OPEN NUMBER SLASH NUMBER CLOSE | COUNT MODIFIER* FEATURE"
    "| DIAGNOSIS QUALIFIER? OPEN? PLAIN ROMAN | TNM [^NUMBER]{0,3} NUMBER SLASH NUMBER (?!SLASH)"
    "| [FEATURE PROCEDURE] [^VERB]{0,8} NUMBER [SLASH OF] NUMBER"
)
_RESULT_REACH = 12
_TOPIC_REACH = 60  # items


def atomize(
    passage: Passage, sentences: list[Sentence], specimens: tuple[Specimen, ...], engine: Engine, knowledge: Knowledge
) -> Extraction:
    reading = Reading(passage, specimens, knowledge)
    tags, relations = passage.tags, knowledge.ontology.relations
    triples: list[Triple] = []
    worth = [_is_worth_reading(tags, sentence) for sentence in sentences]
    stating = [(each.first, each.stop) for each in compress(sentences, worth) if _states(tags, each)]
    parsed = dict(zip(stating, engine.parse(passage, stating), strict=True))
    first = stop = 0
    for sentence, is_worth_reading in zip(sentences, worth, strict=True):
        before, first, stop = (first, stop), sentence.first, sentence.stop
        reading.sentence = sentence
        if reading.topic and _topic_ends(sentence, *reading.topic):
            reading.topic = None
        if (
            _PLACES.search(tags, first, stop)
            and T.LEGEND not in tags[first:stop]
            and (sentence.section is not Section.GROSS or sentence.named > first)
        ):
            read_places(reading)
        if sentence.fresh and sentence.section is Section.SYNOPTIC:
            reading.stances = {}
            read_type(reading)
        if not is_worth_reading:
            continue
        reading.clauses, reading.stances, reading.said = [], {}, []
        if clauses := parsed.get((first, stop)):
            triples += [clause.triple(passage) for clause in clauses]
            reading.clauses = [c for c in clauses if c.relation < c.relation_stop or c.subject == c.subject_stop]
            setting = setting_of(passage, before, first, stop)
            reading.stances, reading.said = find_stances(passage, reading.clauses, relations, setting)
        known = len(reading.findings)
        _read_sentence(reading)
        if len(reading.findings) > known:
            read_context(reading, known)
    read_organs(reading)
    findings = sorted(reading.findings, key=lambda finding: finding.start)
    return Extraction(tuple(triples), tuple(findings), specimens)


def _topic_ends(sentence: Sentence, topic: str, at: int) -> bool:
    """At a heading or a new part, though a test's result may have a heading of its own."""
    awaits_result = topic == T.MARKER and sentence.named == sentence.first and sentence.first - at < _RESULT_REACH
    return sentence.first - at > _TOPIC_REACH or (sentence.fresh and not awaits_result)


def _is_worth_reading(tags: str, sentence: Sentence) -> bool:
    return bool(_WORTH_READING.search(tags, sentence.first, sentence.stop)) and not _is_boilerplate(tags, sentence)


def _states(tags: str, sentence: Sentence) -> bool:
    rule = _STATES_GROSSLY if sentence.section is Section.GROSS else _STATES
    return rule.search(tags, sentence.first, sentence.stop) is not None


def _is_boilerplate(tags: str, sentence: Sentence) -> bool:
    """A legend, a disclaimer or a list of cassettes."""
    own = tags[sentence.first : sentence.stop]
    if T.LEGEND in own or (T.RESULT in own and _SCALE.search(own)):
        return True
    return sentence.section is Section.GROSS and _BLOCK_LIST.match(tags, sentence.first, sentence.stop) is not None


def _read_sentence(reading: Reading) -> None:
    sentence = reading.sentence
    first, stop = sentence.first, sentence.stop
    tags = reading.tags[first:stop]
    topic, about = reading.topic or ("", 0)
    if (
        topic
        and _NEW_KEY.match(tags)
        and topic not in tags
        and topic != T.STAGE
        and not (topic == T.NODE and T.TOTAL in tags)
        and not (topic == T.MARGIN and _AT_MARGIN.match(tags))
    ):
        reading.topic, topic = None, ""
    if _STAGES.search(tags):
        read_stages(reading)
    if _GRADES.search(tags) or topic == T.SYSTEM:
        read_grades(reading)
    if T.UNIT in tags or T.TIMES in tags:
        read_sizes(reading)
    of_nodes = T.NODE in tags or topic == T.NODE or reading.in_nodes() or _COUNTS_NODES.search(tags)
    if of_nodes and (reading.clauses or sentence.section is not Section.GROSS):
        read_nodes(reading)
        if T.NODE in tags and (T.COLON in tags or len(tags) < 5 or sentence.named > first):
            reading.topic = T.NODE, reading.tags.rfind(T.NODE, first, stop)
    if not reading.clauses:
        return
    if T.MARGIN in tags:
        read_margins(reading)
    elif topic == T.MARGIN:
        read_listed_margins(reading, about)
    if T.MARKER in tags:
        read_markers(reading)
    elif topic == T.MARKER:
        read_late_result(reading, about)
    elif (T.RESULT in tags or T.SIGNAL in tags) and (stain := equivocal_stain(reading)) is not None:
        read_late_result(reading, stain)
    elif T.RESULT in tags:
        read_unknown_marker(reading)
    if T.INVADES in tags or T.RESULT in tags:
        read_invasion_clauses(reading)
    if T.QUALIFIER in tags:
        read_traits(reading)
    if _OBSERVATION.search(tags):
        read_tumor_in_channels(reading)
        read_observations(reading)
    read_unmatched(reading)
