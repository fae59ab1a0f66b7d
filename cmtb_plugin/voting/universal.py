"""Trees without the subtypes and features of one treebank's own, which others would contradict."""

from dataclasses import replace

from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree, universal_label

_VALUES = {
    "PronType": "Art Dem Emp Exc Ind Int Neg Prs Rcp Rel Tot",
    "NumType": "Card Dist Frac Mult Ord Range Sets",
    "Poss": "Yes",
    "Reflex": "Yes",
    "Abbr": "Yes",
    "Foreign": "Yes",
    "Gender": "Com Fem Masc Neut",
    "Animacy": "Anim Hum Inan Nhum",
    "Number": "Coll Count Dual Grpa Grpl Inv Pauc Plur Ptan Sing Tri",
    "Case": "Abe Abl Abs Acc Add Ade All Ben Cau Cmp Cns Com Dat Del Dis Ela Equ Erg Ess Gen Ill"
    " Ine Ins Lat Loc Nom Par Per Sbe Sbl Spl Sub Sup Tem Ter Tra Voc",
    "Definite": "Com Cons Def Ind Spec",
    "Degree": "Abs Aug Cmp Dim Equ Pos Sup",
    "VerbForm": "Conv Fin Gdv Ger Inf Part Sup Vnoun",
    "Mood": "Adm Cnd Des Imp Ind Int Irr Jus Nec Opt Pot Prp Qot Sub",
    "Tense": "Fut Imp Past Pqp Pres",
    "Aspect": "Hab Imp Iter Perf Prog Prosp",
    "Voice": "Act Antip Bfoc Cau Dir Inv Lfoc Mid Pass Rcp",
    "Evident": "Fh Nfh",
    "Polarity": "Neg Pos",
    "Person": "0 1 2 3 4",
    "Polite": "Elev Form Humb Infm",
    "Clusivity": "Ex In",
}
_FEATURES = frozenset(f"{name}={value}" for name in _VALUES for value in _VALUES[name].split())


def universal(sentence: Sentence) -> Tree:
    features = tuple(
        "|".join(item for item in column.split("|") if item in _FEATURES) or BLANK
        for column in sentence.features
    )
    return replace(
        Sentence.from_words(sentence.words, sentence.tags), place=sentence.place
    ).as_tree(
        heads=sentence.heads, labels=tuple(map(universal_label, sentence.labels)), features=features
    )
