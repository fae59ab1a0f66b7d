"""The tokens of a corrected sentence, as they stood in its text."""

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.tokens import Pieces, Token, composed, shape


def tokens_of(sentence: Sentence) -> list[Token]:
    """Spacing is that of `# text` if the tokens spell it, and else that of SpaceAfter."""
    rows = (line.split("\t") for _, line in sentence.other_lines if not line.startswith("#"))
    ranges = {int(row[0].partition("-")[0]) - 1: row for row in rows if "-" in row[0]}
    words = tuple(map(composed, sentence.words))
    tokens: list[Token] = []
    start = 0
    while start < len(words):
        text, misc, end = words[start], sentence.misc[start], start + 1
        if row := ranges.get(start):
            text, misc, end = composed(row[1]), row[-1], max(int(row[0].partition("-")[2]), end)
        after = "" if "SpaceAfter=No" in misc.split("|") else " "
        tokens.append(Token(text, words[start:end], after))
        start = end
    if shape(tokens[-1].text[-1]).isalnum():
        # Thai treebanks note no space after a sentence, though nothing else shows its end.
        tokens[-1] = tokens[-1]._replace(after=" ")
    return _spaced_as(composed(sentence.comment("text") or ""), tokens)


def pieces_of(tokens: list[Token]) -> Pieces:
    return Pieces("", [token.text for token in tokens], [token.after for token in tokens])


def text_of(tokens: list[Token]) -> str:
    return "".join(token.text + token.after for token in tokens)


def _spaced_as(text: str, tokens: list[Token]) -> list[Token]:
    spaced, position = [], 0
    for token in tokens:
        if not text.startswith(token.text, position):
            return tokens
        position += len(token.text)
        has_space = text[position : position + 1].isspace()
        spaced.append(token._replace(after=" " * has_space))
        while text[position : position + 1].isspace():
            position += 1
    return spaced[:-1] + tokens[-1:]
