"""The role of each tier of an ELAN file, found by its name, its nesting and its content."""

import logging
from collections.abc import Sequence

from cmtb_plugin.corpus.interlinear.eaf import ElanTier
from cmtb_plugin.corpus.interlinear.tiers import Casting

logger = logging.getLogger(__name__)

_SPEECH = ("id", "text", "words")
_ANALYSIS = ("words", "morphemes", "glosses", "word-glosses")
_HOSTS = {"words": (), "translation": (), "morphemes": ("words",)}
"""The roles that a tier without a parent may divide. Glosses and the like go to the finest."""


class SpeakerTiers:
    """The tiers under one top tier. `phrase`, `word` and `morph` have an annotation for each such
    unit. Where `word` is None, words and all else are lines of text with spaces in them."""

    def __init__(self, top: ElanTier, casting: Casting[ElanTier], language: str) -> None:
        self._casting = casting
        family = list(top.family())
        self.words = casting.take("words", family, self._word_tiers(family))
        is_cut = self.words and self.words.unit is not top and self.words.share(" ") < 0.2
        self.word = self.words.unit if self.words and is_cut else None
        if self.word and self.word.parent:
            self.phrase = self.word.parent.unit
        else:
            texts = [self.words, *casting.chosen.get("text", ()), *casting.free(family, "text")]
            self.phrase = next((x.unit for x in texts if x and x in family), top)
        self.speaker = next((x.speaker for x in (self.phrase, *family) if x.speaker), "")
        of_word = list(self.word.family()) if self.word else []
        of_phrase = [x for x in self.phrase.family() if x not in of_word]
        of_morph = self._take_morphemes(of_word or of_phrase)
        of_word, of_phrase = (
            [x for x in tiers if x not in of_morph] for tiers in (of_word, of_phrase)
        )
        self._take_glosses(of_phrase, of_word, of_morph)
        self.word_pos = casting.take_named("pos", of_word or of_phrase)
        self.morph_pos = casting.take_named("pos", of_morph)
        self.marks = [x for x in of_word if "punct" in x.name.lower()]
        self._take_text(of_phrase, language)
        if not (self.words or self.text or self.morphemes):
            raise casting.error(f"does not show which tier under {top.name} is the speech", "text")
        self.speakers = casting.take_named("speaker", of_phrase)
        self.notes = casting.take_all("note", of_phrase, casting.free(of_phrase, "note"))
        # Where the words are glossed, a "gloss" of the whole phrase translates it.
        rest = [x for x in of_phrase if x.role != "glosses" or not x.looks_like_glosses]
        self.translations = casting.take_translations(rest, language)

    def _word_tiers(self, family: Sequence[ElanTier]) -> list[ElanTier]:
        """Those that cut a longer stretch into single words, the highest first."""
        named = self._casting.free(family, "words")
        cutting = [
            tier
            for tier in self._casting.free(family[1:], None, "words", "text")
            if tier.share(" ") < 0.2
            and not tier.is_numbering
            and (
                tier in named or (tier.unit.divides and (tier.unit is tier or not tier.unit.values))
            )
        ]
        return [tier for tier in cutting if tier in named] or cutting or named

    def _take_morphemes(self, tiers: Sequence[ElanTier]) -> list[ElanTier]:
        """Gives the tiers that have an annotation for each morpheme."""
        named = self._casting.free(tiers, "morphemes")
        unnamed = [x for x in self._casting.free(tiers, None, "words") if not x.looks_like_glosses]
        cutting = [x for x in named + unnamed * bool(self.word) if x.divides]
        self.morphemes = self._casting.take("morphemes", tiers, cutting or named)
        unit = self.morphemes.unit if self.morphemes else None
        self.morph = None if unit in (self.word, self.phrase) else unit
        of_morph = list(self.morph.family()) if self.morph else []
        self.spare_morphemes = self._casting.free(of_morph, "morphemes")
        return of_morph

    def _take_glosses(
        self, of_phrase: list[ElanTier], of_word: list[ElanTier], of_morph: list[ElanTier]
    ) -> None:
        lines = [x for x in of_phrase if not self.word or (x.role and x.looks_like_glosses)]
        if "glosses" in self._casting.chosen:
            lines = of_phrase
        found = map(self._casting.take_glosses, (of_morph, of_word, lines))
        self.glosses = next(filter(None, found), None)
        guesses = self._casting.free(of_word or of_phrase, "word-glosses")
        guesses += self._casting.free(of_word, "glosses") if self.glosses in of_morph else []
        self.word_glosses = self._casting.take("word-glosses", of_word or of_phrase, guesses)

    def _take_text(self, tiers: Sequence[ElanTier], language: str) -> None:
        free = self._casting.free
        numbered = [x for x in free(tiers, None, "text") if x.is_numbering]
        self.id = self._casting.take("id", tiers, free(tiers, "id") or numbered)
        spoken = self.words or self.morphemes
        alike = [x for x in free(tiers, None, "text", "translation") if x.resembles(spoken)]
        own = [x for x in free(tiers, None) if x.named_language == language]
        texts = alike or free(tiers, "text") or own or free([self.phrase], None)
        self.text = self._casting.take("text", tiers, texts)


def cast_speakers(casting: Casting[ElanTier], language: str) -> list[SpeakerTiers]:
    tops = [top for root in _speech(casting, language) for top in _by_speaker(root)]
    _adopt_loose_tiers(tops, casting, language)
    return [SpeakerTiers(top, casting, language) for top in tops]


def _speech(casting: Casting[ElanTier], language: str) -> list[ElanTier]:
    """The top tiers under which there is speech, and not gestures, comments or translations."""
    roots = [x for x in casting.tiers if not x.parent and any(y.values for y in x.family())]
    roots = [x for x in roots if x.role in (None, "morphemes", *_SPEECH) or x.children]
    roots = [x for x in roots if x.role not in _ANALYSIS] or roots
    chosen = [tier for role in _SPEECH for tier in casting.chosen.get(role, ())]
    # A speaker who says little may not be glossed yet, but has tiers of the same names.
    analysed = {name for root in roots if _has(root, *_ANALYSIS) for name in root.names}
    found = (
        [x for x in roots if any(y in chosen for y in x.family())]
        or [x for x in roots if x.names & analysed]
        or [x for x in roots if _has(x, "text")]
        or [x for x in roots if any(y.values for y in x.children)]
        or [x for x in roots if x.named_language in (None, language)]
    )
    are_rivals = len({root.speaker for root in found}) < len(found)
    if not found or (are_rivals and not chosen and not any(x.children for x in found)):
        raise casting.error("does not show which tiers hold the speech", "text")
    return found


def _has(top: ElanTier, *roles: str) -> bool:
    return any(tier.role in roles and tier.values for tier in top.family())


def _by_speaker(top: ElanTier) -> list[ElanTier]:
    """ELAN's import from FLEx may put all speakers under one tier for the whole text."""
    analysed = [x for x in top.children if x.is_timed and _has(x, *_ANALYSIS)]
    return analysed if len({tier.speaker for tier in analysed}) > 1 else [top]


def _adopt_loose_tiers(tops: Sequence[ElanTier], casting: Casting[ElanTier], own: str) -> None:
    """Tiers that have no parent, but are aligned in time with the speech."""
    loose = [x for x in casting.tiers if x.values and not x.parent and x not in tops]
    for tier in loose:
        if tier.role is None and tier.named_language not in (None, own):
            tier.role = "translation"
    for role in (*_ANALYSIS, "pos", "translation"):
        for tier in (x for x in loose if x.role == role):
            hosts = [x for x in tops if x.speaker == tier.speaker or len(tops) == 1]
            if len(hosts) == 1:
                roles = _HOSTS.get(role, ("words", "morphemes"))
                finer = [x for x in hosts[0].family() if x.role in roles and x.is_timed]
                (finer or hosts)[-1].adopt(tier)
                if lost := tier.place_by_time(tier.annotations):
                    message = (
                        "%s: skipped, since they stand beside no speech: %d annotations of %s."
                    )
                    logger.warning(message, casting.file, lost, tier.name)
