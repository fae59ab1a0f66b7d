"""The formats of input and output that UDPipe's manual defines, each with its options."""

import itertools
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from xml.sax.saxutils import quoteattr

from cmtb_plugin.corpus.conll import format_conllu, parse_conllu
from cmtb_plugin.corpus.lines import Lines, lines_of, split_tokens
from cmtb_plugin.corpus.sentence import BLANK, Place, Sentence, set_misc
from cmtb_plugin.corpus.surface import SurfaceToken, surface_tokens, with_token_misc
from cmtb_plugin.errors import check_choice
from cmtb_plugin.segmentation.raw_text import read_raw_text

if TYPE_CHECKING:
    from cmtb_plugin.segmentation.segmenter import Segmenter

DATA = "the data"
"""What errors call the text of a request."""

_INPUTS = ("conllu", "tokenizer", "generic_tokenizer", "horizontal", "vertical")
_EXACT_SPACES = ("SpacesBefore", "SpacesAfter", "SpacesInToken")
_ESCAPED = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
_BLANK_LINE = re.compile(r"\n\s*\n")
_NO_BREAK_SPACE = "\xa0"


def read(text: str, description: str, segmenter: "str | Segmenter") -> Iterator[Sentence]:
    """`description` is a format with its options, such as `tokenizer=presegmented;ranges`."""
    name, options = _split(description)
    check_choice("input format", name, _INPUTS)
    if name == "conllu":
        return parse_conllu(lines_of(text, DATA), DATA)
    text = unicodedata.normalize("NFC", text)
    lines = lines_of(text, DATA)
    if name == "vertical":
        return _with_paragraphs(_vertical(lines), "")
    if name == "horizontal":
        return _with_paragraphs(_horizontal(lines), text)
    layout = "sentences" if "presegmented" in options else "wrapped"
    sentences = read_raw_text(lines, DATA, segmenter if name == "tokenizer" else "xx", layout)
    if "normalized_spaces" in options:
        sentences = map(_without_exact_spaces, sentences)
    return _with_paragraphs(sentences, text, ranges="ranges" in options)


def writer(description: str) -> Callable[[Sequence[Sentence]], str]:
    name, options = _split(description)
    check_choice("output format", name, _WRITERS)
    return lambda sentences: "".join(_WRITERS[name](sentences, options))


def _split(description: str) -> tuple[str, set[str]]:
    """As in UDPipe, an unknown option is no error: clients send `tokenizer=yes` and the like."""
    name, _, options = description.partition("=")
    return name, {option.partition("=")[0] for option in options.split(";")}


def _horizontal(lines: Lines) -> Iterator[Sentence]:
    filled = ((number, line) for number, line in lines if line.strip())
    for count, (number, line) in enumerate(filled, 1):
        words = [word.replace(_NO_BREAK_SPACE, " ").strip() for word in split_tokens(line)]
        yield _sentence(list(filter(None, words)), Place(DATA, count, number))


def _vertical(lines: Lines) -> Iterator[Sentence]:
    groups = itertools.groupby(lines, key=lambda line: bool(line[1].strip()))
    for count, rows in enumerate((list(group) for filled, group in groups if filled), 1):
        words = [line.partition("\t")[0].strip() for _, line in rows]
        yield _sentence(words, Place(DATA, count, rows[0][0]))


def _sentence(words: Sequence[str], place: Place) -> Sentence:
    comments = ((0, f"# sent_id = {place.sentence}"), (0, f"# text = {' '.join(words)}"))
    return replace(Sentence.from_words(words), other_lines=comments, place=place)


def _without_exact_spaces(sentence: Sentence) -> Sentence:
    def plain(token: SurfaceToken) -> SurfaceToken:
        kept = [item for item in token.misc.split("|") if not item.startswith(_EXACT_SPACES)]
        return token._replace(misc="|".join(kept) or BLANK)

    return with_token_misc(sentence, list(map(plain, surface_tokens(sentence))))


def _with_paragraphs(
    sentences: Iterable[Sentence], text: str, ranges: bool = False
) -> Iterator[Sentence]:
    """Finds the tokens in the text, for `# newpar` after each blank line and for TokenRange."""
    end = 0
    for count, sentence in enumerate(sentences):
        comments = [] if count else ["# newdoc", "# newpar"]
        tokens = surface_tokens(sentence)
        for place, token in enumerate(tokens):
            before, (start, end) = end, _locate(token.form, text, end)
            if count and not place and _BLANK_LINE.search(text, before, start):
                comments = ["# newpar"]
            if ranges:
                misc = set_misc(token.misc, "TokenRange", f"{start}:{end}")
                tokens[place] = token._replace(misc=misc)
        sentence = with_token_misc(sentence, tokens)
        yield replace(sentence, other_lines=(*((0, c) for c in comments), *sentence.other_lines))


def _locate(form: str, text: str, position: int) -> tuple[int, int]:
    """Letter by letter, since the spaces inside a token may be others in the text."""
    places = []
    for letter in "".join(form.split()):
        if (found := text.find(letter, position)) >= 0:
            places.append(found)
            position = found + 1
    return min(places, default=position), position


def _conllu(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    return map(format_conllu, map(_version_1, sentences) if "v1" in options else sentences)


def _version_1(sentence: Sentence) -> Sentence:
    """CoNLL-U at first had neither empty nodes nor spaces in words."""
    return replace(
        sentence,
        words=tuple(word.replace(" ", "_") for word in sentence.words),
        lemmas=tuple(lemma.replace(" ", "_") for lemma in sentence.lemmas),
        other_lines=tuple(o for o in sentence.other_lines if not re.match(r"\d+\.", o[1])),
    )


def _parted(sentences: Sequence[Sentence], texts: Iterable[str], wanted: bool) -> Iterator[str]:
    """The texts of the sentences, with an empty line between paragraphs if that is wanted."""
    for count, (sentence, text) in enumerate(zip(sentences, texts, strict=True)):
        starts = any(re.match(r"#\s*new(par|doc)\b", line) for _, line in sentence.other_lines)
        yield "\n" * bool(wanted and count and starts) + text


def _in_rows(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    rows = (" ".join(w.replace(" ", _NO_BREAK_SPACE) for w in s.words) + "\n" for s in sentences)
    return _parted(sentences, rows, "paragraphs" in options)


def _in_a_column(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    blocks = ("\n".join(sentence.words) + "\n\n" for sentence in sentences)
    return _parted(sentences, blocks, "paragraphs" in options)


def _plain_text(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    def text(sentence: Sentence, end: str = " ") -> str:
        *tokens, last = surface_tokens(sentence)
        return "".join(map(_spaced, tokens)) + _spaced(last, end)

    if "normalized_spaces" not in options:
        return (text(one, " " * (n < len(sentences))) for n, one in enumerate(sentences, 1))
    lines = (text(_without_exact_spaces(one), "") + "\n" for one in sentences)
    return _parted(sentences, lines, True)


def _spaced(token: SurfaceToken, usual: str = " ") -> str:
    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if code[1:] else _ESCAPED.get(code, match[0])

    misc = {
        key: re.sub(r"\\(u(?!D[89A-F])[0-9A-F]{4}|.)", unescape, value)
        for key, value in _pairs(token.misc).items()
    }
    after = misc.get("SpacesAfter", "" if misc.get("SpaceAfter") == "No" else usual)
    return misc.get("SpacesBefore", "") + misc.get("SpacesInToken", token.form) + after


def _matxin(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    yield "<corpus>"
    for count, tree in enumerate(map(Sentence.as_tree, sentences), 1):
        yield f'\n<SENTENCE ord="{count}" alloc="0">\n'
        dependents = tree.dependents()
        # Word 0 stands for the end tag of a node. A tree may be too deep for recursion.
        waiting = [(dependents[0][0], 1)]
        while waiting:
            number, depth = waiting.pop()
            if not number:
                yield " " * depth + "</NODE>\n"
                continue
            index, below = number - 1, dependents[number]
            values = {
                "form": tree.words[index],
                "lem": tree.lemmas[index],
                "mi": _or_empty(tree.features[index]),
                "si": _or_empty(tree.labels[index]),
            }
            named = " ".join(f"{key}={quoteattr(value)}" for key, value in values.items())
            yield f'{" " * depth}<NODE ord="{number}" alloc="0" {named}{"" if below else "/"}>\n'
            waiting += [(0, depth)] * bool(below) + [(word, depth + 1) for word in below[::-1]]
        yield "</SENTENCE>\n"
    yield "</corpus>\n"


def _epe(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    for count, sentence in enumerate(sentences, 1):
        nodes: list[dict[str, Any]] = []
        for token in surface_tokens(sentence):
            span = re.fullmatch(r"(\d{1,9}):(\d{1,9})", _pairs(token.misc).get("TokenRange", ""))
            for index in token.words:
                properties = {
                    "lemma": sentence.lemmas[index],
                    "upos": _or_empty(sentence.tags[index]),
                    "xpos": _or_empty(sentence.fine_tags[index]),
                    **_pairs(sentence.features[index]),
                }
                nodes.append({"id": index + 1, "form": sentence.words[index]})
                nodes[-1] |= {"start": int(span[1]), "end": int(span[2])} if span else {}
                nodes[-1] |= {"top": True} if sentence.heads[index] == 0 else {}
                nodes[-1]["properties"] = properties
        for number, (head, label) in enumerate(
            zip(sentence.heads, sentence.labels, strict=True), 1
        ):
            if head and head <= len(nodes):
                nodes[head - 1].setdefault("edges", []).append({"label": label, "target": number})
        yield json.dumps({"id": count, "nodes": nodes}, ensure_ascii=False) + "\n"


def _pairs(cell: str) -> dict[str, str]:
    return dict(item.partition("=")[::2] for item in cell.split("|") if item != BLANK)


def _or_empty(cell: str) -> str:
    return "" if cell == BLANK else cell


_WRITERS = {
    "conllu": _conllu,
    "horizontal": _in_rows,
    "vertical": _in_a_column,
    "plaintext": _plain_text,
    "matxin": _matxin,
    "epe": _epe,
}
