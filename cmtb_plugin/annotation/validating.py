"""UD's own validator, with its findings in plain words at their lines."""

import io
from collections.abc import Iterable
from typing import Any, NamedTuple

from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.corpus.sentence import Sentence

_HEAD_FIRST = (
    "{word} is {label} of {head}, which comes after it. In UD the first word is the head of "
    "{label}: turn the arc round."
)
_LEAF = (
    "{word} depends on {head}, which is {head_label}, and such a function word takes no {label}. "
    "Attach it to the content word, or change one of the labels."
)
_MISFIT = "{word} is tagged {tag}, but the label {label} %s. Change the tag or the label."
_SECOND_PART = "{word} is the later part of a broken word (goeswith), so %s."
_EXPLANATIONS = {
    "0-is-not-root": "{word} has HEAD 0, so its label must be root, not {label}.",
    "root-is-not-0": "{word} has the label root, which is only for the word with HEAD 0.",
    "multiple-roots": "Several words have HEAD 0. Keep one root, and attach the others to it.",
    "non-tree": "Some heads form a cycle, so their words do not lead to the root.",
    "head-self-loop": "{word} is its own head.",
    "invalid-head": "{word} has no head yet.",
    "unknown-head": "The head of {word} is not a word of this sentence.",
    "unknown-upos": "{word} has the tag {tag}, which is not one of UD's 17, such as NOUN.",
    "unknown-udeprel": "{word} has the label {label}, which UD does not have.",
    "invalid-deprel": "{word} has the label {label}. A label is lower-case letters, with one "
    "colon before a subtype.",
    "unsorted-features": "The features of {word} must stand in alphabetical order.",
    "missing-sent-id": "The sentence needs a comment `# sent_id = ...`. `cmtb parse` adds one.",
    "missing-text": "The sentence needs a comment `# text = ...`. `cmtb parse` adds one.",
    "non-unique-sent-id": "An earlier sentence has the same sent_id.",
    "rel-upos-det": _MISFIT % "is for DET and PRON",
    "rel-upos-nummod": _MISFIT % "is for NUM, NOUN and SYM",
    "rel-upos-advmod": _MISFIT % "is for adverbs; a noun phrase is obl, and a clause advcl",
    "rel-upos-expl": _MISFIT % "is for PRON, DET and PART",
    "rel-upos-aux": _MISFIT % "is only for AUX",
    "rel-upos-cop": _MISFIT % "is for AUX, PRON and DET",
    "rel-upos-case": _MISFIT % "is for adpositions and words that act as such",
    "rel-upos-mark": _MISFIT % "is for subordinators, such as SCONJ and PART",
    "rel-upos-cc": _MISFIT % "is for coordinators, such as CCONJ",
    "rel-upos-punct": _MISFIT % "is only for PUNCT",
    "upos-rel-punct": "{word} is tagged PUNCT, so its label must be punct, not {label}.",
    "rel-upos-fixed": "{word} is a name in a fixed expression. The parts of a name are flat.",
    **{f"right-to-left-{x}": _HEAD_FIRST for x in ("conj", "fixed", "flat", "goeswith", "appos")},
    "too-many-subjects": "{word} has more than one subject: {others}. Keep one. Another may "
    "belong to another verb, or be obj, dislocated, expl or nsubj:outer.",
    "too-many-objects": "{word} has more than one object: {others}. Keep one. Another may be "
    "iobj, obl or xcomp.",
    "obl-should-be-nmod": "{word} modifies the nominal {head}, so its label is nmod, not obl.",
    **{f"leaf-{x}": _LEAF for x in ("mark-case", "aux-cop", "det", "clf", "cc", "fixed")},
    "leaf-goeswith": "{word} depends on {head}, the later part of a broken word. Attach it to "
    "the first part.",
    "leaf-punct": "{word} depends on the punctuation {head}. Attach it to a word.",
    "punct-is-nonproj": "The arc from {head} to the punctuation {word} passes over {others}, "
    "outside the phrase of its head. Attach it to the phrase that it borders.",
    "punct-causes-nonproj": "The arc from {head} to the punctuation {word} crosses that of "
    "{others}. Attach it to the phrase that it borders.",
    "goeswith-gap": "The parts of the broken word {word} (goeswith) must follow each other.",
    "goeswith-nospace": "The parts of the broken word {word} (goeswith) have no space between "
    "them. Make them one word.",
    "goeswith-missing-typo": "{word} begins a broken word (goeswith), so it needs Typo=Yes.",
    "goeswith-lemma": _SECOND_PART % "its lemma must be _",
    "goeswith-upos": _SECOND_PART % "its tag must be X",
    "goeswith-feats": _SECOND_PART % "its features must be _",
}
"""By the name of the validator's test. The messages of its other tests are plain as they are."""


class Problem(NamedTuple):
    sentence: Sentence
    word: int | None
    """Counted from 0. None if the line is not a word's."""
    line: int | None
    """In the file that the sentence was read from."""
    level: int
    rule: str
    """The validator's name for it, such as too-many-subjects."""
    is_error: bool
    """A warning does not keep a treebank out of UD."""
    text: str

    @property
    def where(self) -> str:
        if self.sentence.place:
            return f"{self.sentence.place.file}, line {self.line}"
        return self.sentence.where if self.word is None else self.sentence.where_is(self.word)


def validate(sentences: Iterable[Sentence], language: str = "ud", level: int = 3) -> list[Problem]:
    """Errors and warnings, in the order of the lines. Only levels 4 and 5 read `language`."""
    from udtools import Validator

    lines = [
        (sentence, line, number - first)
        for sentence in sentences
        for own in [format_conllu(sentence).split("\n")[:-1]]
        for first in [next(n for n, line in enumerate(own) if line.startswith("1\t"))]
        for number, line in enumerate(own)
    ]
    validator = Validator(language, level, output=None)
    text = io.StringIO("".join(f"{line}\n" for _, line, _ in lines))
    state = validator.validate_end(validator.validate_file_handle(text))
    return [
        _problem(incident, *lines[min(incident.lineno, len(lines)) - 1])
        for incident in sorted(state.error_tracker)
    ]


def _problem(incident: Any, sentence: Sentence, line: str, after_first_word: int) -> Problem:
    number = line.partition("\t")[0]
    word = int(number) - 1 if number.isdecimal() else None
    text = incident.message
    if incident.testid in _EXPLANATIONS:
        text = _EXPLANATIONS[incident.testid].format(**_facts(incident, sentence, word or 0))
    in_file = sentence.place.line + after_first_word if sentence.place else None
    return Problem(
        sentence, word, in_file, incident.level, incident.testid, incident.is_error(), text
    )


def _facts(incident: Any, sentence: Sentence, word: int) -> dict[str, str]:
    def named(number: int) -> str:
        return f"“{sentence.words[number - 1]}” ({number})"

    head = sentence.heads[word] or 0
    has_head = 0 < head <= len(sentence)
    others = [int(x.nodeid) for x in incident.references if str(x.nodeid).isdecimal()]
    return {
        "word": named(word + 1),
        "tag": sentence.tags[word],
        "label": sentence.labels[word],
        "head": named(head) if has_head else "the root",
        "head_label": sentence.labels[head - 1] if has_head else "",
        "others": ", ".join(map(named, others)),
    }
