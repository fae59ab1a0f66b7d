"""The sentences that teach most, judged without a model.

A sentence teaches its words, their gloss labels, and its constructions, which are pairs of
neighbouring word classes. Each is worth more if it is common in the text, and less with each chosen
sentence that has it. The choice is greedy, so a longer one starts with a shorter one.
"""

import heapq
import itertools
import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence, Set

from cmtb_plugin.asking.question import translation_of
from cmtb_plugin.corpus.glosses import gloss_of
from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.sentence import Sentence

_FUNCTION_WORDS = 100
"""So many of the commonest words are each a class. The others are classed by their endings."""
_CONSTRUCTION = 0.3
"""The worth of one, beside that of a word."""
_REPEAT = 0.5
"""What is left of a thing's worth each time that it is chosen."""
_COST_OF_A_SENTENCE = 4
"""In words, beside its own. Without it, headings would come first."""
_WORDS_TO_TIRE = 200
"""So many chosen words halve a text's appeal. Else all might be software, or the Bible."""
_EASY_LENGTH = 22
_GLOSSED, _TRANSLATED, _FRAGMENT = 6, 2.5, 0.3
_GLOSS_LABEL = re.compile(r"[A-Z0-9]{2,}")


def choose(
    texts: Sequence[Sequence[Sentence]],
    done: Sequence[Sentence],
    is_allowed: Callable[[Sentence], bool],
) -> Iterator[Sentence]:
    """The allowed sentences of the texts, best first. Those that are `done` count as chosen."""
    pool = list(itertools.chain.from_iterable(texts))
    common = Counter(lookup_form(word) for sentence in pool for word in sentence.words)
    function_words = {word for word, _ in common.most_common(_FUNCTION_WORDS)}
    contents = [_content(sentence, function_words) for sentence in pool]
    worth = _worth(texts, contents)
    helps = itertools.chain.from_iterable(map(_helps, texts))
    appeal = [
        help_given / _cost(sentence) * (1 if is_whole else _FRAGMENT)
        for sentence, help_given, is_whole in zip(pool, helps, _are_whole(pool), strict=True)
    ]

    text_of = {id(sentence): number for number, text in enumerate(texts) for sentence in text}
    taken: Counter[int | None] = Counter()

    def take(sentence: Sentence) -> None:
        taken[text_of.get(id(sentence))] += len(sentence)
        for item in _content(sentence, function_words):
            worth[item] = worth.get(item, 0) * _REPEAT

    def ranked(place: int) -> tuple[float, int]:
        return -appeal[place] * sum(map(worth.__getitem__, contents[place])), place

    def best_of(text: int) -> float:
        # A sentence's worth only falls, so one that is still first when ranked anew is the best.
        while (first := ranked(waiting[text][0][1])) != waiting[text][0]:
            heapq.heapreplace(waiting[text], first)
        return first[0] / (1 + taken[text] / _WORDS_TO_TIRE)

    for sentence in done:
        take(sentence)
    ends = itertools.pairwise(itertools.accumulate(map(len, texts), initial=0))
    waiting = [sorted(map(ranked, range(start, end))) for start, end in ends]
    while left := [text for text, own in enumerate(waiting) if own]:
        _, place = heapq.heappop(waiting[min(left, key=best_of)])
        if is_allowed(pool[place]):
            take(pool[place])
            yield pool[place]


def choose_examples(trees: Sequence[Sentence], words: int) -> list[Sentence]:
    """Whole trees of up to `words` words in all, which show as many conventions as they can."""

    def shown(tree: Sentence) -> set[Hashable]:
        ranges = {line.split("\t")[1] for _, line in tree.other_lines if line[0] != "#"}
        return {*zip(tree.tags, tree.labels, strict=True), *tree.labels, *ranges}

    counts = Counter(item for tree in trees for item in shown(tree))
    chosen: list[Sentence] = []
    left = list(trees)
    while left := [tree for tree in left if len(tree) <= words]:
        gains = [
            math.fsum(math.log1p(counts[item]) for item in shown(tree)) / _cost(tree)
            for tree in left
        ]
        if not max(gains):
            break
        chosen.append(left.pop(gains.index(max(gains))))
        words -= len(chosen[-1])
        for item in shown(chosen[-1]):
            counts[item] = 0
    return chosen


def _content(sentence: Sentence, function_words: Set[str]) -> list[Hashable]:
    forms = list(map(lookup_form, sentence.words))
    classes = [form if form in function_words else "-" + form[-2:] for form in forms]
    labels = [" " + label for label in _GLOSS_LABEL.findall(_glosses(sentence))]
    words = [form for form in forms if any(map(str.isalpha, form))]
    return list(dict.fromkeys([*words, *labels, *itertools.pairwise(["", *classes, ""])]))


def _worth(
    texts: Sequence[Sequence[Sentence]], contents: Sequence[Sequence[Hashable]]
) -> dict[Hashable, float]:
    """A sum over the texts, so that what all have beats the jargon of the longest."""
    worth: dict[Hashable, float] = {}
    remaining = iter(contents)
    for text in texts:
        counts = Counter(itertools.chain.from_iterable(itertools.islice(remaining, len(text))))
        for item, count in counts.items():
            weight = _CONSTRUCTION if isinstance(item, tuple) else 1
            # What occurs once is mostly a name or a slip.
            worth[item] = worth.get(item, 0) + weight * math.log(count + 0.1)
    return worth


def _cost(sentence: Sentence) -> float:
    """A model makes more mistakes in a long sentence."""
    return (len(sentence) + _COST_OF_A_SENTENCE) * max(1, len(sentence) / _EASY_LENGTH)


def _helps(text: Sequence[Sentence]) -> Iterator[float]:
    """How much better each will be understood. A translation of an odd length is often loose."""
    ratios = [len(translation_of(sentence) or "") / len(sentence.text) for sentence in text]
    usual = statistics.median([ratio for ratio in ratios if ratio] or [1])
    for sentence, ratio in zip(text, ratios, strict=True):
        fit = min(ratio, usual) / max(ratio, usual)
        yield (_GLOSSED if _glosses(sentence) else 1) * (1 + (_TRANSLATED - 1) * fit)


def _glosses(sentence: Sentence) -> str:
    if "Gloss=" not in "".join(sentence.misc):
        return ""
    return " ".join(filter(None, (gloss_of(sentence, index) for index in range(len(sentence)))))


def _are_whole(pool: Sequence[Sentence]) -> list[bool]:
    """Headings and list items end in a word, or in a mark that seldom ends a sentence."""
    ends = [sentence.words[-1].strip("\"'”’»)") or sentence.words[-2:][0] for sentence in pool]
    marks = Counter(end for end in ends if not any(map(str.isalnum, end)))
    if marks.total() < len(pool) / 5:
        return [True] * len(pool)
    return [end in marks and end not in (",", ":", ";", "...", "…") for end in ends]
