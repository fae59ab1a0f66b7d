import pytest

from cmtb_plugin import load_parser
from cmtb_plugin.export.exporting import export_model
from tests.export.models import encoder_model, write_run


@pytest.fixture(scope="session")
def large_archive(isolated, encoder, tmp_path_factory):
    return write_run(*encoder_model(encoder), tmp_path_factory.mktemp("large"))


@pytest.fixture(scope="session")
def large_file(large_archive):
    path = large_archive.with_name("large.cmtb")
    export_model(load_parser(large_archive, device="cpu").model).save(path)
    return path
