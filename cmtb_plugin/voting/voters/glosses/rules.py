"""A parser of plain rules over tags and glosses: phrases first, then clauses, then their links.

Only the sides on which dependents stand are learnt. It errs where a network does not, and knows
what no single sentence shows: the order that the whole corpus has. Where a rule can tell the head
but not the label, it leaves the label to the other voters.
"""

import itertools
from collections.abc import Sequence

from cmtb_plugin.corpus.glosses import ENCLITIC, Glosses
from cmtb_plugin.corpus.sentence import BLANK
from cmtb_plugin.voting.ballots import ArcVote, Ballot
from cmtb_plugin.voting.training_set import Example
from cmtb_plugin.voting.voters.glosses.phrases import FOCUS, NOMINALS, NOUNS, Phrase, Phrases
from cmtb_plugin.voting.voters.glosses.sides import Sides

_ADVERBIAL = frozenset("CVB SS DS SEQ SIM PURP COND TEMP REAS CONC SUB SUP".split())
_SPEECH = frozenset(
    """say tell ask think answer reply dire demander répondre penser decir preguntar pensar dizer
    perguntar сказать говорить спросить спрашивать думать ответить""".split()
)
_BY_CASE = {"Erg": "nsubj", "Nom": "nsubj", "Acc": "obj", "Dat": "iobj", "Voc": "vocative"}
_BY_TAG = {
    "ADV": "advmod", "CCONJ": "cc", "SCONJ": "mark", "INTJ": "discourse", "AUX": "aux",
    "PART": "discourse", "ADP": "obl",
}  # fmt: skip


def rules_vote(examples: Sequence[Example], glosses: Sequence[Glosses]) -> list[Ballot]:
    """The examples give the tags, and together they give the sides."""
    sides = Sides(examples, glosses)
    pairs = zip(examples, glosses, strict=True)
    return [_parsed(Phrases(example.sentence, own, sides)) for example, own in pairs]


def _parsed(phrases: Phrases) -> Ballot:
    if phrases.open:
        phrases.join_all()
        predicates = _predicates(phrases)
        antecedents = _attach_arguments(phrases, predicates)
        _link_clauses(phrases, predicates, antecedents)
    return Ballot(arcs=phrases.votes)


def _predicates(phrases: Phrases) -> list[Phrase]:
    if found := [phrase for phrase in phrases.open if phrase.is_predicate]:
        return found
    for tags in ((*NOUNS, "ADJ", "NUM"), (*NOMINALS, "ADV", "AUX")):
        if found := [phrase for phrase in phrases.open if phrase.tag in tags]:
            break
    return [(found or phrases.open)[-1 if phrases.sides.verb_final else 0]]


def _attach_arguments(phrases: Phrases, predicates: list[Phrase]) -> dict[Phrase, Phrase]:
    """Each stretch between two predicates is cut in two, and each part goes to its own.

    Returns the nominals that relative clauses stand beside.
    """
    places = [-1, *map(phrases.open.index, predicates), len(phrases.open)]
    gaps = [phrases.open[start + 1 : end] for start, end in itertools.pairwise(places)]
    cuts = [0, *(_cut(phrases, *own) for own in zip(gaps[1:-1], predicates, strict=False))]
    cuts.append(len(gaps[-1]))
    befores = [gap[cut:] for gap, cut in zip(gaps[:-1], cuts, strict=False)]
    afters = [gap[:cut] for gap, cut in zip(gaps[1:], cuts[1:], strict=True)]
    antecedents = {}
    for number, head in enumerate(predicates):
        before = befores[number]
        if phrases.sides.verb_final:
            nominals = gaps[number + 1][:1] if head.labels & {"REL", "PTCP", "NMLZ"} else []
            if nominals and nominals[0].is_noun and not head.case and not head.pause_after:
                antecedents[head] = nominals[0]
        elif markers := [p for p in (*before, head) if "REL" in p.labels and p.tag != "AUX"]:
            nominals = [p for p in gaps[number] if p.index < markers[0].index][-1:]
            if nominals and nominals[0].tag in NOMINALS and (number or predicates[1:]):
                antecedents[head] = nominals[0]
                outside = [phrase for phrase in before if phrase.index < markers[0].index]
                del before[: len(outside)]
                (afters[number - 1] if number else befores[1]).extend(outside)
    for head, before, after in zip(predicates, befores, afters, strict=True):
        core = _core_labels(phrases.sides, head, before, after)
        for phrase in (*reversed(before), *after):
            if phrase.tag in ("SCONJ", "AUX"):
                head.labels |= phrase.labels - {"SBJV"}
            strength = 0.8 if len(predicates) == 1 else 0.6
            phrases.attach(phrase, head, core.get(phrase) or _label(phrase), strength)
    return antecedents


def _cut(phrases: Phrases, gap: list[Phrase], earlier: Phrase) -> int:
    """How many of the phrases between two predicates belong to the earlier."""
    if earlier.pause_after:
        return 0
    if phrases.sides.verb_final:
        for place, phrase in enumerate(gap):
            is_function_word = phrase.tag in ("PART", "AUX", "SCONJ", "CCONJ", "ADP")
            leans_back = is_function_word and not phrases.precedes(phrase, "mark")
            if phrase.pause_before or not (leans_back or ENCLITIC in phrase.labels):
                return place
        return len(gap)
    for place, phrase in enumerate(gap):
        if phrase.pause_before or phrase.tag in ("CCONJ", "SCONJ", "AUX", "INTJ"):
            return place
    if gap and not gap[-1].pause_after and phrases.sides.precedes("nsubj"):
        last = gap[-1]
        if last.is_bare and not last.labels & {ENCLITIC, "OBJ"}:
            return len(gap) - (len(gap) > 1 or last.tag == "PRON" or _speaks(earlier))
        if last.tag == "ADV" or last.case in ("Nom", "Erg"):
            return len(gap) - 1
    return len(gap)


def _core_labels(
    sides: Sides, head: Phrase, before: list[Phrase], after: list[Phrase]
) -> dict[Phrase, str]:
    """For nominals whose case does not say what they are."""
    has_subject = any(phrase.case in ("Erg", "Nom") for phrase in (*before, *after))
    before, after = ([phrase for phrase in side if phrase.is_bare] for side in (before, after))
    if head.tag != "VERB":
        return dict.fromkeys((before or after)[:1], "nsubj")
    if not sides.verb_final and sides.precedes("nsubj"):
        objects = ("iobj", "obj") if after[1:] and after[0].tag == "PRON" else ("obj", "obl")
        return dict(zip(after, objects, strict=False)) | dict.fromkeys(before[-1:], "nsubj")
    nominals, person = before if sides.verb_final else after, head.feature("Person")
    if nominals[1:] and not has_subject:
        return dict(zip(nominals[-2:], ("nsubj", "obj"), strict=True))
    if not nominals:
        return {}
    own = nominals[-1].feature("Person") or "3"
    if own != "3" and own == person:
        return {nominals[-1]: "nsubj"}
    if has_subject or person not in (None, own) or head.labels & {"A", "OBJ", "IMP"}:
        return {nominals[-1]: "obj"}
    return {nominals[-1]: "nsubj"} if "SBJ" in head.labels else {}


def _label(phrase: Phrase) -> str:
    if phrase.tag in NOMINALS:
        return BLANK if phrase.is_bare else _BY_CASE.get(phrase.case or "", "obl")
    if phrase.tag == "PART" and phrase.labels & {"NEG", *FOCUS}:
        return "advmod"
    return _BY_TAG.get(phrase.tag, BLANK)


def _link_clauses(
    phrases: Phrases, clauses: list[Phrase], antecedents: dict[Phrase, Phrase]
) -> None:
    """A subordinate clause hangs on its neighbour, and the main ones on the first of them."""
    step = 1 if phrases.sides.verb_final else -1
    neighbours = dict(itertools.pairwise(clauses[::step]))
    quoted = {own for own, other in neighbours.items() if _speaks(other) and not _speaks(own)}
    main = [
        own for own in clauses if not (own in antecedents or own in quoted or _subordination(own))
    ]
    root = (main or clauses[::-step])[0]
    phrases.votes[root.index] = [ArcVote(0, "root", 0.8 if len(main) == 1 else 0.5)]
    for clause in clauses:
        label = _subordination(clause)
        if clause is root:
            continue
        if clause in antecedents:
            phrases.attach(clause, antecedents[clause], "acl", 0.7)
        elif clause in main:
            phrases.attach(clause, root, "conj" if "cc" in clause.relations else BLANK, 0.4)
        elif clause in neighbours and (clause.index < root.index) == (step == 1):
            label = "ccomp" if clause in quoted and label in (None, BLANK) else label
            phrases.attach(clause, neighbours[clause], label or BLANK, 0.6)
        else:
            head = neighbours.get(clause, root) if clause in quoted or label == "xcomp" else root
            phrases.attach(clause, head, label or "ccomp", 0.5)


def _subordination(clause: Phrase) -> str | None:
    if "INF" in clause.labels:
        return "xcomp"
    if clause.labels & {"QUOT", "COMP"}:
        return "ccomp"
    if clause.labels & _ADVERBIAL:
        return "advcl"
    return BLANK if "mark" in clause.relations or clause.labels & {"NMLZ", "PTCP"} else None


def _speaks(verb: Phrase) -> bool:
    return verb.gloss.reading in _SPEECH
