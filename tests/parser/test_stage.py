import shutil

import pytest
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin.parser import stage
from cmtb_plugin.parser.stage import stage_path, trained_archive
from tests.parser.command import config_of
from tests.support import CLEAN, DEV, FORMATS, SAMPLE, TREEBANK, opened_files

MODEL = str(FORMATS / "model-1.tar.gz")
TEACHER = {"teacher": MODEL, "sentences": 20}
SYSTEMS = ["delex", "src", "partproj", "tgt", "src_tgt", "mix", "src_mix"]
RECIPES = [
    *(f"cmtb.config('sv', '{system}', steps=1) + briefly" for system in SYSTEMS),
    "cmtb.config('sv', steps=1, parsed_pairs=20) + briefly + brief_teacher",
    "cmtb.config('sv', data=data + '/en/train.conllu', steps=1, parsed_pairs=20,"
    " reader={translations: data + '/sv/translations.txt'}) + briefly + brief_teacher",
    "cmtb.student('sv', model, steps=1, sentences=20) + briefly",
    "cmtb.base(treebanks=data + '/ud', steps=1, layers=1, encoder=encoder) + briefly",
    "cmtb.auto('sv', epochs=1, reader={words: 200, quick_models: []},"
    " base=cmtb.base(steps=1, layers=1, encoder=encoder) + briefly)",
]


@pytest.fixture
def data(tmp_path, monkeypatch):
    """The sample, with trees to score on wherever a data folder may have them."""
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    (release := data / "ud" / "UD_English-Own").mkdir(parents=True)
    shutil.copy(TREEBANK, release / "en_own-ud-train.conllu")
    for split in ("dev", "test"):
        for name in (f"en/{split}", f"sv/{split}", f"ud/UD_English-Own/en_own-ud-{split}"):
            shutil.copy(DEV, data / f"{name}.conllu")
    (data / "sv" / "text.txt").write_text("Katten sover i köket.\n", "utf-8")
    monkeypatch.setenv("CMTB_DATA", str(data))
    return data


@pytest.fixture
def config(tmp_path, encoder):
    def config(call):
        names = f"""local encoder = {str(encoder)!r}, model = {MODEL!r},
            data = std.extVar('CMTB_DATA'), briefly = {{trainer+: {{num_epochs: 1}}}},
            brief_teacher = {{dataset_reader+: {{readers:
                [super.readers[0], super.readers[1] {{teacher+: briefly {{steps: 1}}}}]}}}};"""
        return Params.from_file(config_of(names + call, tmp_path)).as_dict(quiet=True)

    return config


def change(path):
    with path.open("ab") as file:
        file.write(b"\n")


@pytest.fixture
def held_out_files_of(data, config, forked_stages, tmp_path):
    """The dev and test files that a recipe's training opens, in any of its stages."""

    def held_out_files_of(recipe):
        with opened_files(data) as opened:
            train_model(Params(config(recipe)), tmp_path / "run")
        assert opened
        return [path for path in opened if "dev" in path.name or "test" in path.name]

    return held_out_files_of


@pytest.mark.parametrize("recipe", RECIPES)
def test_no_recipe_opens_a_dev_or_test_file(recipe, held_out_files_of):
    assert not held_out_files_of(recipe)


def test_a_test_file_that_only_an_earlier_stage_opens_would_be_seen(held_out_files_of, data):
    recipe = """local first = cmtb.config('sv', steps=1) + briefly
            + {test_data_path: data + '/sv/test.conllu'};
        cmtb.student('sv', first, steps=1, sentences=20) + briefly"""
    assert held_out_files_of(recipe) == [data / "sv" / "test.conllu"]


@pytest.mark.parametrize(
    "keys",
    [
        {"ratio": 0, "lexicon": None},
        {"ratio": 0},
        {},
        {"type": "partly_projected", "lexicon": None},
        {"type": "partly_projected", "lexicon": None, "aligner": "hmm", **TEACHER},
        {"lexicon": None, "aligner": "hmm", "add_source": True, **TEACHER},
        {"type": "taught", **TEACHER},
    ],
    ids=lambda keys: " ".join(keys),
)
def test_a_reader_declares_just_the_files_that_it_opens(keys, data):
    reader = DatasetReader.from_params(Params({"type": "code_mixed", "language": "sv", **keys}))
    with opened_files(data) as opened:
        list(reader.read(data))
    assert set(reader.inputs(data)) == opened


def test_a_stage_depends_on_its_own_files_only(data, config, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    english = config("cmtb.config('en', 'src')")
    before = stage_path(english)
    for name in ("train/out.log", "pos/x", "en/x", "adam", "data/en/dev.conllu", "data/sv/x"):
        write(name, CLEAN)
    change(data / "sv" / "translations.txt")
    assert stage_path(english) == before and not before.exists()
    change(data / "en" / "train.conllu")
    assert stage_path(english) != before


def test_settings_count_but_not_the_device(data, config):
    call = "cmtb.config('sv', seed=%d, reader={device: '%s'}) + {trainer+: {cuda_device: %d}}"
    first, on_gpu, other = (
        stage_path(config(call % values))
        for values in [(1, "cpu", -1), (1, "cuda", 0), (2, "cpu", -1)]
    )
    assert first == on_gpu != other


@pytest.mark.parametrize(
    "changed",
    [
        "data/en/train.conllu",
        "data/sv/bitext.sv",
        "data/sv/dev.conllu",
        "encoder/vocab.txt",
        "model",
    ],
)
def test_all_that_a_stage_builds_on_counts_by_content_and_not_by_place(
    changed, data, config, encoder, tmp_path
):
    def path_in(home):
        call = f"""local home = {str(home)!r}, data = home + '/data';
            local first = cmtb.config('en', 'src', 'encoder', data=data, steps=5,
                encoder=home + '/encoder', start=home + '/model');
            cmtb.config('sv', data=data, steps=5, reader={{teacher: first,
                bitext: [[data + '/sv/bitext.en', data + '/sv/bitext.sv']]}})
            + {{validation_data_path: data + '/sv/dev.conllu'}}"""
        return stage_path(config(call))

    for home in (tmp_path / "here", tmp_path / "there"):
        shutil.copytree(data, home / "data")
        shutil.copytree(encoder, home / "encoder")
        shutil.copy(MODEL, home / "model")
    before = path_in(tmp_path / "here")
    assert path_in(tmp_path / "there") == before
    change(tmp_path / "there" / changed)
    assert path_in(tmp_path / "there") != before


def test_a_stage_is_trained_once_at_its_path(data, config, cache, forked_stages):
    delex = config("cmtb.config('sv', 'delex', steps=1) + briefly")
    path = trained_archive(delex)
    written = path.stat().st_mtime_ns
    assert stage_path(delex) == path == trained_archive(delex)
    assert path.stat().st_mtime_ns == written
    assert not [entry for entry in path.parent.iterdir() if entry.is_dir()]


def test_a_stage_s_key_holds_the_code_of_its_own_reader_and_network(data, config, monkeypatch):
    asked, edited = set(), set()

    def code_fingerprint(*names):
        asked.update(name.rpartition(".")[2] for name in names)
        return sorted(name for name in names if name.endswith(tuple(edited)))

    monkeypatch.setattr(stage, "code_fingerprint", code_fingerprint)
    base = config("cmtb.base(treebanks=data + '/ud', encoder=encoder)")
    before = stage_path(base)
    assert {"SourcesReader", "CrossLingualParser"} <= asked and "AutoReader" not in asked
    edited.add("SourcesReader")
    assert stage_path(base) != before
