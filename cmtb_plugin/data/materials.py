"""A language's resources, read, checked and split into words."""

import itertools
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.lines import Words, read_lines
from cmtb_plugin.corpus.parallel import (
    Languages,
    SentencePair,
    pair_trees,
    read_sides,
    read_translations,
)
from cmtb_plugin.corpus.word_list import read_word_list
from cmtb_plugin.data.misfits import Profile, misfit
from cmtb_plugin.data.resources import ParallelText, Resources
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.raw_text import read_raw_text
from cmtb_plugin.segmentation.reading import read_bitext
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.segmentation.tokenizer import tokenize_lines

logger = logging.getLogger(__name__)

_MOST_PAIRS = 50_000
"""Of one text. More would teach the aligner little, and fill a laptop's memory."""
_MOST_LINES_OF_TEXT = 20_000
_FEWEST_WORDS_TO_JUDGE = 300
_LIKENESS_OF_ONE_LANGUAGE = 0.25
"""Two texts in one language share more of their trigrams than this, whatever their subjects."""
_MARGIN = 1.25


@dataclass(frozen=True)
class Materials:
    pairs: dict[str, list[SentencePair]] = field(default_factory=dict)
    """By pivot."""
    text: list[Words] = field(default_factory=list)
    entries: list[tuple[str, str]] = field(default_factory=list)
    """English and target words."""
    used: list[str] = field(default_factory=list)
    """A line for each resource."""


def target_lines(resources: Resources) -> list[str]:
    """Raw text of the language, for its segmenter."""
    files = [text.files[1] for text in resources.parallel]
    files += [trees.translations for trees in resources.translated]
    files += [resources.text] if resources.text else []
    return [
        line
        for path in dict.fromkeys(files)
        for _, line in itertools.islice(read_lines(path), _MOST_LINES_OF_TEXT)
    ]


def read_materials(
    resources: Resources, segmenter: Segmenter, known: Mapping[str, Profile]
) -> Materials:
    """`known` has the profiles of other languages, by which a text in one of them is found out."""
    found, sides = Materials(), {}
    for text in resources.parallel:
        pairs = _evenly(_read_parallel(text, segmenter), _MOST_PAIRS)
        _check_language(text.files[0], text.pivot, _profile(p.source for p in pairs), known)
        sides[text.files[1]] = _profile(pair.target for pair in pairs)
        found.pairs.setdefault(text.pivot, []).extend(pairs)
        found.used.append(f"{text.name}: {len(pairs):,} pairs with {display_name(text.pivot)}")
    for own in resources.translated:
        trees = read_trees(own.treebank)
        lines = read_translations(own.translations, len(trees), own.treebank, trees)
        _refuse_misfit(own.treebank, own.translations, [tree.text for tree in trees], lines)
        pairs = [
            pair for pair in pair_trees(trees, tokenize_lines(lines, segmenter)) if pair.target
        ]
        sides[own.translations] = _profile(pair.target for pair in pairs)
        found.pairs[own.source] = pairs + found.pairs.get(own.source, [])
        name = display_name(own.source)
        found.used.append(f"{own.translations.name}: {len(pairs):,} translated trees of {name}")
    if path := resources.text:
        numbered = itertools.islice(read_lines(path), _MOST_LINES_OF_TEXT)
        found.text.extend(s.words for s in read_raw_text(numbered, path, segmenter, "paragraphs"))
        if not found.text:
            raise CmtbError(f"{path} holds no text.\nFill it or remove it.")
        sides[path] = _profile(found.text)
        found.used.append(f"{path.name}: {sum(map(len, found.text)):,} words of plain text")
    if path := resources.word_list:
        found.entries.extend(read_word_list(path))
        _check_word_list(path, found.entries, sides.values(), known.get("en"))
        found.used.append(f"{path.name}: {len(found.entries):,} entries")
    _check_one_language(sides, segmenter.language, known)
    return found


def _read_parallel(text: ParallelText, segmenter: Segmenter) -> list[SentencePair]:
    sources, targets = ([x for x in side if isinstance(x, str)] for side in read_sides(text.files))
    if sources and targets:
        _refuse_misfit(*text.files, sources, targets)
    pairs = read_bitext([text.files], Languages(text.pivot, segmenter.language), segmenter)
    return [SentencePair(pair.source, pair.target, pair.source_tree) for pair in pairs]


def _refuse_misfit(source: Path, target: Path, sources: list[str], targets: list[str]) -> None:
    if fault := misfit(list(zip(sources, targets, strict=True))):
        raise CmtbError(f"{source} and {target} {fault}\nMend them, or move them away.")


def _evenly(pairs: list[SentencePair], most: int) -> list[SentencePair]:
    count = min(most, len(pairs))
    return [pairs[number * len(pairs) // count] for number in range(count)]


def _profile(sentences: Iterable[Words]) -> Profile:
    return Profile(itertools.chain.from_iterable(sentences))


def _is_judged(profile: Profile) -> bool:
    return profile.words.total() >= _FEWEST_WORDS_TO_JUDGE


def _check_language(path: Path, language: str, own: Profile, known: Mapping[str, Profile]) -> None:
    if language in known and _is_judged(own) and _is_judged(known[language]):
        likeness = {code: own.likeness(profile) for code, profile in known.items()}
        nearest = max(likeness, key=likeness.__getitem__)
        if likeness[nearest] > _MARGIN * likeness[language]:
            raise CmtbError(
                f"{path} does not look like {display_name(language)}.\n"
                "Check that the two sides are not swapped, and name each file by its language."
            )


def _check_one_language(
    sides: Mapping[Path, Profile], language: str, known: Mapping[str, Profile]
) -> None:
    judged = {path: profile for path, profile in sides.items() if _is_judged(profile)}
    for path, own in judged.items():
        for code, other in known.items():
            if code != language and _is_judged(other) and _has_words_of(own, other):
                raise CmtbError(
                    f"{path} looks like {display_name(code)}, not {display_name(language)}.\n"
                    "Put it in that language's place, or move it away."
                )
    for (path, own), (other_path, other) in itertools.combinations(judged.items(), 2):
        if own.likeness(other) < _LIKENESS_OF_ONE_LANGUAGE:
            logger.warning(
                "%s and %s do not look like one language in one spelling. If they are not, move "
                "away the one that is unlike the text that you will parse.",
                path,
                other_path,
            )


def _has_words_of(own: Profile, other: Profile) -> bool:
    """Close relatives share some of their commonest words. A language shares nearly all."""
    common = {word for word, _ in own.words.most_common(40)}
    return len(common & {word for word, _ in other.words.most_common(200)}) >= 34


def _check_word_list(
    path: Path,
    entries: Sequence[tuple[str, str]],
    texts: Iterable[Profile],
    english: Profile | None,
) -> None:
    left, right = (Profile(column) for column in zip(*entries, strict=True))

    def found_in(profiles: Iterable[Profile]) -> tuple[int, int]:
        words = set().union(*(profile.words for profile in profiles))
        return len(words & left.words.keys()), len(words & right.words.keys())

    in_english, in_target = found_in([english] if english else []), found_in(texts := list(texts))
    if in_english[1] > 2 * in_english[0] + 5 or in_target[0] > 2 * in_target[1] + 5 > in_english[0]:
        raise CmtbError(f"{path} seems to have its columns swapped.\nPut the English word first.")
    if any(map(_is_judged, texts)) and in_target[1] < 0.02 * len(right.words):
        logger.warning(
            "Only %d of the %d words of %s are in your text. Check its language and spelling.",
            in_target[1],
            len(right.words),
            path,
        )
