"""What plain text teaches: abbreviations, and the apostrophes and hyphens that belong to words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from cmtb_plugin.segmentation.conventions import Conventions
from cmtb_plugin.segmentation.cutting import Cutter
from cmtb_plugin.segmentation.marks import MAX_ABBREVIATION_LENGTH, with_marks_joined
from cmtb_plugin.segmentation.tokens import composed, fold, shape, starts_small

_LEAST_COUNT = 3
_LEAST_HOSTS = 10
_CHANCE = 0.001
_PREFIXED = regex.compile(r"(\p{L}{1,5}['-])(\p{L}{3,})")
# Articles and prepositions are far commoner than the prefixes that form words, as "non-" does.
_LEAST_SHARE_OF_TEXT = {"'": 0.01, "-": 0.04}


class TextRules(NamedTuple):
    abbreviations: frozenset[str] = frozenset()
    whole: frozenset[str] = frozenset()
    prefixes: frozenset[str] = frozenset()

    def added_to(self, rules: Conventions) -> Conventions:
        prefixes = [rules.prefixes, *map(regex.escape, sorted(self.prefixes))]
        return replace(
            rules,
            abbreviations=rules.abbreviations | self.abbreviations,
            whole=rules.whole | self.whole,
            prefixes="|".join(filter(None, prefixes)),
        )

    def merged(self, other: "TextRules") -> "TextRules":
        return TextRules(*map(frozenset.union, self, other))


@dataclass
class _Periods:
    """The periods after one word, by what comes next."""

    count: int = 0
    end_line: int = 0
    go_on: int = 0
    after_capital: int = 0


def learn_from_text(lines: Iterable[str], rules: Conventions) -> TextRules:
    cutter = Cutter(rules)
    counts: Counter[str] = Counter()
    periods: dict[str, _Periods] = defaultdict(_Periods)
    for line in lines:
        pieces = cutter.cut(composed(line), by_word_list=False)
        _, texts, gaps = with_marks_joined(pieces, replace(rules, periods_apart=True))
        counts.update(texts)
        for index, text in enumerate(texts):
            if text == "." and index and not gaps[index - 1]:
                found = periods[fold(texts[index - 1])]
                following = texts[index + 1] if index + 1 < len(texts) else ""
                found.count += 1
                found.end_line += not following
                found.go_on += bool(following) and (starts_small(following) or following == ",")
                found.after_capital += texts[index - 1].istitle()
    forms: Counter[str] = Counter()
    for text, count in counts.items():
        forms[fold(text)] += count
    return TextRules(
        frozenset(_abbreviations(periods, forms)),
        frozenset(_with_apostrophe(forms)),
        frozenset(_prefixes(forms)),
    )


def _abbreviations(periods: dict[str, _Periods], forms: Counter[str]) -> Iterator[str]:
    """Short words that nearly always have a period, as in Punkt (Kiss and Strunk 2006).

    So do the last verbs of a verb-final language, but those end lines as often as any word.
    """
    total = sum(found.count for found in periods.values()) or 1
    end_line = sum(found.end_line for found in periods.values()) / total
    go_on = sum(found.go_on for found in periods.values()) / total
    for form, found in periods.items():
        if found.count < max(_LEAST_COUNT, 0.8 * forms[form]) or not shape(form).isalpha():
            continue
        if len(form) > 2 * MAX_ABBREVIATION_LENGTH or 10 * found.end_line > found.count:
            continue
        is_short = len(form) <= MAX_ABBREVIATION_LENGTH
        if (
            (2 * found.go_on > found.count and go_on**found.go_on < _CHANCE and go_on < 0.25)
            or (is_short and (1 - end_line) ** found.count < _CHANCE)
            or (is_short and found.after_capital == found.count > _LEAST_COUNT)
        ):
            yield form


def _with_apostrophe(forms: Counter[str]) -> Iterator[str]:
    """Words that mostly come with an apostrophe that pairs with no other."""
    for form, count in forms.items():
        bare = form.strip("'")
        if bare and bare != form and count >= max(_LEAST_COUNT, forms[bare]):
            yield form


def _prefixes(forms: Counter[str]) -> Iterator[str]:
    """Very common first parts, such as "l'" and "il-", whose hosts are words on their own."""
    hosts: dict[str, list[str]] = defaultdict(list)
    for form in forms:
        if match := _PREFIXED.fullmatch(form):
            hosts[match[1]].append(match[2])
    uses = {
        prefix: sum(forms[prefix + host] for host in found)
        for prefix, found in hosts.items()
        if len(found) >= _LEAST_HOSTS and 3 * sum(host in forms for host in found) >= len(found)
    }
    for mark, share in _LEAST_SHARE_OF_TEXT.items():
        prefixes = [prefix for prefix in uses if prefix.endswith(mark)]
        if sum(uses[prefix] for prefix in prefixes) >= share * forms.total():
            yield from prefixes
