"""Votes on tags and features from glosses' labels, and from the linguist's parts of speech."""

from cmtb_plugin.corpus.glosses import Gloss, Glosses
from cmtb_plugin.corpus.parts_of_speech import universal_tag
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.voting.ballots import Ballot, TagVote

_VERBAL = ("Tense=", "Aspect=", "Mood=", "Voice=", "VerbForm=Conv", "VerbForm=Inf", "Person[obj]=")
_NOMINAL = ("Person[psor]=", "Definite=")
_AUXILIARIES = ("be", "can", "must", "être", "ser", "estar", "быть")
_FUNCTION_WORDS = {
    "SCONJ": """when while if because although so_that in_order_to quand lorsque si parce_que
        pour_que cuando porque para_que quando когда если чтобы потому_что""",
    "CCONJ": "and but or and_then et mais ou y pero mas и но или а",
    "INTJ": "well oh ah eh er uh um uhm hm yes ok okay hey euh oui bueno pues sí ну да ой",
}
_CLOSED = {
    word.replace("_", " "): tag for tag, words in _FUNCTION_WORDS.items() for word in words.split()
}
"""As glosses, these nearly always stand for function words, whatever they are in running text."""


def labels_vote(sentence: Sentence, glosses: Glosses) -> Ballot:
    return Ballot(tags=list(map(_tags, sentence.words, glosses)))


def parts_of_speech_vote(sentence: Sentence) -> Ballot:
    """The project's own are in XPOS."""
    tags = [None if tag == BLANK else universal_tag(tag) for tag in sentence.fine_tags]
    return Ballot(tags=[[TagVote(tag, 1.0)] if tag else [] for tag in tags] if any(tags) else ())


def _tags(word: str, gloss: Gloss | None) -> list[TagVote]:
    if is_mark(word) and not (gloss and (gloss.reading or gloss.labels)):
        return [TagVote("PUNCT", 1.0, BLANK)]
    if gloss is None:
        return []
    features = "|".join(gloss.features) or BLANK
    if "PronType=Dem" in gloss.features and gloss.tag == "DET":
        return [TagVote("DET", 0.5, features), TagVote("PRON", 0.5, features)]
    if gloss.tag:
        return [TagVote(gloss.tag, 1.0, features)]
    if not gloss.lexical:
        return [TagVote("PART", 0.7, features)]
    if gloss.reading in _CLOSED:
        return [TagVote(_CLOSED[gloss.reading], 1.0, features)]
    is_verbal = any(item.startswith(_VERBAL) for item in gloss.features)
    if is_verbal and gloss.reading in _AUXILIARIES:
        return [TagVote("VERB", 0.5, features), TagVote("AUX", 0.5, features)]
    if is_verbal or gloss.reading.startswith(("be ", "être ", "get ")):
        return [TagVote("VERB", 1.0, features)]
    if any(item.startswith(_NOMINAL) for item in gloss.features):
        return [TagVote("NOUN", 0.7, features)]
    return []


def is_mark(word: str) -> bool:
    """Transcribers make up marks such as //] and |c."""
    return not any(map(str.isalnum, word)) or word[0] in "|/&<>"
