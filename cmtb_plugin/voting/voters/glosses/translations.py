"""A glossed sentence's free translations vote, through the links that its glosses give."""

import re
from collections import defaultdict
from collections.abc import Sequence

from cmtb_plugin.catalogue.languages import is_language, normal_code, same_language
from cmtb_plugin.corpus.glosses import Glosses
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.segmenter import make_segmenter
from cmtb_plugin.voting.ballots import Ballots
from cmtb_plugin.voting.election import elect_tags
from cmtb_plugin.voting.models import Base
from cmtb_plugin.voting.voters.glosses.links import Pair, link

_LONGEST_TRANSLATION = 150
_REMARK = re.compile(r"\((?:lit|litt|букв)\b[^)]*\)|[\[\]()“”«»\"]")
"""A literal version in brackets would give each word a second match."""


def free_translations_vote(
    tagged: Sequence[Sentence], glosses: Sequence[Glosses], language: str, base: Base
) -> Ballots:
    """The sentences have their likeliest tags so far, and comments such as `# text_en`."""
    ballots: Ballots = [[] for _ in tagged]
    for pivot, texts in _translations(tagged, language).items():
        segmenter = make_segmenter(pivot)
        words = {n: segmenter.words(_REMARK.sub(" ", text).strip()) for n, text in texts.items()}
        numbers = [n for n, own in words.items() if 0 < len(own) <= _LONGEST_TRANSLATION]
        translations = [Sentence.from_words(words[n]) for n in numbers]
        parses = base.vote(translations, pivot)
        pairs = [
            Pair(tagged[n], glosses[n], own.sentence)
            for n, own in zip(numbers, elect_tags(translations, [[p] for p in parses]), strict=True)
        ]
        for number, parse, links in zip(numbers, parses, link(pairs, pivot), strict=True):
            ballots[number].append(parse.through(links))
    return ballots


def _translations(sentences: Sequence[Sentence], language: str) -> dict[str, dict[int, str]]:
    """By their language, then by the sentence's number."""
    found: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for number, sentence in enumerate(sentences):
        for _, line in sentence.other_lines:
            if match := re.fullmatch(r"#\s*text_([A-Za-z]{2,3})\s*=\s*(.+)", line):
                found[match[1].lower()][number] = match[2]
    return {
        normal_code(code): texts
        for code, texts in found.items()
        if is_language(code) and not same_language(code, language)
    }
