"""Interlinear text with backslash markers: Toolbox, Shoebox, and the SIGMORPHON tasks' files."""

import itertools
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.interlinear.aligning import Bundle, align, is_padded
from cmtb_plugin.corpus.interlinear.phrases import Phrase, Times, times_of
from cmtb_plugin.corpus.interlinear.tiers import Casting, Tier, role_in_name
from cmtb_plugin.corpus.lines import one_line
from cmtb_plugin.corpus.markers import Field, read_fields
from cmtb_plugin.corpus.options import Choice
from cmtb_plugin.corpus.parallel import counted

logger = logging.getLogger(__name__)

_BUNDLE_ROLES = ("words", "morphemes", "glosses", "pos", "word-glosses")
_TITLES = ("id", "name", "title")
_BEGINS, _ENDS = ("elanbegin", "begin", "start"), ("elanend", "end", "stop")
_RECORDINGS = ("sound", "snd", "aud", "audio", "wav", "media")
"""These hold a file's name, and then the seconds at which the sentence begins and ends."""
_SECOND = 1000


def read_toolbox(file: Input, language: str, choices: Sequence[Choice] = ()) -> list[Phrase]:
    fields = read_fields(file)
    markers = _Markers(fields, file.name, language, choices)
    phrases, unaligned = [], []
    for title, record in markers.records(fields):
        phrase = markers.phrase(record, title or Path(file.name).stem)
        for line, bundle in markers.bundles(record):
            words, is_whole = align(bundle)
            phrase.words += words
            unaligned += [line] * (not is_whole)
        if not markers.is_analysed(record):
            phrase.text = phrase.text or " ".join(word.form for word in phrase.words)
            phrase.words = []
        phrases.append(phrase)
    if unaligned:
        logger.warning(
            "%s: some words are left without glosses, since the lines under them do not match: %s.",
            file.name,
            counted(unaligned, "line"),
        )
    return phrases


class _Markers:
    """What each marker of a file stands for."""

    def __init__(
        self, fields: Sequence[Field], name: str, language: str, choices: Sequence[Choice]
    ) -> None:
        by_marker: dict[str, Tier] = {}
        for marker, value, _ in fields:
            if marker not in by_marker:
                by_marker[marker] = Tier(marker, role=role_in_name(marker))
            by_marker[marker].values += [one_line(value)] * bool(value)
        timing = (*_BEGINS, *_ENDS, *_RECORDINGS)
        tiers = [tier for tier in by_marker.values() if tier.name.lower() not in timing]
        casting = Casting(name, tiers, choices)

        unnamed = [x for x in casting.free(tiers, None) if x.share(r"\w-|-\w|=") > 0.5]
        segmented = [x for x in unnamed if not x.looks_like_glosses and not x.is_numbering]
        glosses = casting.take_glosses(tiers)
        morphemes = casting.take_named("morphemes", tiers)
        if not morphemes and glosses and (above := _above(glosses, fields, segmented)):
            morphemes = casting.take("morphemes", tiers, above)
        # Whatever its name, the line of words is the one over the analysis.
        plain = casting.free(tiers, "words", "text")
        plain += [x for x in casting.free(tiers, None, "translation") if x.resembles(morphemes)]
        above = _above(morphemes or glosses, fields, plain or casting.free(tiers, None))
        words = casting.take("words", tiers, casting.free(tiers, "words") or above or plain)
        text = casting.take("text", tiers, _above(words, fields, casting.free(tiers, "text")))
        if not (words or text or morphemes):
            raise casting.error("has no marker that is known to hold the words", "words")
        casting.take_named("pos", tiers)
        casting.take_named("word-glosses", tiers)
        casting.take_named("speaker", tiers)
        ids = sorted(casting.free(tiers, "id"), key=lambda tier: tier.name.lower() != "ref")
        # \id names a text that has several records, or a record if there is nothing else.
        sentences = max(map(len, (x.values for x in tiers if x.role == "translation")), default=0)
        ids = [x for x in ids if x.name != "id" or 2 * len(x.values) > max(sentences, 2)]
        casting.take("id", tiers, ids)
        casting.take_all("note", tiers, casting.free(tiers, "note"))
        others = [x for x in tiers if x.role != "glosses"]
        translations = casting.take_translations(others, language)
        self.titles = [
            x.name for x in casting.free(tiers, None, "id", "other") if x.name in _TITLES
        ]
        casting.taken["title"] = [by_marker[marker] for marker in self.titles]
        casting.report()
        self.roles = {x.name: role for role, taken in casting.taken.items() for x in taken}
        self.languages = {tier.name: code for code, tier in translations.items()}

    def records(self, fields: Sequence[Field]) -> Iterator[tuple[str, list[Field]]]:
        """Each sentence's fields, with the title of its text."""
        has_ids = "id" in self.roles.values()
        roles = ("id",) if has_ids else ("text", "translation", *_BUNDLE_ROLES)
        first = next((x.marker for x in fields if self.roles.get(x.marker) in roles), None)
        title, record = "", list[Field]()
        has_first = is_wrapped = is_translated = False
        for previous, field in itertools.pairwise([None, *fields]):
            assert field
            # An \id that follows the morphemes numbers them in the lexicon.
            is_title = field.marker in self.titles and not (
                previous and self.roles.get(previous.marker) in _BUNDLE_ROLES
            )
            goes_on = not has_ids and self.languages and is_wrapped and not is_translated
            if is_title or (field.marker == first and (has_first or has_ids) and not goes_on):
                yield title, record
                record, has_first, is_wrapped, is_translated = [], False, False, False
            if is_title:
                title = one_line(field.text) or title
            record.append(field)
            has_first |= field.marker == first
            is_wrapped |= self.roles.get(field.marker) in _BUNDLE_ROLES and is_padded(field.text)
            is_translated |= field.marker in self.languages
        yield title, record

    def phrase(self, record: Sequence[Field], title: str) -> Phrase:
        """All but its words."""

        def joined(fields: Iterator[Field]) -> str:
            return one_line(" ".join(field.text for field in fields))

        def having(role: str) -> Iterator[Field]:
            return (field for field in record if self.roles.get(field.marker) == role)

        translations = {
            code: joined(field for field in record if field.marker == marker)
            for marker, code in self.languages.items()
        }
        return Phrase(
            title,
            joined(having("id")),
            [],
            joined(having("text")),
            translations,
            [one_line(field.text) for field in having("note")],
            joined(having("speaker")),
            _times(record),
            record[0].line if record else 1,
        )

    def bundles(self, record: Sequence[Field]) -> Iterator[tuple[int, Bundle]]:
        """A long sentence is wrapped, with all its lines once for each stretch."""
        lines: dict[str, str] = {}
        start = 0
        for marker, text, number in record:
            role = self.roles.get(marker, "")
            if role in _BUNDLE_ROLES:
                if role in lines:
                    yield start, Bundle(*(lines.get(name, "") for name in _BUNDLE_ROLES))
                    lines = {}
                start = start if lines else number
                lines[role] = text
        if lines:
            yield start, Bundle(*(lines.get(name, "") for name in _BUNDLE_ROLES))

    def is_analysed(self, record: Sequence[Field]) -> bool:
        return any(x.text and self.roles.get(x.marker) in _BUNDLE_ROLES[1:] for x in record)


def _above(tier: Tier | None, fields: Sequence[Field], candidates: Sequence[Tier]) -> list[Tier]:
    """The candidate that is most often the nearest one before this tier."""
    by_marker = {candidate.name: candidate for candidate in candidates}
    counts: Counter[Tier] = Counter()
    nearest = None
    for field in fields:
        if tier and field.marker == tier.name:
            counts.update([nearest] if nearest else [])
            nearest = None
        elif field.marker in by_marker:
            nearest = by_marker[field.marker]
        elif field.marker == "ref":
            nearest = None
    return [candidate for candidate, _ in counts.most_common(1)]


def _times(record: Sequence[Field]) -> Times | None:
    values = {field.marker.lower(): field.text.strip() for field in record}
    for marker in _RECORDINGS:
        if len(parts := values.get(marker, "").split()) > 2:
            return times_of(parts[-2], parts[-1], _SECOND)
    begin, end = (next(filter(None, map(values.get, names)), None) for names in (_BEGINS, _ENDS))
    return times_of(begin, end, _SECOND)
