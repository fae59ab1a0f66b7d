"""ELAN files as phrases."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.interlinear.aligning import Bundle, align
from cmtb_plugin.corpus.interlinear.eaf import Annotation, ElanTier, read_tiers
from cmtb_plugin.corpus.interlinear.elan_roles import SpeakerTiers, cast_speakers
from cmtb_plugin.corpus.interlinear.phrases import BOUNDARIES, Morph, Phrase, Times, Word
from cmtb_plugin.corpus.interlinear.tiers import Casting
from cmtb_plugin.corpus.options import Choice

logger = logging.getLogger(__name__)


def read_elan(file: Input, language: str, choices: Sequence[Choice] = ()) -> list[Phrase]:
    """All speakers' phrases, in the order of time."""
    tiers = read_tiers(file)
    if not any(tier.values for tier in tiers):
        return []
    casting = Casting(file.name, tiers, choices)
    speakers = [_Speaker(cast) for cast in cast_speakers(casting, language)]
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


class _Speaker:
    def __init__(self, tiers: SpeakerTiers) -> None:
        self.tiers = tiers
        self.unaligned = 0

    def phrases(self, title: str) -> Iterator[tuple[Times, Phrase]]:
        """Each with the times that put it among the other speakers'."""
        timed = self.tiers.phrase
        while not timed.is_timed and timed.parent:
            timed = timed.parent
        for stretch in timed.annotations:
            for annotation in (parts := self.tiers.phrase.under(timed, stretch)):
                phrase = self._phrase(annotation, title)
                phrase.times = stretch.times if len(parts) == 1 else None
                yield stretch.near, phrase

    def _phrase(self, annotation: Annotation, title: str) -> Phrase:
        tiers = self.tiers
        value = partial(_value, tiers.phrase, annotation)
        phrase = Phrase(title, value(tiers.id), [], value(tiers.text))
        phrase.translations = {code: value(tier) for code, tier in tiers.translations.items()}
        phrase.notes = list(map(value, tiers.notes))
        phrase.speaker = value(tiers.speakers) or tiers.speaker
        lines = (
            tiers.morphemes,
            tiers.glosses,
            tiers.morph_pos or tiers.word_pos,
            tiers.word_glosses,
        )
        is_whole = True
        if tiers.word:
            parts = tiers.word.under(tiers.phrase, annotation)
            phrase.words = [self._word(tiers.word, part) for part in parts]
            if tiers.glosses and tiers.glosses not in tiers.word.family():
                forms = " ".join(word.form.replace(" ", "_") or "_" for word in phrase.words)
                glossed, is_whole = align(Bundle(forms, glosses=value(tiers.glosses)))
                for word, other in zip(phrase.words, glossed, strict=True):
                    word.gloss = other.gloss
        elif tiers.morph and tiers.glosses and tiers.glosses in tiers.morph.family():
            parts = tiers.morph.under(tiers.phrase, annotation)
            morphs = [self._morph(tiers.morph, part) for part in parts]
            columns = (
                " ".join(x.replace(" ", "_") or "***" for x in line)
                for line in zip(*morphs, strict=True)
            )
            phrase.words, is_whole = align(Bundle(value(tiers.words) or phrase.text, *columns))
        elif any(map(value, lines)):
            bundle = Bundle(value(tiers.words) or phrase.text, *map(value, lines))
            phrase.words, is_whole = align(bundle)
        else:
            phrase.text = phrase.text or value(tiers.words)
        self.unaligned += not is_whole
        return phrase

    def _word(self, unit: ElanTier, annotation: Annotation) -> Word:
        tiers = self.tiers
        value = partial(_value, unit, annotation)
        form = value(tiers.words) or " ".join(map(value, tiers.marks)).strip()
        word = Word(form, [], value(tiers.word_glosses), value(tiers.word_pos), annotation.times)
        if tiers.morph:
            word.morphs = [self._morph(tiers.morph, x) for x in tiers.morph.under(unit, annotation)]
        else:
            word.morphs = list(map(Morph, value(tiers.morphemes).split()))
        if tiers.glosses and not (tiers.morph and tiers.glosses in tiers.morph.family()):
            glosses = [part.value for part in tiers.glosses.under(unit, annotation)]
            if len(glosses) == 1 < len(word.morphs):
                glosses = re.split(r" +|(?<=\w)(?=[-=]\w)", glosses[0])
            if word.morphs and len(glosses) == len(word.morphs):
                pairs = zip(word.morphs, glosses, strict=True)
                word.morphs = [morph._replace(gloss=gloss) for morph, gloss in pairs]
            else:
                word.gloss = re.sub(" ?-+ ?", "-", value(tiers.glosses, "-"))
        return word

    def _morph(self, unit: ElanTier, annotation: Annotation) -> Morph:
        value = partial(_value, unit, annotation, gap=".")
        forms = [value(tier) for tier in (self.tiers.morphemes, *self.tiers.spare_morphemes)]
        form = next((form for form in forms if form.strip(BOUNDARIES)), forms[0])
        return Morph(form, value(self.tiers.glosses), value(self.tiers.morph_pos))


def _value(unit: ElanTier, annotation: Annotation, tier: ElanTier | None, gap: str = " ") -> str:
    return gap.join(x.value for x in tier.under(unit, annotation) if x.value) if tier else ""
