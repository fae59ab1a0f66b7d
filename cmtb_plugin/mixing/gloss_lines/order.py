"""The order of a line's words. A dependent's place is its side of the head and its distance."""

from cmtb_plugin.mixing.gloss_lines.grammar import Grammar
from cmtb_plugin.mixing.gloss_lines.phrases import Phrase

_ARGUMENTS = {
    #        subject, indirect object, object, oblique, open complement
    "SOV": (-6, -4, -3, -4.2, -2.2),
    "SOVX": (-6, 4, -1, 5, 4),
    "OVS": (4, -4, -3, -4.5, -2.2),
    "SVO": (-6, 2, 3, 5, 4),
    "VSO": (2.2, 3, 4, 5.5, 5),
    "VOS": (5, 3, 2.2, 5.2, 4),
}
_ARGUMENT_NUMBERS = {"nsubj": 0, "csubj": 0, "iobj": 1, "obj": 2, "obl": 3, "xcomp": 4}
_FIXED_PLACES = {"flat": 0.1, "fixed": 0.1, "appos": 10, "conj": 11, "cc": -12.5, "clf": 0.2}
_SET_OFF = ("advcl", "conj", "parataxis", "ccomp", "dislocated", "vocative", "appos", "discourse")


def in_order(root: Phrase, grammar: Grammar) -> list[Phrase]:
    for phrase in list(root.top_down())[1:]:
        if phrase.place is None:
            # Among dependents with one place, the source's order holds.
            phrase.place = _place(phrase, grammar) + phrase.offset / 1000
    _punctuate(root, grammar)
    return _flattened(root)


def _flattened(head: Phrase) -> list[Phrase]:
    phrases = sorted([head, *head.dependents], key=lambda p: 0 if p is head else p.place or 0.01)
    return [word for p in phrases for word in ([p] if p is head else _flattened(p))]


def _place(phrase: Phrase, grammar: Grammar) -> float:
    relation, side = phrase.relation, grammar.side
    as_in_source = -1 if phrase.offset < 0 else 1
    if not grammar.order:
        return as_in_source * 9 * abs(phrase.offset) / (abs(phrase.offset) + 5)
    if relation in _FIXED_PLACES:
        return _FIXED_PLACES[relation]
    if relation in _ARGUMENT_NUMBERS:
        return _argument_place(phrase, grammar.order, grammar)
    if relation in ("case", "mark"):
        trait = "prepositions" if relation == "case" else "initial subordinators"
        place = side(
            trait, 0.04 if relation == "case" else 0.2, 0.9 - 0.7 * (grammar.order == "SOVX")
        )
        phrase.clitic = place > 0 and grammar.has(f"clitic {relation}", 0.65)
        return place * (8 if relation == "case" else 10.5 if place < 0 else 2.8)
    if relation in ("aux", "cop"):
        return (
            2
            * side(relation, 0.08, 0.92 if relation == "aux" else 0.75)
            * (1 if relation == "aux" else 0.9 if grammar.verb_final else 2.6)
        )
    if relation == "advcl":
        return 9 * (-1 if grammar.verb_final and grammar.now(0.75) else as_in_source)
    if relation == "ccomp":
        return -3.5 if side("complements", 0.65, 0.02) < 0 else 9.2
    if relation == "advmod":
        return _adverb_place(phrase, grammar)
    if relation == "compound":
        return 0.3 * (side("genitive", 0.92, 0.25) if phrase.tag in ("NOUN", "PROPN") else 1)
    if relation == "nmod":
        place = (
            side("possessive clitic", 0.2, 0.1) if phrase.clitic else side("genitive", 0.92, 0.25)
        )
        return place * (1.2 if phrase.tag == "PRON" else 3)
    if relation == "det":
        return (1.5 if phrase.clitic else 4) * side(
            f"det {phrase.clitic}", 0.3 if phrase.clitic else 0.8, 0.45
        )
    modifiers = {"amod": (1, 0.55, 0.25), "nummod": (2, 0.6, 0.45), "acl": (5, 0.6, 0.04)}
    if relation in modifiers:
        distance, *chances = modifiers[relation]
        return distance * side(relation, *chances)
    return 12 * as_in_source


def _argument_place(phrase: Phrase, order: str, grammar: Grammar) -> float:
    place = _ARGUMENTS[order][_ARGUMENT_NUMBERS[phrase.relation]]
    if phrase.relation == "nsubj" and phrase.head and phrase.head.tag != "VERB" and place > 0:
        return 7.0 + 1.5 * bool(phrase.head.find("case"))
    if phrase.relation == "nsubj" and phrase.head and phrase.head.tag != "VERB":
        return -8.5
    asks = phrase.features.get("PronType") == "Int" and grammar.has("fronted questions", 0.4)
    if asks or (phrase.relation == "obl" and phrase.offset < 0 and grammar.now(0.7)):
        return -8
    freedom = grammar.choice("freedom", {0.02: 5, 0.12: 3, 0.3: 1 + grammar.verb_final})
    if grammar.now(freedom):
        return grammar.random.choice((-7, -2.5, 6) if place < 0 else (-7, -7, 6))
    return place + grammar.random.uniform(-1.4, 1.4) * (phrase.relation == "obl")


def _adverb_place(adverb: Phrase, grammar: Grammar) -> float:
    if adverb.head and not adverb.head.is_clause:
        return 8.8 * grammar.side("degree", 0.7, 0.3) / (1 if adverb.head.is_nominal else 8)
    if grammar.verb_final:
        return grammar.random.choice((-7, -7, -5, -5, -2.4, -2.4, -2.4, 5))
    return grammar.random.choice((-7, -7, -3, 6) if adverb.offset < 0 else (3.5, 6, 6))


def _punctuate(root: Phrase, grammar: Grammar) -> None:
    """A mark between two clauses hangs on the lower, as in UD."""
    styles = {(",", "."): 10, ("", "."): 3, ("/", "//"): 3, ("<", "//"): 1, ("|", "||"): 0.5}
    pause, end = grammar.choice("punctuation", {**styles, ("", ""): 3})
    for phrase in list(root.top_down())[1:] if pause else ():
        place = phrase.place or 0
        if phrase.tag == "PART" or phrase.relation == "punct":
            continue
        chance = 0.4 if phrase.relation in _SET_OFF else 0.08 * (abs(place) >= 6)
        if phrase.relation not in ("case", "mark", "cc") and grammar.now(chance):
            phrase.add(pause, "PUNCT", "punct", 20 if place < 0 else -20)
    if end:
        root.add("?" if root.is_question and end == "." else end, "PUNCT", "punct", 30)
