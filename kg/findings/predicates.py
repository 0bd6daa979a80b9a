"""What a clause's relation says, alone and under the clause before it."""

from kg.findings.cues import TARGET
from kg.findings.stance import ABSENT, OPPOSITE, POSSIBLE, PRESENT, UNSTATED, Stance
from kg.knowledge import tags as T
from kg.knowledge.ontology import Relation
from kg.text.passage import Passage
from kg.triples.clause import Clause

_CORE = T.pattern(".* [SHOWS STAINS RESULT INVADES]")
_KIND = T.pattern("QUALIFIER* DIAGNOSIS")  # without an article
_NO_EVIDENCE = (
    T.TUMOR + T.FEATURE + T.SITE + T.COMMA + T.COLON + T.DASH + T.OPEN + T.HEDGE + T.SEMICOLON
)  # these rule nothing out


def read_relation(passage: Passage, clause: Clause, relations: dict[str, Relation]) -> Stance | None:
    """None for a bare copula or colon."""
    first, stop = clause.relation, clause.relation_stop
    words = passage.tags[first:stop]
    core = _CORE.match(words)
    relation = relations[passage.entries[first + core.end() - 1].value] if core else None
    assertion = relation.asserts if relation else PRESENT
    rules_out = relation is not None and relation.name in ("excludes", "isExcluded")
    if (T.NOT in words or T.NO in words) and assertion is not UNSTATED:
        assertion = POSSIBLE if rules_out else OPPOSITE[assertion]
        if passage.entries[stop - 1].words[0] in ("reported", "obtained"):
            assertion = UNSTATED
    elif rules_out and _is_aim(passage, clause):
        assertion = POSSIBLE
    elif not relation and T.MAY not in words and T.WILL not in words:
        return None
    if T.WILL in words or (T.ADVERB in words and is_general(passage, clause)):
        assertion = UNSTATED
    elif (T.MAY in words or T.HEDGE in words) and assertion is PRESENT:
        assertion = POSSIBLE
    return Stance(assertion, (first, stop), relation)


def is_general(passage: Passage, clause: Clause) -> bool:
    """ "… is usually positive" is not said of this case, nor is what a kind of tumor "often" does."""
    adverbs = {entry.value for entry in passage.entries[clause.relation : clause.relation_stop]}
    return "general" in adverbs or ("frequent" in adverbs and is_kind(passage.tags, clause))


def is_kind(tags: str, clause: Clause) -> bool:
    return _KIND.match(tags, clause.subject, clause.subject_stop) is not None


def embedding(passage: Passage, clause: Clause, before: Clause, said: Stance | None) -> Stance | None:
    """What the clause before puts on this one: "no evidence that …", "it is possible that …", "does not A or B"."""
    tags = passage.tags
    if clause.subject == before.subject and said and said.assertion is UNSTATED and is_general(passage, before):
        return said if is_kind(tags, clause) else None
    if tags[clause.relation - 1] == T.OR and said and clause.subject == before.subject:
        negated = T.NOT in tags[before.relation : before.relation_stop] and said.assertion is ABSENT
        return said if negated and tags[clause.relation] in T.INVADES + T.SHOWS + T.STAINS else None
    denied = (
        said is not None
        and said.assertion is ABSENT
        and before.governs
        and said.relation is not None
        and said.relation.name == "shows"
    )
    if tags[clause.relation - 1] == T.TO and (denied or T.NO in tags[before.relation : clause.relation]):
        return Stance(ABSENT, (before.relation, clause.relation))  # "no staining to suggest X"
    opener = clause.first - 1 if tags[clause.first] != T.IF else clause.first
    opener = before.object if tags[before.object] == T.WHICH and clause.subject == before.subject else opener
    if tags[opener] == T.IF:
        return Stance(POSSIBLE, (opener, opener + 1))
    if passage.entries[opener].words != ("that",) or TARGET.search(tags, before.object, opener):
        return None
    if said and said.relation and said.relation.name == "isAbsent":  # "it is unlikely that"
        return Stance(said.assertion, said.cue)
    if T.NO in tags[before.object : opener]:
        return Stance(ABSENT, (before.object, opener))
    hedged = T.HEDGE in tags[before.object : opener] or (said is not None and said.assertion is POSSIBLE)
    return Stance(POSSIBLE, (before.relation, opener)) if hedged else None


def is_denied_attribute(tags: str, clause: Clause, before: Clause) -> bool:
    """The second clause of "the cells are not CD20 positive"."""
    touches = before.relation_stop == clause.subject < clause.subject_stop == clause.relation
    return touches and tags[clause.subject - 1 : clause.subject + 1] == T.NOT + T.MARKER and not clause.governs


def _is_aim(passage: Passage, clause: Clause) -> bool:
    """ "To exclude X" and a bare "rule out X" ask a question; "the stains rule out X" answers it."""
    core = clause.relation_stop - 1
    before = passage.tags[core - 1 : core]
    if before == T.TO:
        return True
    bare = passage.quote(core, core + 1).lower().split()[0] in ("rule", "exclude", "rule-out")
    return bare and (clause.subject == clause.subject_stop or before in _NO_EVIDENCE)
