"""Opening a trained parser."""

from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.runtime.parser import Parser
from cmtb_plugin.storage.atomic import PathLike


def load_parser(
    path: PathLike,
    language: str | None = None,
    probabilities: bool = False,
    device: str | None = None,
    keep: bool = False,
) -> Parser:
    """Load a model.tar.gz, or a run's folder. By default it goes to the GPU if there is one."""
    import cmtb_plugin.parser.plugin  # noqa: F401
    from cmtb_plugin.parser.archive import archive_path, load_model

    with on_device(device):
        return Parser(load_model(archive_path(path)), language, probabilities, keep)
