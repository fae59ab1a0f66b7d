"""The parts of speech of dictionaries and glossed corpora, as universal tags."""

import functools
import re
import unicodedata

from cmtb_plugin.corpus.universal import UNIVERSAL_TAGS

# English, French, Spanish, Portuguese, German, Russian and Indonesian. Where a name has several
# of these words, the first tag wins: an auxiliary verb is AUX, and a verbal noun is NOUN.
_NAMES = {
    None: "affix aff afx prefix pfx pref suffix sfx suf suff infix circumfix préfixe suffixe "
    "prefijo sufijo prefixo sufixo суффикс суфф префикс приставка аффикс",
    "PROPN": "proper propn nprop npr propre propio próprio eigenname name toponym собственное "
    "собств",
    "AUX": "aux auxiliary auxiliaire auxiliar vaux hilfsverb cop copula copule cópula "
    "вспомогательный связка",
    "SCONJ": "sconj subordinating subordinator subordconn subord subordination subordinante "
    "subordinada complementizer compl comp relativizer advlizer adverbializer подчинительный",
    "PRON": "pron pronoun pro pers prn proform pronom pronombre pronome pronomen pronomina мест "
    "местоим местоимение ganti",
    "NUM": "num numeral number cardnum cardinal numéral número numerale zahlwort числ "
    "числительное numeralia bilangan",
    "NOUN": "n nn noun nom subst substantive s sm sf nm nf substantif sust sustantivo nombre "
    "substantivo nome substantiv nomen с сущ существительное nomina benda",
    "ADV": "adv adverb adverbe adverbio advérbio нар нареч наречие adverbia keterangan",
    "ADJ": "adj adjective adjectif adjetivo adjektiv ordnum прил прилагательное adjektiva sifat",
    "VERB": "v vb verb vt vi vd vtr vitr vintr vdt verbe verbo гл глаг глагол verba kerja",
    "ADP": "adp adposition prep preposition post postp postpos postposition prép préposition "
    "preposición posposición posp preposição posposição präp präposition предл предлог послел "
    "послелог preposisi",
    "CCONJ": "cconj conj conjunction conn connective coordconn correlconn conjonction conjunción "
    "conjunção konj konjunktion союз konjungsi",
    "DET": "det determiner art article dem demonstrative quant quantifier déterminant "
    "démonstratif determinante artículo demostrativo artigo demonstrativo artikel артикль",
    "PART": "part particle prt ptcl ptc neg negation negator particule partícula partikel част "
    "частица",
    "INTJ": "intj interj interjection exclamation interjección interjeição interjektion межд "
    "междом междометие interjeksi",
    "PUNCT": "punct punc punctuation",
}


@functools.lru_cache(maxsize=4096)
def universal_tag(name: str) -> str | None:
    """VERB for "vt", "Transitive verb" or "гл."; None for an affix, or for two, as in "n/v"."""
    if name.strip().upper() in UNIVERSAL_TAGS:
        return name.strip().upper()
    name = re.sub(r"\([^()]*\)", "", unicodedata.normalize("NFKC", name).lower())
    tags = {_tag(part) for part in re.split(r"[/,;&+]| or ", name) if part.strip()}
    return tags.pop() if len(tags) == 1 else None


def _tag(name: str) -> str | None:
    words = set(re.findall(r"[^\W\d_]+", name.replace("pro-ad", "ad")))
    return next((tag for tag, names in _NAMES.items() if not words.isdisjoint(names.split())), None)
