"""A folder to start from: configs, the sample, and the file that makes AllenNLP find the plugin."""

import json
from pathlib import Path
from typing import NamedTuple

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.corpus.starter import LIBRARY, SAMPLE
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import atomic_path

SAMPLE_CONFIG = Path("experiments", "mix_sv.jsonnet")

_AUTO_CONFIG = """\
local cmtb = import 'cmtb.libsonnet';

// Learns from the source treebanks in the data folder, and from all that it holds for {target}.
cmtb.auto(language='{target}', data='data')
"""

_MIX_CONFIG = """\
local cmtb = import 'cmtb.libsonnet';

// The data folder holds {source}/train.conllu and, if you have parallel text,
// {target}/bitext.{source} and {target}/bitext.{target}. {how}
cmtb.config(
  language='{target}',
  source_language='{source}',
  system='mix',
  data='data',{reader}
)
"""


class OwnConfigs(NamedTuple):
    """The configs that are written for the user's language, relative to the new folder."""

    auto: Path
    mix: Path


def own_configs(language: str, source_language: str) -> OwnConfigs:
    return OwnConfigs(
        auto=Path("experiments", f"auto_{language}.jsonnet"),
        mix=Path("experiments", f"{source_language}_to_{language}.jsonnet"),
    )


def write_starter(
    folder: Path, language: str | None, source_language: str = "en", translator: str | None = None
) -> None:
    """No file that a user has changed is overwritten."""
    shipped = _shipped_files()
    # A shipped config of `auto` has the name of one that an earlier call may have written.
    files = {
        name: content
        for name, content in shipped.items()
        if not (name.match("experiments/auto_*") and (folder / name).exists())
    }
    if language is not None:
        source, target = check_language(source_language), check_language(language)
        if source == target:
            raise CmtbError(f"the source language and the target language are both {target!r}.")
        configs = own_configs(language, source_language)
        files[configs.auto] = _AUTO_CONFIG.format(target=target).encode()
        files[configs.mix] = _mix_config(target, source, translator).encode()
    changed = [
        str(folder / name)
        for name, content in files.items()
        if (folder / name).is_file()
        and (folder / name).read_bytes() not in (content, shipped.get(name))
    ]
    if changed:
        raise CmtbError(
            f"these would be overwritten: {', '.join(changed)}.\nMove them, or name a new folder."
        )
    for name, content in files.items():
        with atomic_path(folder / name) as partial:
            partial.write_bytes(content)


def _shipped_files() -> dict[Path, bytes]:
    files = {Path(".allennlp_plugins"): b"cmtb_plugin.parser.plugin\n"}
    for part, origin in (("experiments", LIBRARY.parent), ("sample", SAMPLE)):
        found = [file for file in origin.rglob("*") if file.is_file()]
        if not found:
            raise CmtbError(
                f"this install of cmtb lacks its {part}: {origin} holds no file.\n"
                "Install cmtb again."
            )
        files |= {part / file.relative_to(origin): file.read_bytes() for file in found}
    return files


def _mix_config(target: str, source: str, translator: str | None) -> str:
    how = f"The translations are {target}/translations.txt."
    reader = ""
    if translator:
        how = "The trees are translated when training starts."
        reader = f"\n  reader={{ translator: {json.dumps(translator)} }},"
    return _MIX_CONFIG.format(source=source, target=target, how=how, reader=reader)
