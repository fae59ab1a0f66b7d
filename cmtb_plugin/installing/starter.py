"""A folder to start from: a config, and the file that makes AllenNLP find the plugin."""

import json
from pathlib import Path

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


def write_starter(folder: Path, files: dict[Path, bytes]) -> None:
    """No file that a user has changed is overwritten."""
    files = {Path(".allennlp_plugins"): b"cmtb_plugin.parser.plugin\n", **files}
    changed = [
        str(folder / name)
        for name, content in files.items()
        if (folder / name).is_file() and (folder / name).read_bytes() != content
    ]
    if changed:
        raise CmtbError(
            f"these would be overwritten: {', '.join(changed)}.\nMove them, or name a new folder."
        )
    for name, content in files.items():
        with atomic_path(folder / name) as partial:
            partial.write_bytes(content)


def sample_files() -> dict[Path, bytes]:
    config, found = LIBRARY.with_name(SAMPLE_CONFIG.name), filter(Path.is_file, SAMPLE.rglob("*"))
    files = {"sample" / file.relative_to(SAMPLE): file.read_bytes() for file in found}
    if not (files and config.is_file()):
        raise CmtbError("this install of cmtb lacks its sample or configs.\nInstall cmtb again.")
    return files | {SAMPLE_CONFIG: config.read_bytes()}


def auto_config(target: str) -> tuple[Path, bytes]:
    text = _AUTO_CONFIG.format(target=target)
    return Path("experiments", f"auto_{target}.jsonnet"), text.encode()


def mix_config(target: str, source: str, translator: str | None) -> tuple[Path, bytes]:
    if source == target:
        raise CmtbError(f"the source language and the target language are both {target!r}.")
    how = f"The translations are {target}/translations.txt."
    reader = ""
    if translator:
        how = "The trees are translated when training starts."
        reader = f"\n  reader={{ translator: {json.dumps(translator)} }},"
    text = _MIX_CONFIG.format(source=source, target=target, how=how, reader=reader)
    return Path("experiments", f"{source}_to_{target}.jsonnet"), text.encode()
