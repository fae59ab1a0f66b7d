"""A nominal's case, number, determiners and possessor, as one grammar would mark them."""

from cmtb_plugin.mixing.gloss_lines.grammar import Grammar, agreement
from cmtb_plugin.mixing.gloss_lines.phrases import Phrase

_CASES = {"Tra": "TRANSL", "Par": "PRTV", "Sup": "SUPER", "Sub": "LAT", "Ter": "TERM"}
_CASES_BY_RELATION = {"nsubj": "NOM TOP", "obj": "ACC", "iobj": "DAT", "nmod": "GEN"}


def inflect_nominal(nominal: Phrase, grammar: Grammar) -> None:
    features = nominal.features
    if nominal.is_pronoun:
        _pronoun(nominal, grammar)
    elif features.get("PronType") == "Dem":
        _demonstrative(nominal, grammar)
    elif nominal.tag == "NOUN":
        _number(nominal, grammar)
    for word in nominal.find("det", "nmod"):
        if word.features.get("Poss") == "Yes" and not word.dependents:
            _possessor(word, nominal, grammar)
        elif word.features.get("PronType") == "Art" or (
            word.tag == "DET" and "Definite" in word.features
        ):
            _article(word, nominal, grammar)
        elif word.tag == "DET" and word.features.get("PronType") == "Dem":
            _demonstrative(word, grammar)
    if "Person[psor]" in features:
        nominal.suffixes.append(f"{agreement(features, '[psor]')}.POSS")
    if grammar.reorders:
        _mark_case(nominal, grammar)
    else:
        _gloss_own_case(nominal, grammar)


def _pronoun(pronoun: Phrase, grammar: Grammar) -> None:
    if pronoun.features.get("Reflex") == "Yes":
        pronoun.stem = "REFL"
    elif grammar.has("pronouns as labels", 0.8):
        pronoun.stem = agreement(pronoun.features)
        gender = pronoun.features.get("Gender")
        if gender in ("Masc", "Fem") and grammar.has("gender", 0.3):
            pronoun.stem += f".{gender[0]}"
        elif pronoun.stem == "1PL" and grammar.has("clusivity", 0.4):
            pronoun.stem += grammar.any_of(".INCL .EXCL")
        elif pronoun.stem == "3SG" and grammar.has("demonstratives for pronouns", 0.3):
            pronoun.stem = grammar.any_of("PROX MED DIST DEM DEM.DIST ANAPH")
        is_object = pronoun.relation in ("obj", "iobj") and not pronoun.dependents
        if is_object and grammar.reorders and grammar.has("object clitics", 0.25):
            pronoun.clitic, pronoun.place = True, 0.5 * grammar.side("object clitic", 0.2, 0.2)


def _demonstrative(word: Phrase, grammar: Grammar) -> None:
    if grammar.has("demonstratives as labels", 0.65):
        distance = grammar.label_for(word, "det") or grammar.any_of("PROX DIST")
        word.stem = grammar.any_of(f"{distance} {distance} DEM.{distance} MED DEM")


def _number(noun: Phrase, grammar: Grammar) -> None:
    if grammar.affixing and grammar.has("noun classes", 0.1):
        noun.prefixes.append(str(grammar.random.randint(5, 15)))
    elif noun.features.get("Number") == "Plur":
        way = grammar.choice("plural", {"affix": 6, "word": 1.5 * grammar.reorders, "none": 2})
        if way == "affix":
            grammar.affix(noun, grammar.choice("plural label", {"PL": 9, "NSG": 1}), "number", 0.1)
        elif way == "word":
            noun.add("PL", "DET", "det", clitic=grammar.has("clitic plural", 0.4))
    if grammar.affixing and grammar.now(0.06):
        noun.suffixes.append(grammar.unknown_label() if grammar.now(0.7) else "DIM")
    for numeral in noun.find("nummod"):
        if grammar.has("classifiers", 0.2):
            numeral.suffixes.append("CLF")


def _article(article: Phrase, noun: Phrase, grammar: Grammar) -> None:
    label = "INDF" if article.features.get("Definite") == "Ind" else "DEF"
    way = grammar.choice("article", {"none": 11, "word": 4, "affix": 2, "demonstrative": 3})
    if way == "word" and (label == "DEF" or grammar.now(0.5)):
        article.stem, article.clitic = label, grammar.has("clitic article", 0.5)
        if grammar.has("gender", 0.3):
            article.stem += f".{agreement(noun.features)[1:]}.{grammar.any_of('M F')}"
    elif way == "demonstrative" and label == "DEF" and grammar.now(0.5):
        article.stem = grammar.any_of("PROX DIST MED DEM ANAPH DEM.PROX DEM.DIST")
    else:
        article.detach()
        if way == "affix":
            noun.suffixes.append(label)


def _possessor(word: Phrase, noun: Phrase, grammar: Grammar) -> None:
    layer = "" if word.tag == "PRON" else "[psor]"
    person = agreement({"Person[psor]": word.features.get("Person", "3"), **word.features}, layer)
    way = grammar.choice("possessor", {"affix": 2 + 4 * grammar.affixing, "clitic": 1, "word": 4})
    if way == "affix":
        word.detach()
        grammar.affix(noun, f"{person}.POSS", "possessor", 0.6)
    elif grammar.has("pronouns as labels", 0.8):
        word.stem = person + grammar.choice("possessive", {".POSS": 3, "-GEN": 2, "": 1})
        word.tag, word.label, word.features = "PRON", "nmod:poss", {"Poss": "Yes"}
        word.clitic = way == "clitic"


def _gloss_own_case(nominal: Phrase, grammar: Grammar) -> None:
    case, markers = nominal.features.get("Case", "").split(",")[0], nominal.find("case")
    unmarked = case in ("Nom", "Abs") and not grammar.has("marked nominative", 0.3)
    if case and not unmarked and not (markers and grammar.has("case by markers alone", 0.6)):
        nominal.suffixes.append(_CASES.get(case, case.upper()))
    for marker in markers[:1] if grammar.has("adpositions as labels", 0.7) else ():
        labels = _CASES_BY_RELATION.get(nominal.relation, "LOC LOC DAT INS ABL COM")
        marker.stem = grammar.any_of(labels)
        marker.clitic = marker.offset > 0 and grammar.has("clitic case", 0.6)


def _mark_case(nominal: Phrase, grammar: Grammar) -> None:
    markers, relation = nominal.find("case"), nominal.relation
    if nominal.features.get("Poss") == "Yes" or not (markers or nominal.head):
        return
    case = grammar.label_for(markers[0]) if markers else _bare_case(nominal, grammar)
    if not case:
        return
    bound = (6 if grammar.verb_final else 1.5) * grammar.affixing
    if markers:
        kind = "genitive" if case == "GEN" else "oblique"
        words = 2 if grammar.verb_final else 6
        ways = {"affix": bound, "word": 4, "lexical": words, "none": 4 if case == "GEN" else 0.6}
    else:
        kind, ways = "core", {"affix": bound + 0.5, "word": 4 if grammar.verb_final else 1}
    way = grammar.choice(f"{kind} marking", ways)
    if way == "lexical":
        markers[0].tag = "ADP"
        markers[0].stem = "of" if markers[0].stem == "'s" else markers[0].stem
        return
    for marker in markers:
        marker.detach()
    if way == "affix" or (way == "word" and (nominal.clitic or nominal.is_pronoun) and not markers):
        nominal.suffixes.append(case)
        for modifier in nominal.find("amod", "det", "nummod"):
            if grammar.has("concord", 0.15):
                modifier.suffixes.append(case)
    elif way == "word":
        nominal.add(case, "ADP", "case")
    if case == "GEN" and relation == "nmod" and nominal.head and way in ("affix", "none"):
        possessed = grammar.choice("possessed", {"": 5, "3SG.POSS": 3, "CSTR": 1})
        nominal.head.suffixes[:0] = possessed.split()


def _bare_case(nominal: Phrase, grammar: Grammar) -> str | None:
    """The case of a nominal that has no adposition in the source."""
    clause, relation = nominal.head, nominal.relation
    if relation in ("obl", "nmod"):
        case = nominal.features.get("Case", "").upper()
        return case if case in ("GEN", "DAT", "INS") else None
    none = 3 if grammar.verb_final else 12
    alignment = grammar.choice("alignment", {"none": none, "accusative": 4, "ergative": 3})
    if not clause or alignment == "none" or relation not in ("nsubj", "obj", "iobj"):
        return None
    if relation == "iobj":
        return "DAT"
    transitive = clause.find("obj", "ccomp") or clause.lost_object
    if alignment == "ergative" and relation == "nsubj" and transitive:
        return "ERG"
    if alignment == "accusative" and relation == "obj":
        return "ACC" if nominal.is_pronoun or grammar.now(0.8) else None
    if grammar.has("marked nominative", 0.3):
        return "ABS" if alignment == "ergative" else "NOM"
    return None
