"""Tokens that hold several words, such as Wolof "koy" (ko di) and Hebrew "בבית" (ב בית)."""

import difflib
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.segmentation.cutting import MAX_WORD_LENGTH, REMEMBERED_CHUNKS
from cmtb_plugin.segmentation.learning.choices import (
    Example,
    Option,
    Weights,
    fit,
    score,
)
from cmtb_plugin.segmentation.tokens import Token, cased_like, fold, shape

Reading = tuple[str, Words]
"""A token's form and its words, both folded."""

# Smaller than that of a cut: for most languages the default knows no multiword token.
_HEAD_START = 1.5
_LEAST_STEM_LENGTH = 2
_MOST_THAT_CONTEXT_ADDS = 4.0


class Rule(NamedTuple):
    """Takes a prefix and a suffix off a token, and writes words around the stem that is left.

    Wolof "tàmbalee" is "tàmbali a": the suffix is "ee", and "i a" follows the stem.
    """

    prefix: str
    suffix: str
    before: str
    after: str
    """Like `before`, with a tab between words."""

    @classmethod
    def of(cls, form: str, words: Words) -> "Rule | None":
        joined = "\t".join(words)
        start, other, size = difflib.SequenceMatcher(None, form, joined).find_longest_match()
        if not _LEAST_STEM_LENGTH <= size < len(form):
            return None
        return cls(form[:start], form[start + size :], joined[:other], joined[other + size :])


class Readings:
    """How often the trees read each token in each way, and the rules that those readings show."""

    def __init__(self, counts: Counter[Reading]) -> None:
        self.counts = counts
        self.seen: dict[str, list[Words]] = defaultdict(list)
        self.vocabulary: Counter[str] = Counter()
        self._rules: dict[str, dict[str, dict[Rule, list[str]]]] = {}
        for (form, words), count in counts.items():
            self.seen[form].append(words)
            self.vocabulary.update(dict.fromkeys(words, count))
            if len(words) > 1 and len(form) <= MAX_WORD_LENGTH and (rule := Rule.of(form, words)):
                rules = self._rules.setdefault(rule.prefix, {}).setdefault(rule.suffix, {})
                rules.setdefault(rule, []).append(form)

    def as_seen(self, form: str, default: Words, own: Mapping[Reading, int]) -> dict[Words, Option]:
        """The options for a token that the trees have, outside the sentence that is `own`."""
        counts = {w: self.counts[form, w] - own.get((form, w), 0) for w in self.seen.get(form, ())}
        total = sum(counts.values())
        if not total:
            return {}
        return {
            words: Option(
                _HEAD_START * (words == default) + (_HEAD_START + 1) * share,
                [
                    f"seen {min(count, 3)} {min(total - count, 3)} {words == default}",
                    f"as {form} {' '.join(words)} {words == default}",
                ],
            )
            for words, count in ({default: 0} | counts).items()
            for share in [count / total]
            if count or words == default
        }

    def by_rule(
        self, form: str, default: Words, is_known: Callable[[str], bool]
    ) -> dict[Words, Option]:
        """The options for a new token."""
        options: dict[Words, Option] = {(form,): Option(0.0, ())}
        for rule, stem, support in self._applicable(form):
            words = tuple(f"{rule.before}{stem}{rule.after}".split("\t"))
            host = words[rule.before.count("\t")]
            name, known = " ".join(rule), (is_known(host), is_known(form))
            features = [
                f"known {known} {min(len(stem), 4)}",
                f"support {min(support.bit_length(), 4)} {known[0]}",
                f"rule {name}",
                f"rule known {name} {known}",
                f"size {name} {min(len(stem), 6)}",
                f"prefix {rule.prefix} {rule.before} {known[0]}",
                f"suffix {rule.suffix} {rule.after} {known[0]}",
                f"first {rule.prefix} {rule.before} {stem[:1]}",
                f"last {rule.suffix} {rule.after} {stem[-1:]}",
                f"start {name} {stem[:2]}",
                f"end {name} {stem[-2:]}",
            ]
            options.setdefault(words, Option(0.0, features))
        features = list(options.get(default, Option(0.0, ())).features)
        return options | {default: Option(_HEAD_START, [*features, f"default {len(default)}"])}

    def _applicable(self, form: str) -> Iterator[tuple[Rule, str, int]]:
        """Each rule that fits, with the stem, and the number of other forms that show the rule."""
        if len(form) > MAX_WORD_LENGTH:
            return
        for start in range(len(form) - _LEAST_STEM_LENGTH + 1):
            if by_suffix := self._rules.get(form[:start]):
                for end in range(start + _LEAST_STEM_LENGTH, len(form) + 1):
                    for rule, forms in by_suffix.get(form[end:], {}).items():
                        if support := len(forms) - (form in forms):
                            yield rule, form[start:end], support


class LearnedWords:
    """Of the forms that the trees have, only the `corrected` ones were ever split wrongly below."""

    def __init__(
        self, weights: Weights, readings: Sequence[Any], corrected: Sequence[str] | None = None
    ) -> None:
        self.stored = {"weights": weights, "readings": readings, "corrected": corrected}
        self._weights = weights
        forms = {form for form, _, _ in readings}
        self._settled = forms.difference(forms if corrected is None else corrected)
        self._readings = Readings(Counter({(form, tuple(w)): n for form, w, n in readings}))
        self._splits = any(len(words) > 1 for _, words, _ in readings)
        self._scored = functools.lru_cache(REMEMBERED_CHUNKS)(self._score_alone)

    @classmethod
    def learn(cls, sentences: Sequence[tuple[list[Token], list[Words]]]) -> "LearnedWords":
        """From each sentence's right tokens, and the default's words for them."""
        counts = Counter(_reading(token) for tokens, _ in sentences for token in tokens)
        readings = Readings(counts)
        weights = fit(e for sentence in sentences for e in _examples(*sentence, readings))
        corrected = {
            fold(token.text)
            for tokens, defaults in sentences
            for token, default in zip(tokens, defaults, strict=True)
            if _reading(token)[1] != tuple(map(fold, default))
        }
        listed = [[form, list(words), n] for (form, words), n in counts.items()]
        return cls(weights, listed, sorted(corrected))

    def words(self, texts: list[str], defaults: list[Words]) -> list[Words]:
        """The words of each token of a sentence."""
        if not self._splits and sum(map(len, defaults)) == len(texts):
            return defaults
        found = list(defaults)
        for index, text in enumerate(texts):
            scored = self._scored(text, defaults[index])
            if len(scored) > 1:
                context = _context(texts, index)
                scored = [
                    (score(Option(alone, _in_context(name, context)), self._weights), name, words)
                    for alone, name, words in scored
                ]
            found[index] = max(scored)[2]
        return found

    def _score_alone(self, text: str, default: Words) -> list[tuple[float, str, Words]]:
        """Each option's score without its context, its name, and its words as they are written."""
        readings, form, folded = self._readings, fold(text), tuple(map(fold, default))
        if form in self._settled:
            return [(0.0, "", default)]
        options = readings.as_seen(form, folded, {}) or readings.by_rule(
            form, folded, readings.vocabulary.__contains__
        )
        written = {(form,): (text,), folded: default}
        scores = {words: score(option, self._weights) for words, option in options.items()}
        lowest = max(scores.values()) - _MOST_THAT_CONTEXT_ADDS
        return [
            (alone, _name(words), written.get(words) or cased_like(text, words))
            for words, alone in scores.items()
            if alone > lowest
        ]


def _reading(token: Token) -> Reading:
    form = fold(token.text)
    return form, tuple(map(fold, token.words)) if len(token.words) > 1 else (form,)


def _name(words: Words) -> str:
    """A reading without its longest word, so that readings with the same clitics share it."""
    host = max(words, key=len)
    return " ".join("*" if word is host else word for word in words) if len(words) > 1 else ""


def _context(texts: Sequence[str], index: int) -> list[str]:
    last = fold(texts[index - 1]) if index else ""
    following = fold(texts[index + 1]) if index + 1 < len(texts) else ""
    form = fold(texts[index])
    return [
        f"< {last}",
        f"> {following}",
        f"^ {shape(texts[index][0])} {not last} {shape(following[:1])}",
        f"= {form}",
        f"=> {form} {following}",
    ]


def _in_context(name: str, context: list[str]) -> list[str]:
    return [f"{name} {item}" for item in context] + context[1:3] if name else []


def _examples(tokens: list[Token], defaults: list[Words], readings: Readings) -> Iterator[Example]:
    # New text has unknown tokens, so a sentence is shown only what the others have.
    own = Counter(map(_reading, tokens))
    own_words = Counter(word for _, words in own.elements() for word in set(words))
    texts = [token.text for token in tokens]

    def is_known(word: str) -> bool:
        return readings.vocabulary[word] > own_words[word]

    for index, token in enumerate(tokens):
        form, right = _reading(token)
        default = tuple(map(fold, defaults[index]))
        options = readings.as_seen(form, default, own) or readings.by_rule(form, default, is_known)
        if len(options) > 1 and right in options:
            context = _context(texts, index)
            placed = [
                Option(head_start, [*features, *_in_context(_name(words), context)])
                for words, (head_start, features) in options.items()
            ]
            yield Example(placed, list(options).index(right))
