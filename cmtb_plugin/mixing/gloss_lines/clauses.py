"""A clause's tense, agreement, negation and subordination, as one grammar would mark them."""

from cmtb_plugin.mixing.gloss_lines.grammar import Grammar, agreement
from cmtb_plugin.mixing.gloss_lines.phrases import Phrase

_VERB_LABELS = {
    "Voice": {"Pass": "PASS", "Cau": "CAUS", "Mid": "MID"},
    "Aspect": {"Perf": "PFV", "Imp": "IPFV", "Prog": "PROG", "Hab": "HAB", "Prosp": "PROSP"},
    "Tense": {"Past": "PST", "Pres": "PRS", "Fut": "FUT", "Imp": "IMPF", "Pqp": "PLUP"},
    "Mood": {"Imp": "IMP", "Sub": "SBJV", "Cnd": "COND", "Pot": "POT", "Opt": "OPT", "Nec": "NEC"},
}
_NONFINITE = {"Inf": "INF", "Part": "PTCP", "Conv": "CVB", "Ger": "NMLZ", "Vnoun": "NMLZ"}
_OTHER_NAMES = {"PST": "PST PST PST PFV PFV AOR PST.PFV REM.PST", "PRS": "PRS NPST IPFV IPFV HAB"}


def inflect_clause(clause: Phrase, grammar: Grammar) -> None:
    if not grammar.reorders:
        _gloss_as_it_stands(clause, grammar)
        return
    subjects = clause.find("nsubj")
    verbs = [*clause.find("aux", "cop"), clause]
    finite = next((verb for verb in verbs if verb.features.get("VerbForm") == "Fin"), None)
    person = agreement(subjects[0].features if subjects else (finite or clause).features)
    tense = _take_tense(clause, finite, grammar)
    verb = _settle_copula(clause, grammar)
    is_finite = _subordinate(clause, verb, grammar, bool(finite or subjects))
    if verb:
        _derive(verb, grammar)
        if is_finite:
            _conjugate(clause, verb, tense, person, grammar)
    _negate(clause, verb, grammar)
    drops = grammar.choice("dropping", {0.0: 2, 0.5: 3, 0.9: 4})
    for argument in clause.find("nsubj", "obj", "expl"):
        chance = {"nsubj": drops, "obj": drops / 2, "expl": 1}[argument.relation]
        weak = (argument.relation == "expl" or argument.is_pronoun) and not argument.dependents
        if weak and verb and grammar.now(chance):
            clause.lost_object |= argument.relation == "obj"
            argument.detach()


def _gloss_as_it_stands(clause: Phrase, grammar: Grammar) -> None:
    for verb in [*clause.find("aux", "cop"), *[clause] * (clause.tag == "VERB")]:
        features = verb.features
        if verb is not clause and grammar.has("auxiliaries as labels", 0.8):
            verb.stem = verb.relation.upper()
        verb.suffixes += ["NEG"] * (features.get("Polarity") == "Neg") + _labels_of(verb)
        if features.get("VerbForm") in _NONFINITE:
            verb.suffixes.append(_NONFINITE[features["VerbForm"]])
        for layer, role in (("", ""), ("[erg]", ".A"), ("[abs]", ".P"), ("[subj]", ".SBJ")):
            if f"Person{layer}" in features:
                verb.suffixes.append(agreement(features, layer) + role)
    for word in clause.find("mark", "advmod"):
        if word.features.get("Polarity") == "Neg":
            word.stem = "NEG"
        elif word.relation == "mark" and grammar.has("subordinators as labels", 0.6):
            kinds = {"advcl": "SUB CVB COND TEMP REAS", "acl": "REL"}
            word.stem = grammar.any_of(kinds.get(clause.relation, "COMP NMLZ QUOT"))


def _labels_of(verb: Phrase) -> list[str]:
    values = ((labels, verb.features.get(name)) for name, labels in _VERB_LABELS.items())
    return [labels[value] for labels, value in values if value in labels]


def _take_tense(clause: Phrase, finite: Phrase | None, grammar: Grammar) -> list[str]:
    """The labels of tense, aspect and mood. The auxiliaries that had them go."""
    labels = _labels_of(finite) if finite else []
    for auxiliary in clause.find("aux"):
        label = grammar.label_for(auxiliary)
        if label is None or (label in ("POT", "NEC") and grammar.has("modal verbs", 0.4)):
            continue
        auxiliary.detach()
        if auxiliary.label == "aux:pass":
            grammar.affix(clause, grammar.any_of("PASS PASS MID"), "voice")
        elif label:
            labels = [*(old for old in labels if old != "PRS"), label]
    if labels == ["PRS"] and grammar.now(0.35):
        labels = ["PST"]  # Most recorded texts are stories.
    return [grammar.any_of(_OTHER_NAMES.get(label, label)) for label in labels or ["PRS"]]


def _settle_copula(clause: Phrase, grammar: Grammar) -> Phrase | None:
    """The word that inflects: the verb, the copula, or none."""
    copulas = clause.find("cop")
    if not copulas:
        return clause if clause.tag == "VERB" else None
    if clause.tag == "ADJ" and grammar.has("stative verbs", 0.3):
        clause.stem, clause.tag = f"{copulas[0].stem}_{clause.stem}", "VERB"
    elif not grammar.has("no copula", 0.3):
        if grammar.has("copula as a label", 0.65):
            copulas[0].stem, copulas[0].clitic = "COP", grammar.has("clitic copula", 0.25)
        return copulas[0]
    for copula in copulas:
        copula.detach()
    return clause if clause.tag == "VERB" else None


def _derive(verb: Phrase, grammar: Grammar) -> None:
    if grammar.affixing and verb.tag == "VERB":
        if grammar.now(0.15):
            labels = "CAUS APPL TR" if verb.find("obj") else "MID REFL ITER INCH INTR VEN"
            grammar.affix(verb, grammar.any_of(labels), "voice", 0.4)
        if grammar.now(0.15):
            grammar.affix(verb, grammar.unknown_label(), "other")


def _subordinate(clause: Phrase, verb: Phrase | None, grammar: Grammar, finite: bool) -> bool:
    """Marks how the clause hangs on its head. Says whether its verb is still finite."""
    relation, marks = clause.relation, clause.find("mark")
    if relation in ("root", "conj", "parataxis"):
        return True
    if relation == "acl":
        for word in clause.find("nsubj", "obj", "obl", "advmod"):
            if word.features.get("PronType") == "Rel" and not grammar.has("relative pronoun", 0.1):
                word.detach()
        label = grammar.choice("relativiser", {"REL": 6, "NMLZ": 3, "PTCP": 1})
    elif relation == "xcomp":
        label = grammar.choice("infinitive", {"INF": 6, "NMLZ": 2, "PURP": 1, "SBJV": 1})
    elif relation == "advcl":
        label = (marks and grammar.label_for(marks[0])) or grammar.any_of("CVB CVB SEQ SIM SS DS")
    else:
        label = grammar.choice("complementiser", {"COMP": 4, "QUOT": 3, "NMLZ": 2})
    bound = 8 if grammar.verb_final else 1.5 * grammar.affixing
    ways = {
        "acl": {"affix": bound, "word": 6, "none": 1},
        "xcomp": {"affix": 6, "word": 0.5, "none": 2},
        "advcl": {"affix": bound, "word": 3, "lexical": 5 * bool(marks), "none": 1},
    }.get(relation, {"affix": bound / 4, "word": 3, "lexical": 1 * bool(marks), "none": 5})
    way = grammar.choice(f"marking of {relation}", ways)
    for mark in marks[way == "lexical" and marks[0].stem != "to" if marks else 0 :]:
        mark.detach()
    if way == "word" or (way == "affix" and not verb):
        clause.add(label, "SCONJ", "mark")
    elif way == "affix" and verb:
        if label in ("SEQ", "SIM") and grammar.has("converbs", 0.5):
            label = f"CVB.{label}"
        grammar.affix(verb, label, "subordination")
        if label == "NMLZ" and relation != "acl" and grammar.now(0.4):
            verb.suffixes.append(grammar.any_of("ACC DAT LOC"))
        return finite and grammar.has("finite subordinates", 0.35)
    return finite or (relation != "xcomp" and grammar.now(0.5))


def _conjugate(
    clause: Phrase, verb: Phrase, tense: list[str], person: str, grammar: Grammar
) -> None:
    ways = {"affix": 12, "auxiliary": 2, "particle": 0.5, "none": 0.5}
    if not grammar.affixing:
        ways = {"affix": 2, "particle": 3, "with person": 4, "none": 2}
    way = grammar.choice("tense", ways)
    if verb is not clause or "IMP" in tense:
        way = "affix" if grammar.affixing or "IMP" in tense else "none"
    objects = clause.find("obj", "iobj")
    if way == "with person":
        clause.add(".".join([person, *tense]), "AUX", "aux")
        for subject in clause.find("nsubj"):
            if subject.is_pronoun and grammar.now(0.85):
                subject.detach()
    elif way == "particle" and grammar.now(0.7):
        clause.add(".".join(tense), "AUX", "aux", clitic=grammar.has("clitic tense", 0.2))
    elif way == "auxiliary" and grammar.now(0.7):
        verb.suffixes += grammar.any_of("PTCP CVB IPFV PFV INF _ _").strip("_").split()
        verb = clause.add(grammar.any_of("AUX AUX AUX COP be"), "AUX", "aux")
    if way in ("affix", "auxiliary"):
        mood = ["IND"] * ("IMP" not in tense and grammar.has("marked indicative", 0.15))
        grammar.affix(verb, ".".join([*mood, *tense]), "tense", 0.3)
    if grammar.affixing and way != "with person" and grammar.has("agreement", 0.75):
        with_object = grammar.has("object agreement", 0.4)
        role = (".A" if objects else ".S") if with_object else ""
        if grammar.has("noun classes", 0.1) and person[0] == "3":
            person, role = f"{grammar.random.randint(5, 15)}", ".S"
        if person != "3SG" or not grammar.has("unmarked third person", 0.2):
            grammar.affix(verb, person + role, "subject", 0.5)
        if with_object and objects:
            grammar.affix(verb, f"{agreement(objects[0].features)}.O", "object", 0.5)


def _negate(clause: Phrase, verb: Phrase | None, grammar: Grammar) -> None:
    for word in clause.find("advmod"):
        if word.stem == "ne":
            word.detach()
        elif grammar.label_for(word) == "NEG":
            word.detach()
            if verb and grammar.affixing and grammar.has("negative affix", 0.6):
                grammar.affix(verb, "NEG", "negation", 0.6)
                continue
            stem = "NEG" if grammar.has("negation as a label", 0.9) else word.stem
            places = {(-1.5,): 6, (1.5,): 2 + 3 * grammar.verb_final, (8.5,): 2, (-2.5, 8.5): 1}
            for place in grammar.choice("negation", places):
                clause.add(stem, "PART", "advmod", place)
