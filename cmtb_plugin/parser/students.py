"""The student of a trained model, for `cmtb export --small`."""

import json
import tempfile
from pathlib import Path

from allennlp.common import Params

import cmtb_plugin.parser.plugin  # noqa: F401
from cmtb_plugin.parser.runs import archive_path
from cmtb_plugin.parser.stage import trained_archive
from cmtb_plugin.storage.atomic import PathLike


def student_archive(teacher: PathLike, language: str, data: Path) -> Path:
    """It is taught once, and kept in the cache. After an interrupt, its training goes on."""
    paths = archive_path(teacher).resolve(), data.resolve()
    code, model, text = (json.dumps(str(x), ensure_ascii=False) for x in (language, *paths))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "student.jsonnet")
        file.write_text(f"(import 'cmtb.libsonnet').student({code}, {model}, data={text})", "utf-8")
        config = Params.from_file(file).as_dict(quiet=True)
    return trained_archive(config)
