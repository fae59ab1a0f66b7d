"""The comment `# sent_id`, which must name one sentence only."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.sentence import Kind, Sentence
from cmtb_plugin.parsing.columns import with_comments, with_id_and_text

_COMMENT = re.compile(r"#\s*sent_id\s*=.*")


def id_of(sentence: Sentence) -> str | None:
    return sentence.comment("sent_id") or None


def with_id(sentence: Kind, name: str | None) -> Kind:
    """In the place of the old one. None takes that away."""
    lines = sentence.other_lines
    old = [at for at, (_, line) in enumerate(lines) if _COMMENT.fullmatch(line)]
    kept = [item for at, item in enumerate(lines) if at not in old]
    new = [f"# sent_id = {name}"] if name else []
    if not old:
        return with_comments(sentence, new)
    kept[old[0] : old[0]] = [(0, line) for line in new]
    return replace(sentence, other_lines=tuple(kept))


def with_unique_ids(
    sentences: Sequence[Sentence], fixed: Iterable[Sentence] = ()
) -> list[Sentence]:
    """A second 12 becomes 12-2. Those that are `fixed` stay as they are, whatever their ids."""
    unchanged = set(map(id, fixed))
    taken = set(map(id_of, sentences))
    used = {id_of(sentence) for sentence in sentences if id(sentence) in unchanged}
    named = []
    for number, sentence in enumerate(sentences, 1):
        if id(sentence) not in unchanged:
            sentence = with_id_and_text(with_id(sentence, id_of(sentence)), number)
            if (name := id_of(sentence)) in used:
                others = (f"{name}-{count}" for count in itertools.count(2))
                sentence = with_id(sentence, next(x for x in others if x not in taken))
            taken.add(id_of(sentence))
            used.add(id_of(sentence))
        named.append(sentence)
    return named
