"""The sentences that are most worth correcting next."""

import heapq
import itertools
import math
import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from cmtb_plugin.corpus.authorship import ARC, has_record, is_changed
from cmtb_plugin.corpus.letters import letters_of, unshared, without_spaces
from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.parsing.doubt import ARC_PROBABILITY, LABEL_PROBABILITY, stated_probabilities
from cmtb_plugin.parsing.renewing import is_final

_COST_OF_A_SENTENCE = 5
"""In words, beside its own. Without it, headings of one or two words would come first."""
_MOST_PARTS = 4
"""Into so many the user may have split a sentence."""
_FEWEST_TO_RECOGNISE = 15
"""Letters. Fewer may be in two sentences by chance."""
_MOST_UNSHARED = 0.08
"""Of the letters of a sentence and of its mended form."""


def choose(parsed: Sequence[Tree], done: Sequence[Sentence]) -> Iterator[int]:
    """Places in `parsed`, best first, of sentences that are not done and not repeated.

    The best sentence teaches most for each word corrected. A word teaches more if its arc is in
    doubt (by ArcProb and LabelProb), if it is common in the text, and if it is not yet in many
    sentences that are done or chosen.
    """
    known, done_letters = set().union(*map(_spellings, done)), list(map(letters_of, done))
    doubts = {}
    for place, tree in enumerate(parsed):
        if known.isdisjoint(spellings := _spellings(tree)):
            known |= spellings
            doubts[place] = _doubts(tree)
    frequency = Counter(form for forms in doubts.values() for form in forms)
    seen = Counter(form for sentence in done for form in set(map(lookup_form, sentence.words)))

    def ranked(place: int) -> tuple[float, int]:
        lessons = sum(
            doubt * math.log(1 + frequency[form]) / (1 + seen[form])
            for form, doubt in doubts[place].items()
        )
        return -lessons / (len(parsed[place]) + _COST_OF_A_SENTENCE), place

    # A sentence's worth only falls, so one that is still first when ranked anew is the best.
    waiting = sorted(map(ranked, doubts))
    while waiting:
        first = ranked(waiting[0][1])
        if first == waiting[0]:
            heapq.heappop(waiting)
            if not _is_done_otherwise(letters_of(parsed[first[1]]), done_letters):
                seen.update(doubts[first[1]].keys())
                yield first[1]
        else:
            heapq.heapreplace(waiting, first)


def is_done(sentence: Sentence, approved: Collection[str]) -> bool:
    """Of a sentence in a parsed corpus: whether the user has checked it, or corrected its tree."""
    return is_final(sentence, approved) or (has_record(sentence) and is_changed(sentence, ARC))


def sample_new(
    sentences: Iterable[Sentence], done: Sequence[Sentence], size: int
) -> tuple[list[Sentence], int]:
    """An even sample of the sentences that are not done, and the number of those."""
    known, generator = set().union(*map(_spellings, done)), random.Random(0)
    new = (sentence for sentence in sentences if known.isdisjoint(_spellings(sentence)))
    sample: list[Sentence] = []
    count = 0
    for count, sentence in enumerate(new, 1):
        if count <= size:
            sample.append(sentence)
        elif (place := generator.randrange(count)) < size:
            sample[place] = sentence
    return sample, count


def _doubts(tree: Tree) -> dict[str, float]:
    """For each form with a letter, the chance that its head or label is wrong."""
    heads, labels = (
        stated_probabilities(tree, key) for key in (ARC_PROBABILITY, LABEL_PROBABILITY)
    )
    return {
        lookup_form(word): 1 - head * label
        for word, head, label in zip(tree.words, heads, labels, strict=True)
        if any(map(str.isalpha, word))
    }


def _spellings(sentence: Sentence) -> set[str]:
    """Its letters by its text and by its words, since a correction may split the words anew."""
    return set(map(without_spaces, (sentence.text, "".join(sentence.words))))


def _is_done_otherwise(letters: str, done: Sequence[str]) -> bool:
    """Whether the user has split the sentence, joined it to another, or mended a letter or two."""
    for start, own in enumerate(done):
        shorter, longer = sorted((letters, own), key=len)
        if len(shorter) >= _FEWEST_TO_RECOGNISE and shorter in longer:
            return True
        for joined in itertools.accumulate(done[start : start + _MOST_PARTS]):
            allowed = max(_MOST_UNSHARED * (len(letters) + len(joined)), 2)
            if joined == letters or (
                len(letters) + len(joined) >= _FEWEST_TO_RECOGNISE
                and abs(len(letters) - len(joined)) <= allowed
                and (Counter(letters) - Counter(joined)).total() <= allowed / 2 + 1
                and unshared(letters, joined) <= allowed
            ):
                return True
    return False
