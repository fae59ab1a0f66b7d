"""Phrases as sentences of CoNLL-U, with the comments and MISC that UD's glossed treebanks use."""

import itertools
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.interlinear.phrases import BOUNDARIES, Morph, Phrase, Word, has_letters
from cmtb_plugin.corpus.interlinear.tokens import tokens_of
from cmtb_plugin.corpus.lines import one_line
from cmtb_plugin.corpus.sentence import BLANK, Place, Sentence

logger = logging.getLogger(__name__)

_BOUNDARY = re.compile(f"([{BOUNDARIES}])")
_LONGEST_TITLE = 40


def sentences_of(
    phrases: Iterable[Phrase],
    name: str,
    tokenize: Callable[[str], Sentence | None],
    split_clitics: bool = False,
) -> Iterator[Sentence]:
    """`tokenize` splits the text of a phrase that has no words. Empty phrases are left out."""
    count = wordless = 0
    for title, group in itertools.groupby(phrases, key=lambda phrase: phrase.title):
        number = 0
        for phrase in group:
            has_words = any(word.form or word.morphs for word in phrase.words)
            sentence = _analysed(phrase, split_clitics) if has_words else tokenize(phrase.text)
            wordless += not sentence and any(phrase.translations.values())
            if sentence:
                count, number = count + 1, number + 1
                comments = {"newdoc id": title} if number == 1 else {}
                comments |= _comments(phrase, number, sentence.text)
                lines = [
                    (0, f"# {key} = {one_line(x)}") for key, x in comments.items() if x.strip()
                ]
                lines += [line for line in sentence.other_lines if not line[1].startswith("#")]
                place = Place(name, count, phrase.line)
                yield replace(sentence, other_lines=tuple(lines), place=place)
    if wordless:
        logger.warning("%s: translations skipped, since they have no words: %d.", name, wordless)


def with_unique_ids(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """A sentence whose `sent_id` is missing or taken gets a number, or one more."""
    uses: dict[str, int] = {}
    for number, sentence in enumerate(sentences, 1):
        given = sentence.comment("sent_id")
        stem = unique = given or str(number)
        while unique in uses:
            uses[stem] += 1
            unique = f"{stem}-{uses[stem]}"
        uses[unique] = 1
        if unique != given:
            lines = list(sentence.other_lines)
            at = [i for i, (_, line) in enumerate(lines) if re.match(r"#\s*sent_id\s*=", line)]
            lines[slice(at[0], at[0] + 1) if at else slice(0)] = [(0, f"# sent_id = {unique}")]
            sentence = replace(sentence, other_lines=tuple(lines))
        yield sentence


def _comments(phrase: Phrase, number: int, text: str) -> dict[str, str]:
    sent_id = phrase.id.strip(". ") or str(number)
    if not any(map(str.isalpha, sent_id)):
        sent_id = f"{phrase.title[:_LONGEST_TITLE].strip()}-{sent_id}"
    return {
        "sent_id": re.sub(r"[\s/]+", "_", sent_id),
        "speaker_id": phrase.speaker,
        "sent_timecode": ", ".join(map(str, phrase.times or ())),
        "text": text,
        "transcription": phrase.text if phrase.text != text else "",
        **{f"text_{code}": translation for code, translation in phrase.translations.items()},
        "note": " / ".join(filter(None, phrase.notes)),
    }


def _analysed(phrase: Phrase, split_clitics: bool) -> Sentence:
    words: list[Word] = []
    misc: list[str] = []
    ranges = []
    text = ""
    for token, space_after in tokens_of(phrase):
        text += token.form + " " * space_after
        spacing = {} if space_after else {"SpaceAfter": "No"}
        parts = _host_and_clitics(token) if split_clitics else [token]
        if len(parts) > 1:
            span = f"{len(words) + 1}-{len(words) + len(parts)}"
            cells = [span, token.form, *[BLANK] * 7, _misc(_timing(token) | spacing)]
            ranges.append((len(words), "\t".join(cells)))
            spacing = {}
        words += parts
        misc += [_misc(_timing(part) | _analysis(part) | spacing) for part in parts]
    return replace(
        Sentence.from_words([word.form for word in words]),
        fine_tags=tuple(_category(word).replace(" ", "_") or BLANK for word in words),
        misc=tuple(misc),
        other_lines=((0, f"# text = {text}"), *ranges),
    )


def _misc(items: dict[str, str]) -> str:
    # A bar would end the item.
    cells = (f"{key}={x.replace('|', '¦').replace(' ', '_')}" for key, x in items.items() if x)
    return "|".join(cells) or BLANK


def _timing(word: Word) -> dict[str, str]:
    return dict(zip(("AlignBegin", "AlignEnd"), map(str, word.times or ()), strict=False))


def _analysis(word: Word) -> dict[str, str]:
    morphs = _single(word.morphs)
    glosses = _line(morphs, [morph.gloss for morph in morphs])
    if not has_letters(word.form) and not has_letters(glosses):
        return {"Gloss": word.gloss or glosses}
    return {
        "Gloss": word.gloss or glosses,
        "MGloss": glosses,
        "MPos": _line(morphs, [morph.pos for morph in morphs]) if len(morphs) > 1 else "",
        "MSeg": _line(morphs, [morph.form for morph in morphs], are_forms=True),
    }


def _single(morphs: Iterable[Morph]) -> list[Morph]:
    """With "ev-ler" and "house-PL" as two morphemes."""
    single: list[Morph] = []
    for morph in morphs:
        forms, glosses, names = (re.findall(r"[-=~]*[^-=~]+(?:[-=~]+$)?", x) for x in morph)
        if len(forms) > 1 and len(glosses) in (0, len(forms)):
            names = names if len(names) == len(forms) else [morph.pos]
            parts = itertools.zip_longest(forms, glosses, names, fillvalue="")
            single += itertools.starmap(Morph, parts)
        else:
            single.append(morph)
    return single


def _line(morphs: Sequence[Morph], values: Sequence[str], are_forms: bool = False) -> str:
    """One value for each morpheme, with the same boundaries on every line."""
    if not any(value.strip(BOUNDARIES) for value in values):
        return ""
    line, pending = "", ""
    for morph, value in zip(morphs, values, strict=True):
        marks = pending + morph.form[:1] + morph.gloss[:1]
        pending = morph.form[-1:] + morph.gloss[-1:]
        # Toolbox gives the hyphen of a compound a column of its own.
        if (morph.form + morph.gloss).strip(BOUNDARIES) or not morph.form:
            value = value.strip(BOUNDARIES + " ") or BLANK
            if not are_forms and len(morphs) > 1 and not _BOUNDARY.search(morph.form[1:-1]):
                value = _BOUNDARY.sub(".", value)
            boundary = next((x for x in "=~" if x in marks), "-")
            line += boundary * bool(line or marks.startswith("=")) + value
    return line + "=" * pending.startswith("=")


def _category(word: Word) -> str:
    """The word's part of speech, or its stem's, or that which an affix derives, as v>n does."""
    morphs = [morph for morph in _single(word.morphs) if morph.pos]
    derived = [x.pos.rpartition(">")[2] for x in morphs if re.fullmatch(r"[^<]+>.+", x.pos)]
    stems = [morph for morph in morphs if morph.form == morph.form.strip(BOUNDARIES)]
    if len(morphs) > len(word.morphs):
        # Within one string, only a gloss that is no label tells the stem from its affixes.
        stems = [morph for morph in morphs if morph.gloss != morph.gloss.upper()]
    names = [word.pos, *reversed(derived), *(morph.pos for morph in stems or morphs)]
    return next(filter(None, (name.strip(BOUNDARIES + " ") for name in names)), "")


def _host_and_clitics(word: Word) -> list[Word]:
    groups: list[list[Morph]] = []
    for morph in _single(word.morphs):
        if not groups or morph.form.startswith("=") or groups[-1][-1].form.endswith("="):
            groups.append([])
        groups[-1].append(morph)
    forms = ["".join(x.form.strip(BOUNDARIES + "*") for x in group) for group in groups]
    if len(groups) < 2 or not all(forms):
        return [word]
    if "".join(forms).lower() == word.form.lower():
        ends = list(itertools.accumulate(map(len, forms), initial=0))
        forms = [word.form[start:end] or word.form for start, end in itertools.pairwise(ends)]
    parts = [[Morph(*(x.strip("=") for x in morph)) for morph in group] for group in groups]
    return list(map(Word, forms, parts))
