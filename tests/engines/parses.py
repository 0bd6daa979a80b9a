"""Parses written for these tests, in Universal Dependencies. They test the walk, and train the tiny model.

Each word is `form>head:role`. A head is named by its form.
"""

from kg.pipeline import default_pipeline
from kg.text.passage import PADDING
from kg.triples.stanza_model import Arc
from kg.triples.words import words_of

PARSES = {
    "The tumor cells express CD30 and CD15.":
        "The>cells:det cells>express:nsubj express>:root CD30>express:obj and>CD15:cc CD15>CD30:conj",
    "The cells are negative for CD20.":
        "The>cells:det cells>negative:nsubj are>negative:cop negative>:root for>CD20:case CD20>negative:obl",
    "Necrosis is not identified.":
        "Necrosis>identified:nsubj:pass is>identified:aux:pass not>identified:advmod identified>:root",
    "The cells express CD3 and lack CD20.":
        "The>cells:det cells>express:nsubj express>:root CD3>express:obj and>lack:cc lack>express:conj CD20>lack:obj",
    "The stroma shows fibrosis and necrosis is absent.":
        "The>stroma:det stroma>shows:nsubj shows>:root fibrosis>shows:obj and>absent:cc necrosis>absent:nsubj "
        "is>absent:cop absent>shows:conj",
    "The node contains histiocytes, which are negative for CD1a.":
        "The>node:det node>contains:nsubj contains>:root histiocytes>contains:obj ,>negative:punct "
        "which>negative:nsubj are>negative:cop negative>histiocytes:acl:relcl for>CD1a:case CD1a>negative:obl",
    "Blasts that express CD34 are negative for CD3.":
        "Blasts>negative:nsubj that>express:nsubj express>Blasts:acl:relcl CD34>express:obj are>negative:cop "
        "negative>:root for>CD3:case CD3>negative:obl",
    "Sections show carcinoma invading the capsule.":
        "Sections>show:nsubj show>:root carcinoma>show:obj invading>carcinoma:acl the>capsule:det capsule>invading:obj",
    "The mass, a schwannoma, lacks necrosis.":
        "The>mass:det mass>lacks:nsubj ,>schwannoma:punct a>schwannoma:det schwannoma>mass:appos ,>mass:punct "
        "lacks>:root necrosis>lacks:obj",
    "There is no necrosis or atypia.":
        "There>is:expl is>:root no>necrosis:det necrosis>is:nsubj or>atypia:cc atypia>necrosis:conj",
    "The cells are not, in fact, positive for CD10.":
        "The>cells:det cells>positive:nsubj are>positive:cop not>positive:advmod ,>fact:punct in>fact:case "
        "fact>positive:obl ,>fact:punct positive>:root for>CD10:case CD10>positive:obl",
    "Not seen are necrosis and atypia.":
        "Not>seen:advmod seen>:root are>seen:aux:pass necrosis>seen:nsubj:pass and>atypia:cc atypia>necrosis:conj",
    "The carcinoma doesn't invade the capsule.":
        "The>carcinoma:det carcinoma>invade:nsubj does>invade:aux n't>invade:advmod invade>:root the>capsule:det "
        "capsule>invade:obj",
    "The lymphoma hugs the capsule.":
        "The>lymphoma:det lymphoma>hugs:nsubj hugs>:root the>capsule:det capsule>hugs:obj",
    "The glands are engulfed by fibrosis.":
        "The>glands:det glands>engulfed:nsubj:pass are>engulfed:aux:pass engulfed>:root by>fibrosis:case "
        "fibrosis>engulfed:obl:agent",
    "Despite the gastritis, lymphoma is unlikely.":
        "Despite>gastritis:case the>gastritis:det gastritis>unlikely:obl ,>unlikely:punct lymphoma>unlikely:nsubj "
        "is>unlikely:cop unlikely>:root",
    "Lymphoma cannot be ruled out.":
        "Lymphoma>ruled:nsubj:pass can>ruled:aux not>ruled:advmod be>ruled:aux:pass ruled>:root out>ruled:compound:prt",
    "The CD20+ cells lack cyclin D1.":
        "The>cells:det CD20+>cells:compound cells>lack:nsubj lack>:root cyclin-D1>lack:obj",
    "The blasts express CD34 but are negative for CD3.":
        "The>blasts:det blasts>express:nsubj express>:root CD34>express:obj but>negative:cc are>negative:cop "
        "negative>express:conj for>CD3:case CD3>negative:obl",
}  # fmt: skip
_BY_ROLE = {
    "det": "DET", "cop": "AUX", "aux": "AUX", "cc": "CCONJ", "case": "ADP", "punct": "PUNCT", "advmod": "PART",
    "expl": "PRON", "root": "VERB", "compound": "ADP",
}  # fmt: skip


def parsed(sentence):
    """A sentence's passage, its stretch, its words with their items, and their arcs."""
    passage = default_pipeline().match(sentence)
    stretch = PADDING, len(passage.tags) - PADDING
    words, items = words_of(passage, *stretch)
    written = [(form, *arc.split(":", 1)) for form, arc in (each.split(">") for each in PARSES[sentence].split())]
    written.append((".", next(form for form, head, _ in written if not head), "punct"))
    forms = [form for form, _, _ in written]
    assert forms == [word.form for word in words]
    arcs = [
        Arc(forms.index(head) + 1 if head else 0, role, _part_of_speech(word, role))
        for word, (_, head, role) in zip(words, written, strict=True)
    ]
    return passage, stretch, words, items, arcs


def _part_of_speech(word, role):
    return word.known[0].upos if word.known else _BY_ROLE.get(role.partition(":")[0], "NOUN")


def treebank():
    """All of them, as CoNLL-U."""
    lines = []
    for sentence in PARSES:
        _, _, words, _, arcs = parsed(sentence)
        for number, (word, arc) in enumerate(zip(words, arcs, strict=True), 1):
            upos, xpos, feats = word.known[0] if word.known else (arc.upos, arc.upos, "_")
            lines.append(f"{number}\t{word.form}\t_\t{upos}\t{xpos}\t{feats}\t{arc.head}\t{arc.role}\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"
