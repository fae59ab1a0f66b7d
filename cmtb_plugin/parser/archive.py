"""Opening the model.tar.gz of `allennlp train`."""

from pathlib import Path

import torch
from allennlp.models.archival import load_archive

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.messages import archive_error
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.storage.atomic import PathLike


def archive_path(path: PathLike) -> Path:
    """`path` is the archive or its run's folder."""
    archive = Path(path, "model.tar.gz") if Path(path).is_dir() else Path(path)
    if not archive.is_file():
        raise CmtbError(f"{archive} is missing.\nGive the model.tar.gz of `allennlp train`.")
    return archive


def load_model(archive: Path) -> CrossLingualParser:
    """Onto the GPU if there is one."""
    try:
        model = load_archive(archive, cuda_device=0 if torch.cuda.is_available() else -1).model
    except CmtbError:
        raise
    except Exception as error:
        raise archive_error(error, error.__traceback__) or CmtbError(
            f"{archive} is damaged, or is no cmtb model ({error})."
        ) from error
    if not isinstance(model, CrossLingualParser):
        raise CmtbError(f"{archive} holds a {type(model).__name__}, not a cmtb parser.")
    return model
