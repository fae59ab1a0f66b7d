"""A made-up verb-final language with ergative clitics, as a linguist would gloss it."""

from dataclasses import replace

from cmtb_plugin.corpus.sentence import Sentence


def glossed(line, translation=None, **columns):
    """From "form/gloss form/gloss/MSeg ...". A word without a slash has no gloss."""
    cells = [word.split("/") for word in line.split()]
    misc = tuple(
        "|".join(f"{key}={value}" for key, value in zip(("Gloss", "MSeg"), own[1:], strict=False))
        or "_"
        for own in cells
    )
    comments = ((0, f"# text_en = {translation}"),) if translation else ()
    columns = {name: tuple(text.split()) for name, text in columns.items()}
    sentence = Sentence.from_words([own[0] for own in cells])
    return replace(sentence, misc=misc, other_lines=comments, **columns)


NOUNS = {"tamu": "dog", "sele": "child", "oku": "fish", "wira": "woman", "pondo": "stone"}
VERBS = {"kel": "see", "nat": "take", "bur": "hit"}
PAST = {"see": "saw", "take": "took", "hit": "hit"}

CORPUS = [
    glossed(
        f"{a}/{NOUNS[a]} =ka/=ERG {b}ri/{NOUNS[b]}-PL/{b}-ri {v}os/{VERBS[v]}-PST/{v}-os .",
        f"The {NOUNS[a]} {PAST[VERBS[v]]} the {NOUNS[b]}s.",
        tags="NOUN ADP NOUN VERB PUNCT",
    )
    for a in NOUNS
    for b in NOUNS
    for v in VERBS
    if a != b and (b, v) != ("pondo", "bur")
]
HEADS, LABELS = (4, 1, 4, 0, 4), ("nsubj", "case", "obj", "root", "punct")
