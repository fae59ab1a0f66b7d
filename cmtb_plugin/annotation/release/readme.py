"""The README with its machine-readable metadata, and the other texts of a repository."""

import datetime
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping

from cmtb_plugin.annotation.release.splitting import FEWEST_TO_SPLIT, Split
from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.corpus.sentence import BLANK
from cmtb_plugin.errors import CmtbError

GENRES = (
    "academic", "bible", "blog", "email", "fiction", "government", "grammar-examples",
    "learner-essays", "legal", "medical", "news", "nonfiction", "poetry", "reviews", "social",
    "spoken", "web", "wiki",
)  # fmt: skip
LICENCES = {
    "CC BY-SA 4.0": ("Attribution-ShareAlike 4.0 International", "licenses/by-sa/4.0"),
    "CC BY 4.0": ("Attribution 4.0 International", "licenses/by/4.0"),
    "CC BY-NC-SA 4.0": (
        "Attribution-NonCommercial-ShareAlike 4.0 International",
        "licenses/by-nc-sa/4.0",
    ),
    "CC0 1.0": ("CC0 1.0 Universal", "publicdomain/zero/1.0"),
}
USUAL_LICENCE = "CC BY-SA 4.0"
CONTRIBUTING = """\
# Contributing

Make changes on the branch `dev`, and open pull requests against that branch only. The branch
`master` holds the last official release, and is changed by UD's release team alone.

See https://universaldependencies.org/contributing/ for the rules of the project.
"""

_METADATA = "=== Machine-readable metadata (DO NOT REMOVE!) ".ljust(79, "=")
_TO_DO = "TODO"
_SUMMARY_LENGTHS = range(40, 501)
_LAYERS = {"Lemmas": "lemmas", "UPOS": "tags", "XPOS": "fine_tags", "Features": "features"}
_SPLIT_SECTION = re.compile(r"^## Data split\n.*?(?=^#|^<pre>|\Z)", re.MULTILINE | re.DOTALL)


def repository_name(language: str, name: str) -> str:
    """Such as UD_North_Sami-Giella. UD allows only English letters there."""
    words = unicodedata.normalize("NFKD", display_name(language)).replace("-", " ").split()
    return f"UD_{'_'.join(re.sub('[^A-Za-z]', '', word) for word in words)}-{name}"


def licence_named(text: str) -> str:
    """However it is spelt, as in cc-by-sa-4.0."""

    def letters(name: str) -> str:
        return re.sub(r"[^a-z0-9]", "", name.lower())

    for name in LICENCES:
        if letters(text) in (letters(name), letters(name.rpartition(" ")[0])):
            return name
    raise CmtbError(
        f"unknown licence {text!r}.\nThe choices are: {', '.join(LICENCES)}. For another, "
        "rewrite LICENSE.txt and the line License in README.md, which a later release keeps."
    )


def licence_text(licence: str) -> str:
    title, path = LICENCES[licence]
    return (
        f"This treebank is made available under the terms of\nCreative Commons {title} "
        f"({licence}).\n\nThose terms are at https://creativecommons.org/{path}/legalcode\n"
    )


def next_release(today: datetime.date) -> tuple[str, datetime.date]:
    """UD releases on 15 May and 15 November what it has on the first of that month."""
    halves = 2 * today.year + (today.month >= 5) + (today.month >= 11)
    # Version 2.16 is that of May 2025.
    return f"v2.{16 + halves - 2 * 2025}", datetime.date(halves // 2, (5, 11)[halves % 2], 15)


def new_readme(language: str, name: str, today: datetime.date) -> str:
    """With gaps, which `updated` fills."""
    version, date = next_release(today)
    return f"""\
# Summary

{repository_name(language, name)} is a treebank of {display_name(language)}, annotated by the \
guidelines of Universal Dependencies.

# Introduction

{_TO_DO}: say where the texts come from, who annotated them and how, and whether they are whole
documents.

## Data split

# Acknowledgments

{_TO_DO}: thank the speakers, annotators and funders, and name what users should cite.

# Changelog

* {date} {version}
  * First release in Universal Dependencies.

<pre>
{_METADATA}
Data available since: UD {version}
License: {USUAL_LICENCE}
Includes text: yes
Parallel: no
Genre:
Lemmas: not available
UPOS: manual native
XPOS: not available
Features: not available
Relations: manual native
Contributors:
Contributing: here
Contact:
{"=" * 79}
</pre>
"""


def updated(readme: str, split: Split, given: Mapping[str, str]) -> str:
    """With the `given` metadata, and with what the data show. The author's prose stays."""
    sentences = [sentence for part in split.parts.values() for sentence in part]
    values, old = dict(given), metadata_of(readme)
    for layer, column in _LAYERS.items():
        if all(set(getattr(sentence, column)) == {BLANK} for sentence in sentences):
            values[layer] = "not available"
        elif old.get(layer) == "not available":
            # UD counts a model's annotation as manual once a person has checked it.
            values[layer] = "manual native"
    start, mark, block = readme.rpartition(_METADATA[:30])
    lines = block.split("\n")
    for key, value in values.items():
        own = [at for at, line in enumerate(lines) if line.startswith(f"{key}:")]
        at = own[0] if own else 1
        lines[at : at + bool(own)] = [f"{key}: {' '.join(value.split())}"]
    if not mark:
        return readme
    return _SPLIT_SECTION.sub(lambda _: _split_section(split), start) + mark + "\n".join(lines)


def metadata_of(readme: str) -> dict[str, str]:
    _, mark, block = readme.rpartition(_METADATA[:30])
    lines = (line.partition(":") for line in block.splitlines() if mark)
    return {key: value.strip() for key, colon, value in lines if colon}


def gaps_in(readme: str) -> Iterator[str]:
    """What UD's own check of the README would refuse, or a reader would miss."""
    metadata = metadata_of(readme)
    if not metadata:
        yield "The README has no block of machine-readable metadata at its end."
        return
    genres = metadata.get("Genre", "").split()
    if not genres or not set(genres) <= set(GENRES):
        yield f"The README needs its genres, of these: {', '.join(GENRES)}. Give --genre."
    if not all("," in name for name in metadata.get("Contributors", "").split(";")):
        yield 'The README needs its contributors. Give --contributor "Last, First" for each.'
    if "@" not in metadata.get("Contact", ""):
        yield "The README needs an e-mail address. Give --contact."
    summary = re.search(r"^# Summary\s+(.*?)\s*^# ", readme, re.MULTILINE | re.DOTALL)
    if not summary or len(summary[1]) not in _SUMMARY_LENGTHS:
        yield "The README needs a section Summary of 40 to 500 characters."
    if re.search(rf"^{_TO_DO}:", readme, re.MULTILINE):
        yield f"The README has paragraphs for you to write, marked {_TO_DO}."


def _split_section(split: Split) -> str:
    if list(split.parts) == ["test"]:
        how = f"With fewer than {FEWEST_TO_SPLIT:,} words, the whole treebank is test data."
    else:
        runs = "whole documents" if split.by_document else "blocks of consecutive sentences"
        how = f"The parts consist of {runs}, drawn evenly from the whole treebank."
    rows = "".join(
        f"| {part} | {len(own):,} | {sum(map(len, own)):,} |\n" for part, own in split.parts.items()
    )
    table = f"| Part | Sentences | Words |\n| --- | --- | --- |\n{rows}"
    return f"## Data split\n\n{textwrap.fill(how, 100)}\n\n{table}\n"
