"""ELAN files, with each speaker's tiers found by their names, their nesting and their content."""

import logging
from collections.abc import Sequence
from pathlib import Path

from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.interlinear.aligning import Bundle, align
from cmtb_plugin.corpus.interlinear.eaf import Annotation, ElanTier, read_tiers
from cmtb_plugin.corpus.interlinear.phrases import BOUNDARIES, Morph, Phrase, Word
from cmtb_plugin.corpus.interlinear.tiers import Casting
from cmtb_plugin.corpus.options import Choice
from cmtb_plugin.corpus.pivot_languages import language_in_name

logger = logging.getLogger(__name__)

_LEVELS = ("id", "text", "words", "morphemes")
_ANALYSIS = ("words", "morphemes", "glosses", "word-glosses")


def read_elan(file: Input, language: str, choices: Sequence[Choice] = ()) -> list[Phrase]:
    """All speakers' phrases, in the order of time."""
    tiers = read_tiers(file)
    if not any(tier.values for tier in tiers):
        return []
    casting = Casting(file.name, tiers, choices)
    roots = _transcriptions(casting, language)
    _adopt_loose_tiers(roots, casting, language)
    speakers = [_Speaker(root, casting, language) for root in roots]
    casting.report()
    title = Path(file.name).name.partition(".eaf")[0]
    timed = [pair for speaker in speakers for pair in speaker.phrases(title)]
    if unaligned := sum(speaker.unaligned for speaker in speakers):
        logger.warning(
            "%s: in %d sentences, words are left without glosses, since the tiers do not match.",
            file.name,
            unaligned,
        )
    return [phrase for _, phrase in sorted(timed, key=lambda pair: pair[0])]


def _transcriptions(casting: Casting[ElanTier], language: str) -> list[ElanTier]:
    """The top tiers under which there is speech, and not gestures, comments or translations."""
    roots = [x for x in casting.tiers if not x.parent and any(y.values for y in x.family())]
    chosen = [tier for role in _LEVELS[:3] for tier in casting.chosen.get(role, ())]
    roots = [x for x in roots if x.role in (None, *_LEVELS) or x.children]
    phrasal = [x for x in roots if x.role not in _LEVELS[2:]] or roots
    analysed = [x for x in phrasal if any(y.role in _ANALYSIS and y.values for y in x.family())]
    # A speaker who says little may not be glossed yet.
    alike = {name for root in analysed for name in root.names}
    named = [x for x in phrasal if any(y.role == "text" and y.values for y in x.family())]
    found = (
        [x for x in phrasal if any(y in chosen for y in x.family())]
        or [x for x in phrasal if x.names & alike]
        or named
        or [x for x in phrasal if any(y.values for y in x.children)]
        or [x for x in phrasal if language_in_name(x.name) in (None, language)]
    )
    speakers = {root.speaker for root in found}
    if not found or (len(speakers) < len(found) and not (chosen or any(x.children for x in found))):
        raise casting.error("does not show which tiers hold the speech", "text")
    return found


def _adopt_loose_tiers(roots: Sequence[ElanTier], casting: Casting[ElanTier], own: str) -> None:
    """Tiers that have no parent, but are aligned in time with the speech."""
    order = (*_ANALYSIS, "pos", "translation")
    for tier in casting.tiers:
        if tier.role is None and not tier.parent and language_in_name(tier.name) not in (None, own):
            tier.role = None if tier in roots else "translation"
    loose = [x for x in casting.tiers if not x.parent and x not in roots and x.role in order]
    for tier in sorted(loose, key=lambda tier: order.index(tier.role)):
        hosts = [x for x in roots if x.speaker == tier.speaker or len(roots) == 1]
        if len(hosts) == 1 and tier.values:
            finer = {"words": (), "translation": (), "morphemes": ("words",)}
            wanted = finer.get(tier.role or "", ("words", "morphemes"))
            parents = [x for x in hosts[0].family() if x.role in wanted and x.is_timed]
            (parents or hosts)[-1].adopt(tier)
            if lost := tier.place_by_time(tier.annotations):
                logger.warning(
                    "%s: %d annotations of %s stand beside no speech.",
                    casting.file,
                    lost,
                    tier.name,
                )


class _Speaker:
    """The tiers under one top tier, each in its role."""

    def __init__(self, root: ElanTier, casting: Casting[ElanTier], language: str) -> None:
        family = list(root.family())
        self.unaligned = 0
        self.words = casting.take("words", family, _word_tiers(family, casting))
        # Words may also be a line of text, with spaces between them.
        is_tier = self.words and self.words.unit.parent and self.words.share(" ") < 0.2
        self.word = self.words.unit if self.words and is_tier else None
        of_word = list(self.word.family()) if self.word else []
        if self.word and self.word.parent:
            self.phrase = self.word.parent.unit
        else:
            texts = casting.chosen.get("text", []) + casting.free(family, "text")
            spoken = [x for x in (self.words, *texts) if x and x in family]
            self.phrase = spoken[0].unit if spoken else root
        of_phrase = [x for x in self.phrase.family() if x not in of_word]
        analysis = of_word or of_phrase

        parts = [x for x in casting.free(analysis, None, "morphemes", "words") if x.divides]
        parts = sorted(parts, key=lambda x: x.role != "morphemes")
        parts = [x for x in parts if x.role or (self.word and not x.looks_like_glosses)]
        self.morphemes = casting.take(
            "morphemes", family, parts or casting.free(analysis, "morphemes")
        )
        self.spare_morphemes = casting.free(analysis, "morphemes")
        self.morph = self.morphemes.unit if self.morphemes and self.morphemes.unit.parent else None
        self.morph = None if self.morph in (self.word, self.phrase) else self.morph
        of_morph = list(self.morph.family()) if self.morph else []
        finest = of_morph if any(x.role == "glosses" and x.values for x in of_morph) else analysis
        self.glosses = casting.take_glosses(family if "glosses" in casting.chosen else finest)
        if not self.glosses and self.word:
            lines = [x for x in of_phrase if x.looks_like_glosses and x.role == "glosses"]
            self.glosses = casting.take_glosses(lines)
        of_word_only = [x for x in of_word if x not in of_morph]
        guesses = casting.free(analysis, "word-glosses")
        guesses += casting.free(of_word_only, "glosses") if self.glosses in of_morph else []
        self.word_glosses = casting.take("word-glosses", family, guesses)
        self.word_pos = casting.take_named(
            "pos", of_word_only or [x for x in of_phrase if x not in of_morph]
        )
        self.morph_pos = casting.take_named("pos", of_morph)
        self.marks = [x for x in of_word if "punct" in x.name.lower()]

        numbered = [x for x in casting.free(of_phrase, None, "text") if x.is_numbering]
        self.id = casting.take("id", of_phrase, casting.free(of_phrase, "id") or numbered)
        texts = casting.free([self.phrase], None) + casting.free(of_phrase, "text")
        own = [x for x in casting.free(of_phrase, None) if language_in_name(x.name) == language]
        self.text = casting.take("text", of_phrase, texts or own)
        if not (self.words or self.text or self.morphemes):
            raise casting.error(f"does not show which tier under {root.name} is the speech", "text")
        self.speakers = casting.take_named("speaker", of_phrase)
        self.speaker = next((x.speaker for x in (self.phrase, *family) if x.speaker), "")
        self.notes = casting.take_all("note", of_phrase, casting.free(of_phrase, "note"))
        free = [x for x in of_phrase if x not in of_morph and x is not self.glosses]
        self.translations = casting.take_translations(free, language)

    def phrases(self, title: str) -> list[tuple[tuple[int, ...], Phrase]]:
        """Each with the key that puts it among the other speakers'."""
        timed = self.phrase
        while not timed.is_timed and timed.parent:
            timed = timed.parent
        found = []
        for stretch in timed.annotations:
            for annotation in (parts := self.phrase.under(timed, stretch)):
                phrase = self._phrase(annotation, title)
                phrase.times = stretch.times if len(parts) == 1 else None
                found.append((tuple(stretch.near), phrase))
        return found

    def _phrase(self, annotation: Annotation, title: str) -> Phrase:
        def value(tier: ElanTier | None) -> str:
            return _value(tier, self.phrase, annotation)

        phrase = Phrase(title, value(self.id), [], value(self.text))
        phrase.translations = {code: value(tier) for code, tier in self.translations.items()}
        phrase.notes = list(map(value, self.notes))
        phrase.speaker = value(self.speakers) or self.speaker
        lines = (self.morphemes, self.glosses, self.morph_pos or self.word_pos, self.word_glosses)
        is_whole = True
        if self.word:
            phrase.words = list(map(self._word, self.word.under(self.phrase, annotation)))
            if self.glosses and self.glosses not in self.word.family():
                forms = " ".join(word.form.replace(" ", "_") or "_" for word in phrase.words)
                glossed, is_whole = align(Bundle(forms, glosses=value(self.glosses)))
                for word, other in zip(phrase.words, glossed, strict=True):
                    word.gloss = other.gloss
        elif any(map(value, lines)):
            phrase.words, is_whole = align(
                Bundle(value(self.words) or phrase.text, *map(value, lines))
            )
        else:
            phrase.text = phrase.text or value(self.words)
        self.unaligned += not is_whole
        return phrase

    def _word(self, annotation: Annotation) -> Word:
        assert self.word

        def value(tier: ElanTier | None) -> str:
            assert self.word
            return _value(tier, self.word, annotation)

        form = value(self.words) or " ".join(map(value, self.marks)).strip()
        word = Word(form, [], value(self.word_glosses), value(self.word_pos), annotation.times)
        if self.morph:
            word.morphs = list(map(self._morph, self.morph.under(self.word, annotation)))
        elif forms := value(self.morphemes).split():
            word.morphs = list(map(Morph, forms))
        if self.glosses and not (self.morph and self.glosses in self.morph.family()):
            glosses = [x.value for x in self.glosses.under(self.word, annotation)]
            glosses = glosses if len(glosses) != 1 or len(word.morphs) == 1 else glosses[0].split()
            if word.morphs and len(glosses) == len(word.morphs):
                word.morphs = [
                    x._replace(gloss=y) for x, y in zip(word.morphs, glosses, strict=True)
                ]
            else:
                word.gloss = _value(self.glosses, self.word, annotation, "-").replace("--", "-")
        return word

    def _morph(self, annotation: Annotation) -> Morph:
        def value(tier: ElanTier | None) -> str:
            assert self.morph
            return _value(tier, self.morph, annotation, ".")

        forms = [value(tier) for tier in (self.morphemes, *self.spare_morphemes)]
        form = next((form for form in forms if form.strip(BOUNDARIES)), forms[0])
        return Morph(form, value(self.glosses), value(self.morph_pos))


def _word_tiers(family: Sequence[ElanTier], casting: Casting[ElanTier]) -> list[ElanTier]:
    """Those that cut a longer stretch into single words, the highest first."""
    cutting = [
        tier
        for tier in casting.free(family[1:], None, "words", "text")
        if (tier.unit.divides or tier.role == "words")
        and (tier.unit is tier or not tier.unit.values or tier.role == "words")
        and tier.share(" ") < 0.2
        and not tier.is_numbering
    ]
    named = casting.free(family, "words")
    return [tier for tier in cutting if tier in named] or cutting or named


def _value(tier: ElanTier | None, unit: ElanTier, annotation: Annotation, gap: str = " ") -> str:
    return gap.join(x.value for x in tier.under(unit, annotation) if x.value) if tier else ""
