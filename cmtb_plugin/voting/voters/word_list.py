"""The parts of speech of a word list vote on tags."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.word_list import Entry
from cmtb_plugin.voting.ballots import Ballot, Ballots, TagVote


def word_list_votes(
    sentences: Sequence[Sentence], entries: Iterable[Entry], weight: float
) -> Ballots:
    """The tags of a word's several entries share its vote."""
    tags: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for entry in entries:
        if entry.tag:
            tags[lookup_form(entry.word)][entry.tag] = None
    votes = {form: [TagVote(tag, 1 / len(own)) for tag in own] for form, own in tags.items()}
    found = ([votes.get(lookup_form(word), []) for word in s.words] for s in sentences)
    return [[Ballot(tags=own, weight=weight)] if any(own) else [] for own in found]
