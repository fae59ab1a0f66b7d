"""Whether replacing a file of parses would lose anything that a person has made."""

from collections import defaultdict
from collections.abc import Iterable

from cmtb_plugin.corpus.authorship import (
    COLUMNS,
    Author,
    authors_of,
    has_record,
    is_checked,
    new_words,
    users_part,
)
from cmtb_plugin.corpus.conll import read_conllu
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.doubt import ARC_PROBABILITY, LABEL_PROBABILITY
from cmtb_plugin.storage.atomic import PathLike

_OWN_MISC = {BLANK, "SpaceAfter", "SpacesAfter", "SpacesBefore", ARC_PROBABILITY, LABEL_PROBABILITY}
_OWN_COMMENTS = {"sent_id", "text", "highlight deprels"}


def holds_only_models_writing(path: PathLike, inputs: Iterable[PathLike] = ()) -> bool:
    """True of parses that nobody has touched. What they took over from one of the CoNLL-U files
    `inputs`, such as glosses, is not lost while that file has it."""
    try:
        taken_over, count = [], 0
        for sentence in read_conllu(path):
            count += 1
            if additions := _additions(sentence):
                taken_over.append((sentence.words, additions))
        kept: dict[Words, set[object]] = defaultdict(set)
        for other in inputs if taken_over else ():
            for sentence in read_conllu(other):
                kept[sentence.words] |= _additions(sentence)
    except CmtbError:
        return False
    return count > 0 and all(additions <= kept[words] for words, additions in taken_over)


def survives_parsing(sentence: Sentence, keep: bool) -> bool:
    """Whether its parse holds all that is the user's, unless more is asked to be replaced."""
    if set(sentence.enhanced) != {BLANK}:
        stays = is_checked(sentence) or (keep and not has_record(sentence))
        return stays and None not in sentence.heads and BLANK not in sentence.labels
    has_no_arcs = set(sentence.heads) == {None} and set(sentence.labels) == {BLANK}
    return keep or has_no_arcs or has_record(sentence) or is_checked(sentence)


def _additions(sentence: Sentence) -> set[object]:
    """All that it has beyond what a model makes of plain text."""
    new, of_features = new_words(sentence), authors_of(sentence)["features"]
    sentence = users_part(sentence)
    cells = {
        (column, word, cell)
        for column in (*COLUMNS, "fine_tags", "enhanced")
        for word, cell in enumerate(getattr(sentence, column))
        if cell not in (None, BLANK) or (column == "features" and of_features[word] == Author.USER)
    }
    items = [(word, item) for word, misc in enumerate(sentence.misc) for item in misc.split("|")]
    comments = []
    for word, line in sentence.other_lines:
        if line.startswith("#"):
            comments.append(line)
        else:
            items += [(word, item) for cell in line.split("\t")[2:] for item in cell.split("|")]
    return {
        *new,
        *cells,
        *(item for item in items if item[1].partition("=")[0] not in _OWN_MISC),
        *(line for line in comments if line[1:].partition("=")[0].strip() not in _OWN_COMMENTS),
    }
