"""A stand-in for the base, which knows the English sample by heart and nothing else."""

import copy
from collections import Counter, defaultdict

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.word_list import Entry
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.voting.ballots import ArcVote, Ballot, TagVote
from cmtb_plugin.voting.training_set import Example, Weights
from tests.support import TREEBANK, chain

TREES = read_trees(TREEBANK)
KNOWN = {tuple(word.lower() for word in tree.words): tree for tree in TREES}


def cipher(words):
    return tuple(word.lower()[::-1] + "u" if word.isalpha() else word for word in words)


def enciphered(tree):
    return Sentence.from_words(cipher(tree.words), tree.tags).as_tree(
        heads=tree.heads, labels=tree.labels
    )


PAIRS = [SentencePair(tree.words, cipher(tree.words)) for tree in TREES]
ENTRIES = [Entry(a, b, None) for p in PAIRS for a, b in zip(p.source, p.target, strict=True)]


def sure(tree, strength=1.0):
    return Ballot.of(Example(tree, Weights(*[(strength,) * len(tree)] * 3)))


def context(sentence, n):
    return sentence.words[max(n - 1, 0) : n + 2]


class Counting:
    """A quick model that gives a word the tag and the arc that it has had most in its context."""

    def __init__(self):
        self.tags, self.arcs = defaultdict(Counter), defaultdict(Counter)

    def learn(self, examples, kept=0.0, **schedule):
        for counts in (*self.tags.values(), *self.arcs.values()):
            for key in counts:
                counts[key] *= kept
        for sentence, weights, _ in examples:
            for n, (tag, head) in enumerate(zip(sentence.tags, sentence.heads, strict=True)):
                self.tags[sentence.words[n]][tag] += weights.tags[n] * (tag != "_")
                if head is not None:
                    arc = head and head - n - 1, sentence.labels[n]
                    self.arcs[context(sentence, n)][arc] += weights.arcs[n]

    def vote(self, sentences):
        def shares(counts):
            return [(key, n / (counts.total() + 0.1)) for key, n in counts.items() if n]

        return [
            Ballot(
                [[TagVote(*own) for own in shares(self.tags[word])] for word in s.words],
                [
                    [
                        ArcVote(offset and n + 1 + offset, label, share)
                        for (offset, label), share in shares(self.arcs[context(s, n)])
                        if 0 < n + 1 + offset <= len(s)
                    ]
                    for n in range(len(s))
                ],
            )
            for s in sentences
        ]  # fmt: skip

    def copy(self):
        return copy.deepcopy(self)


class ByHeart:
    def __init__(self, reads_mixed=True):
        self.reads_mixed = reads_mixed

    def vote(self, sentences, language, view=View()):  # noqa: B008
        def vote(sentence):
            words = view.mixed(sentence.words, view.glosses(sentence))
            known = KNOWN.get(tuple(map(str.lower, words if self.reads_mixed else sentence.words)))
            return sure(known) if known else sure(chain(len(sentence)), 0.2)

        return list(map(vote, sentences))

    def quick_model(self, name, language, view, spelling, encoder):
        return Counting()
