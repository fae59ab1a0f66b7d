"""How well the base parses raw text in each language, as far as a list can say."""

import functools

from cmtb_plugin.catalogue.languages import code_of_ud_name, ud_code
from cmtb_plugin.catalogue.treebanks import default_sources

# LaBSE has met more, but has read too little of those to be a guide to another language.
_KNOWN_TO_THE_ENCODER = frozenset(
    "af am ar as az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he "
    "hi hr hu hy id is it ja jv ka kk km kmr kn ko ky la lo lt lv mg mk ml mn mr ms my ne nl nn no "
    "or pa pl pt ro ru si sk sl so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi "
    "zh".split()
)
# Clitics without a mark, or no spaces: the default segmenter misses one of UD's words in six.
_SPLIT_OTHERWISE = frozenset("am ar he ja km lo my th zh".split())


def is_parsed_well(language: str) -> bool:
    return ud_code(language) in _KNOWN_TO_THE_ENCODER - _SPLIT_OTHERWISE


def parse_quality(language: str) -> float:
    """A factor for what a translation in this language is worth: 1 for a usual source."""
    code = ud_code(language)
    if code not in _KNOWN_TO_THE_ENCODER:
        return 0.5
    if code in _SPLIT_OTHERWISE:
        return 0.8
    return 1.0 if code in _source_languages() else 0.97


@functools.cache
def _source_languages() -> set[str | None]:
    names = (name.removeprefix("UD_").partition("-")[0] for name in default_sources())
    return {"nn", *map(code_of_ud_name, names)}
