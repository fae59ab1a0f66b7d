"""A folder to start from: configs, the sample, and the file that makes AllenNLP find the plugin."""

import json
from pathlib import Path

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.corpus.folder import STARTER
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import atomic_path

_OWN_CONFIG = """\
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


def write_starter(
    folder: Path, language: str | None, source_language: str = "en", translator: str | None = None
) -> Path:
    """Gives the config to train with. No file that differs from ours is overwritten."""
    files = {Path(".allennlp_plugins"): b"cmtb_plugin.parser.plugin\n"}
    for part in ("experiments", "sample"):
        origin = (STARTER / part).resolve()
        for file in filter(Path.is_file, origin.rglob("*")):
            files[part / file.relative_to(origin)] = file.read_bytes()
    config = Path("experiments", "mix_sv.jsonnet")
    if language is not None:
        config = Path("experiments", f"{source_language}_to_{language}.jsonnet")
        files[config] = _own_config(language, source_language, translator).encode()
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
    return config


def _own_config(target: str, source: str, translator: str | None) -> str:
    if check_language(target) == check_language(source):
        raise CmtbError(f"the source language and the target language are both {target!r}.")
    how = f"The translations are {target}/translations.txt."
    reader = ""
    if translator:
        how = "The trees are translated when training starts."
        reader = f"\n  reader={{ translator: {json.dumps(translator)} }},"
    return _OWN_CONFIG.format(source=source, target=target, how=how, reader=reader)
