"""What recorded stories and talk have, and written sources lack."""

from cmtb_plugin.mixing.gloss_lines.grammar import Grammar
from cmtb_plugin.mixing.gloss_lines.phrases import Phrase

_BEINGS = """man woman child boy girl mother father old_man old_woman people person chief wife
husband elder_brother younger_sibling grandmother uncle friend king hunter stranger owner spirit
dog monkey hare lion bird snake tortoise goat cow frog jaguar bear fox"""
_THINGS = """water meat fish food rice maize stone tree fire house basket pot knife rope canoe
firewood leaf egg milk beer cloth hand head thing money story word medicine fruit"""
_PLACES = "house village river forest field road hill market place ground hole home garden bush"
_MOTIONS = "go come go come get_up return take go_out sit run arrive enter"
_TALK = {
    "en": ("well oh yes no uh eh okay hey um so", "then now so thus again already here there"),
    "fr": ("bon eh oui non euh ah voilà", "alors puis maintenant ainsi encore déjà ici là-bas"),
    "es": ("bueno pues sí no eh ah", "entonces luego ahora así ya aquí allí"),
    "pt": ("bom pois sim não ah", "então depois agora assim já aqui lá"),
    "ru": ("ну да нет вот ой э", "потом тогда теперь так опять уже здесь там"),
}
"""Interjections, and adverbs that carry a story on."""


def as_narrative(root: Phrase, grammar: Grammar) -> Phrase:
    """The clause with glosses of several words, a story's cast, and chains of verbs."""
    if not grammar.reorders:
        return root
    for phrase in root.top_down():
        _join_glosses(phrase, grammar)
        if grammar.language == "en":
            _recast(phrase, grammar)
    if root.tag == "VERB" and grammar.language == "en":
        root = _add_verbs(root, grammar)
    chain = [clause for clause in root.find("conj") if clause.tag == "VERB"]
    if chain and root.tag == "VERB" and grammar.has("chains", 0.6 if grammar.verb_final else 0.03):
        last = chain.pop()
        last.detach()
        last.label = "root"
        for number, clause in enumerate([root, *chain]):
            last.adopt(clause).label, clause.place = "advcl", number / 10 - 9.5
        for word in [word for clause in (*chain, last) for word in clause.find("cc")]:
            word.detach()
        return last
    return root


def _join_glosses(phrase: Phrase, grammar: Grammar) -> None:
    for word in phrase.find("fixed", "compound", "amod", "expl"):
        if word.dependents:
            continue
        if word.relation == "fixed" or (word.label == "compound:prt" and grammar.now(0.8)):
            phrase.stem += f"_{word.stem}"
        elif word.stem == "there" and phrase.stem == "be":
            phrase.stem = grammar.any_of("exist there_is be_there EXIST")
        elif phrase.tag == "NOUN" and word.relation != "expl" and grammar.now(0.15):
            phrase.stem = f"{word.stem}_{phrase.stem}"
        else:
            continue
        word.detach()
    for word in phrase.find("compound"):
        if word.tag == "NOUN" and grammar.now(0.8):
            word.label = "nmod"
            word.add("of", "ADP", "case")


def _recast(phrase: Phrase, grammar: Grammar) -> None:
    third = phrase.is_pronoun and phrase.features["Person"] == "3" and "Poss" not in phrase.features
    chance = 0.6 if phrase.tag == "PROPN" else 0.35 if third else 0.2 * (phrase.tag == "NOUN")
    if phrase.relation in ("nsubj", "obj", "iobj", "obl", "nmod") and grammar.now(chance):
        cases = {grammar.label_for(word) for word in phrase.find("case")}
        if cases & {"LOC", "ALL", "ABL", "PERL"}:
            nouns = _PLACES
        elif phrase.stem == "it" or (phrase.tag == "NOUN" and phrase.relation != "nsubj"):
            nouns = _THINGS
        else:
            nouns = _BEINGS
        number = phrase.features.get("Number", "Sing")
        phrase.stem, phrase.tag, phrase.features = grammar.any_of(nouns), "NOUN", {"Number": number}
        for word in phrase.find("flat", "compound"):
            word.detach()
        if not phrase.find("det"):
            phrase.add("the", "DET", "det").features = {"PronType": "Art", "Definite": "Def"}


def _add_verbs(root: Phrase, grammar: Grammar) -> Phrase:
    """Puts a verb of motion before the clause, or a verb of speech around it."""
    finite = {"VerbForm": "Fin", "Tense": "Past"}
    if grammar.now(0.07):
        say = Phrase(grammar.any_of("say say say tell ask think"), "VERB", "root", finite)
        say.adopt(root).label = "ccomp"
        if grammar.now(0.5):
            say.add(grammar.any_of(_BEINGS), "NOUN", "nsubj")
        return say
    if grammar.now(0.14) and not root.find("conj", "mark", "cc"):
        serial = not grammar.verb_final and grammar.has("serial verbs", 0.35)
        motion = Phrase(grammar.any_of(_MOTIONS), "VERB", "root", dict(root.features))
        for word in root.find("nsubj", *["aux"] * serial):
            motion.adopt(word)
        if not serial and grammar.now(0.4):
            place = motion.add(grammar.any_of(_PLACES), "NOUN", "obl")
            place.add(grammar.any_of("to into at from"), "ADP", "case")
        motion.adopt(root).label = "compound:svc" if serial else "conj"
        root.place = 3.5 if serial else None
        return motion
    return root


def add_particles(root: Phrase, grammar: Grammar) -> None:
    """Marks of topic and focus, conjunctions, fillers, false starts and final particles."""
    interjections, adverbs = _TALK.get(grammar.language, ("INTJ", "SEQ"))
    rate = grammar.choice("particles", {0.0: 3, 0.1: 3, 0.3: 1 + 2 * grammar.verb_final})
    _dislocate(root, grammar)
    for phrase in list(root.top_down()):
        label = grammar.label_for(phrase)
        if phrase.relation == "advmod" and label and grammar.has("adverbs as labels", 0.5):
            phrase.stem, phrase.tag = label, "ADV" if label == "SEQ" else "PART"
        elif phrase.relation == "cc":
            _conjoin(phrase, grammar)
        elif phrase.relation in ("nsubj", "obj", "obl", "advmod", "advcl") and not phrase.clitic:
            if phrase.tag != "PART" and grammar.now(rate):
                topic = "TOP TOP TOP " * (phrase.relation != "obj")
                stem = _or_unknown(f"{topic} FOC FOC ADD CONTR EMPH RESTR", grammar)
                place = 13.0 * grammar.side("focus", 0.03, 0.2)
                phrase.add(stem, "PART", "advmod:emph", place, grammar.has("clitic focus", 0.6))
            if phrase.is_nominal and not phrase.dependents and grammar.now(0.015) and phrase.head:
                phrase.add(phrase.stem, phrase.tag, "reparandum", -14)
        if phrase.is_clause and grammar.now(0.04):
            place = grammar.random.uniform(-9, 1)
            phrase.add(grammar.any_of(f"HES HES {interjections}"), "INTJ", "discourse", place)
    if grammar.now(0.13):
        root.add(grammar.any_of(f"INTJ {interjections}"), "INTJ", "discourse", -15)
    if root.is_clause and grammar.now(0.22):
        root.add(
            grammar.any_of(f"SEQ {adverbs}"), "ADV", "advmod", grammar.random.choice((-11, -7))
        )
    if grammar.language == "en" and grammar.now(0.02):
        root.add(
            grammar.any_of("mother friend child"),
            "NOUN",
            "vocative",
            grammar.side("", 0.6, 0.6) * 14,
        )
    if root.is_question and grammar.has("question particle", 0.6):
        root.add("Q", "PART", "discourse", 9.5 * grammar.side("question", 0.1, 0.4))
    elif grammar.now(rate):
        stem = _or_unknown("EMPH EMPH DECL REP MIR EVID DM DUB", grammar)
        root.add(stem, "PART", "discourse", 9.5, grammar.has("clitic mood", 0.3))


def _dislocate(root: Phrase, grammar: Grammar) -> None:
    """A noun goes to the edge of the clause, and a pronoun takes its place."""
    for noun in root.find("nsubj", "obj") if grammar.reorders else ():
        if noun.tag == "NOUN" and not noun.find("case") and grammar.now(0.06):
            root.add("3PL" if noun.features.get("Number") == "Plur" else "3SG", "PRON", noun.label)
            noun.label, noun.place = "dislocated", -12 if grammar.now(0.8) else 12


def _or_unknown(labels: str, grammar: Grammar) -> str:
    return grammar.unknown_label() if grammar.now(0.2) else grammar.any_of(labels)


def _conjoin(conjunction: Phrase, grammar: Grammar) -> None:
    if conjunction.stem not in ("and", "et", "y", "e", "и"):
        return
    way = grammar.choice("and", {"lexical": 4, "label": 2, "none": 4, "enclitic": 1})
    if way == "none":
        conjunction.detach()
    elif way != "lexical":
        conjunction.stem = "COORD"
        if way == "enclitic":
            conjunction.clitic, conjunction.place = True, 9.8
