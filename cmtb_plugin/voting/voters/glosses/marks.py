"""Where punctuation hangs, once the words have their heads."""

from dataclasses import replace

from cmtb_plugin.voting.training_set import Example

_OPENING = frozenset("([{“«¿¡")


def with_marks_attached(example: Example) -> Example:
    """On the highest word of the phrase that the mark ends, or opens; at the end, on the root."""
    sentence, weights, _ = example
    heads, labels, of_arcs = list(sentence.heads), list(sentence.labels), list(weights.arcs)
    words = [number for number, tag in enumerate(sentence.tags, 1) if tag != "PUNCT"]

    def climb(number: int, mark: int) -> int:
        while (head := sentence.heads[number - 1]) and (head < mark) == (number < mark):
            if head not in words:
                break
            number = head
        return number

    for mark, tag in enumerate(sentence.tags, 1):
        if tag != "PUNCT" or not words or mark in sentence.heads:
            continue
        left = max((number for number in words if number < mark), default=None)
        right = min((number for number in words if number > mark), default=None)
        tops = [climb(number, mark) for number in (left, right) if number]
        opens = (
            sentence.labels[tops[-1] - 1] in ("conj", "appos")
            or sentence.words[mark - 1] in _OPENING
        )
        head = tops[-1 if opens else 0]
        heads[mark - 1], labels[mark - 1], of_arcs[mark - 1] = head, "punct", of_arcs[head - 1]
    return example._replace(
        sentence=replace(sentence, heads=tuple(heads), labels=tuple(labels)),
        weights=weights._replace(arcs=tuple(of_arcs)),
    )
