"""Votes on tags and features from glosses' labels, and from the linguist's parts of speech."""

from cmtb_plugin.corpus.glosses import Gloss, Glosses
from cmtb_plugin.corpus.parts_of_speech import universal_tag
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.voting.ballots import Ballot, TagVote

_VERBAL = ("Tense=", "Aspect=", "Mood=", "Voice=", "VerbForm=Conv", "VerbForm=Inf", "Person[obj]=")
_NOMINAL = ("Person[psor]=", "Definite=")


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
    if gloss.lexical and any(item.startswith(_VERBAL) for item in gloss.features):
        return [TagVote("VERB", 0.7, features), TagVote("AUX", 0.3, features)]
    if gloss.lexical and any(item.startswith(_NOMINAL) for item in gloss.features):
        return [TagVote("NOUN", 0.7, features)]
    return []


def is_mark(word: str) -> bool:
    return not any(map(str.isalnum, word))
