"""What a drawing shows of a sentence: its words, glosses, arcs, marks and translations."""

import re
from collections.abc import Collection

from cmtb_plugin.annotation.arc_layout import Arc, Diagram, MultiwordToken, Word, direction_of
from cmtb_plugin.catalogue.languages import is_language
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.corpus.surface import surface_tokens
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.parsing.doubt import ARC_PROBABILITY, DOUBTFUL_BELOW, LABEL_PROBABILITY

_PROBABILITIES = {"head": ARC_PROBABILITY, "label": LABEL_PROBABILITY}
_TRANSLATION = re.compile(r"#\s*(?:text[_\[](\w{2,3})(?:-[\w-]+)?\]?|translation\w*)\s*=\s*(\S.*)")
_QUOTED = re.compile(r"[\"'‘“«„].*[\"'’”»“]")


def diagram_of(
    sentence: Sentence, doubt: float = DOUBTFUL_BELOW, direction: str | None = None
) -> Diagram:
    """Heads and labels may be unknown. `direction` is that of the text around the sentence."""
    tokens = [MultiwordToken(x.form, x.words) for x in surface_tokens(sentence) if len(x.words) > 1]
    words = _words(sentence, tokens)
    return Diagram(words, arcs_of(sentence, doubt), tokens, direction_of(sentence.words, direction))


def translations_of(sentence: Sentence) -> list[str]:
    """From comments such as `# text_en`, in quotation marks as under an interlinear example."""
    comments = filter(None, (_TRANSLATION.match(line) for _, line in sentence.other_lines))
    texts = [found[2].strip() for found in comments if not found[1] or is_language(found[1])]
    return [text if _QUOTED.fullmatch(text) else f"‘{text}’" for text in texts]


def arcs_of(sentence: Sentence, doubt: float, blank: Collection[int] = ()) -> list[Arc]:
    """A word with neither head nor label gets no arc, unless it is among `blank`."""
    highlighted = _highlighted(sentence, "deprels")
    arcs = []
    for index, (head, label) in enumerate(zip(sentence.heads, sentence.labels, strict=True)):
        if head is None and label == BLANK and index not in blank:
            continue
        probabilities = _probabilities(sentence, index)
        least = min(probabilities.values(), default=1)
        text, style = "?" if label == BLANK else label, ""
        if least < doubt:
            text, style = f"{text} {least:.0%}", "doubtful"
        # A parse highlights its own improbable arcs, and of those `doubt` alone decides.
        elif str(index + 1) in highlighted and least >= DOUBTFUL_BELOW:
            style = "highlighted"
        hint = ", ".join(f"{name} {value:.0%}" for name, value in probabilities.items())
        style = "headless" if head is None else style
        arcs.append(Arc(head - 1 if head else None, index, text, style, hint))
    return arcs


def _words(sentence: Sentence, tokens: list[MultiwordToken]) -> list[Word]:
    highlighted = _highlighted(sentence, "tokens")
    for _, inside in tokens:
        if f"{inside.start + 1}-{inside.stop}" in highlighted:
            highlighted.update(str(index + 1) for index in inside)
    words = []
    for index, (text, tag) in enumerate(zip(sentence.words, sentence.tags, strict=True)):
        columns = {"lemma": sentence.lemmas, "features": sentence.features, "MISC": sentence.misc}
        hint = "\n".join(f"{key}: {x[index]}" for key, x in columns.items() if x[index] != BLANK)
        style = "loose" if sentence.heads[index] is None else ""
        style = "marked" if str(index + 1) in highlighted else style
        morphemes = sentence.misc_value(index, "MSeg") or ""
        gloss = sentence.misc_value(index, "MGloss") or sentence.misc_value(index, "Gloss") or ""
        words.append(Word(text, style, tag * (tag != BLANK), "", hint, morphemes, gloss))
    return words


def _highlighted(sentence: Sentence, kind: str) -> set[str]:
    """The IDs in one of ConlluEditor's comments."""
    return set((sentence.comment(f"highlight {kind}") or "").split())


def _probabilities(sentence: Sentence, index: int) -> dict[str, float]:
    found = {}
    for name, key in _PROBABILITIES.items():
        if (text := sentence.misc_value(index, key)) is not None:
            try:
                found[name] = float(text)
                check_range(key, found[name], 0, 1)
            except (ValueError, CmtbError) as error:
                raise CmtbError(
                    f"{sentence.where_is(index)}: {key} is {text!r}, not a number from 0 to 1."
                ) from error
    return found
