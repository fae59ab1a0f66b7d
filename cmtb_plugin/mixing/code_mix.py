"""Algorithm 1 of Zhang, Zhang and Fu (2019): translate only the confidently aligned words."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import Languages, counted
from cmtb_plugin.corpus.sentence import BLANK, Tree
from cmtb_plugin.errors import check_range
from cmtb_plugin.mixing.confidence import (
    best_links,
    least_retained,
    most_confident,
    most_confident_of_all,
    one_for_each_source_word,
)
from cmtb_plugin.mixing.operations import (
    MixedWord,
    delete,
    reorder_target_spans,
    substitute,
    words_of,
)


@dataclass(frozen=True, kw_only=True)
class Mixing:
    ratio: float = 0.7
    substitute: bool = True
    delete: bool = True
    reorder: bool = True
    best_word_only: bool = False
    """Of several target words on one source word, keep the most confident alone."""
    rank_all_words: bool = False
    """The paper's rule: a target word that confidently has no link uses up a place of the ratio."""

    def __post_init__(self) -> None:
        check_range("ratio", self.ratio, 0, 1)


def code_mix(tree: Tree, alignment: Alignment, mixing: Mixing) -> list[MixedWord] | None:
    """The words of the mixed tree, or None if no target word has a link."""
    links = best_links(alignment)
    if not links:
        return None
    words = words_of(tree)
    if mixing.substitute:
        if mixing.rank_all_words:
            chosen = most_confident_of_all(alignment, links, mixing.ratio)
        else:
            chosen = most_confident(links, alignment.forward.shape[1], mixing.ratio)
        words = substitute(
            words, one_for_each_source_word(chosen) if mixing.best_word_only else chosen
        )
    if mixing.delete:
        words = delete(words, least_retained(alignment, links, mixing.ratio))
    return reorder_target_spans(words) if mixing.reorder else words


def to_tree(
    words: list[MixedWord], tree: Tree, translation: Words, languages: Languages, number: int
) -> Tree:
    """A target word takes its source word's tag; lemmas and features do not carry over."""

    def unless_replaced(column: Words) -> Words:
        return tuple(column[word.source] if word.target is None else BLANK for word in words)

    forms = tuple(
        tree.words[word.source] if word.target is None else translation[word.target]
        for word in words
    )
    numbers = {word: place for place, word in enumerate(words, 1)}
    in_source, in_target = f"Lang={languages.source}", f"Lang={languages.target}"
    comments = [f"# sent_id = {number}", f"# text = {' '.join(' '.join(forms).split())}"]
    if source_id := tree.comment("sent_id"):
        comments.append(f"# source_sent_id = {source_id}")
    return Tree(
        words=forms,
        lemmas=unless_replaced(tree.lemmas),
        tags=tuple(tree.tags[word.source] for word in words),
        fine_tags=unless_replaced(tree.fine_tags),
        features=unless_replaced(tree.features),
        heads=tuple(numbers[word.head] if word.head else 0 for word in words),
        labels=tuple(word.label for word in words),
        enhanced=(BLANK,) * len(words),
        misc=tuple(in_source if word.target is None else in_target for word in words),
        other_lines=tuple((0, comment) for comment in comments),
        place=tree.place,
    )


def unmixed(trees: Sequence[Tree], languages: Languages, numbered_after: int = 0) -> list[Tree]:
    """The source trees as they are, with each word's language marked."""
    return [
        to_tree(words_of(tree), tree, (), languages, number)
        for number, tree in enumerate(trees, numbered_after + 1)
    ]


@dataclass
class MixedTreebank:
    """One tree for each source tree, and what was done to make them."""

    trees: list[Tree] = field(default_factory=list)
    source_words: int = 0
    target_words: int = 0
    substituted: int = 0
    deleted: int = 0
    skipped: list[int] = field(default_factory=list)
    """The numbers of sentences that stay in the source language, having no usable link."""

    def summary(self) -> str:
        skipped = counted(self.skipped, "sentence") if self.skipped else "none"
        return (
            f"{len(self.trees):,} sentences, {self.source_words:,} source words: "
            f"{self.substituted:,} substituted by {self.target_words:,} target words, "
            f"{self.deleted:,} deleted. Skipped, with no usable link: {skipped}."
        )


def mix_treebank(
    trees: Sequence[Tree],
    translations: Sequence[Words],
    alignments: Sequence[Alignment],
    languages: Languages,
    mixing: Mixing,
) -> MixedTreebank:
    mixed = MixedTreebank()
    sentences = zip(trees, translations, alignments, strict=True)
    for number, (tree, translation, alignment) in enumerate(sentences, 1):
        words = code_mix(tree, alignment, mixing)
        if words is None:
            mixed.skipped.append(number)
            words = words_of(tree)
        mixed.trees.append(to_tree(words, tree, translation, languages, number))
        replaced = [word.source for word in words if word.target is not None]
        substituted = len(set(replaced))
        mixed.source_words += len(tree)
        mixed.target_words += len(replaced)
        mixed.substituted += substituted
        mixed.deleted += len(tree) - substituted - (len(words) - len(replaced))
    return mixed
