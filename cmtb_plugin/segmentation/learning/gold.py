"""The tokens of a corrected sentence, as they stood in its text."""

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.surface import surface_tokens
from cmtb_plugin.segmentation.tokens import Pieces, Token, composed, shape


def tokens_of(sentence: Sentence) -> list[Token]:
    """Spacing is that of `# text` if the tokens spell it, and else that of SpaceAfter."""
    tokens = [
        Token(
            composed(token.form),
            tuple(composed(sentence.words[index]) for index in token.words),
            "" if "SpaceAfter=No" in token.misc.split("|") else " ",
        )
        for token in surface_tokens(sentence)
    ]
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
