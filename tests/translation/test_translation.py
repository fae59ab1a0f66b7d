import io
import json
import shutil
from dataclasses import dataclass, field

import pytest
import sentencepiece
import torch
import transformers
from allennlp.common import Params
from allennlp.data import DatasetReader

import cmtb_plugin.parser.plugin  # noqa: F401
from cmtb_plugin.catalogue import translators
from cmtb_plugin.catalogue.translators import MADLAD, NLLB
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.fields import sentence_in
from cmtb_plugin.pretrained.devices import chosen_device, on_device
from cmtb_plugin.translation import hugging_face
from cmtb_plugin.translation.base import Translator, translate_sentences
from cmtb_plugin.translation.registry import make_translator
from tests.pretrained.gpus import pretend_gpus
from tests.support import CLEAN, SAMPLE, run

TO_GERMAN = Languages("en", "de")
SENTENCES = ["The heron waits.", "We saw forty of them by the lake."]

needs_apertium = pytest.mark.skipif(
    not shutil.which("apertium") or "eng-spa" not in run("apertium", "-l").stdout,
    reason="needs Debian's apertium-eng-spa",
)


@dataclass
class Shouting(Translator):
    name = "shouting"
    sentences_in_a_part = 2
    stop_at: str = ""
    seen: list = field(default_factory=list)

    def key(self, languages):
        return []

    def translate(self, sentences, languages):
        if self.stop_at in sentences:
            raise KeyboardInterrupt
        self.seen += sentences
        return [text.upper().replace("B", "").replace("D", "D\nD") for text in sentences]


def test_translation_resumes_and_keeps_one_line_for_each_sentence(cache):
    sentences, second = list("dcbaa"), Shouting()
    with pytest.raises(KeyboardInterrupt):
        translate_sentences(Shouting(stop_at="c"), sentences, TO_GERMAN)
    assert translate_sentences(second, sentences, TO_GERMAN) == ["D D", "C", "", "A", "A"]
    assert second.seen == ["c", "d"]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The folders of tiny random models."""
    folder, content = tmp_path_factory.mktemp("models"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        input=SAMPLE / "sv" / "bitext.en", model_writer=content, vocab_size=120, minloglevel=2
    )
    spm = folder / "pieces.model"
    spm.write_bytes(content.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(str(spm)).id_to_piece(list(range(3, 120)))
    vocabulary = ["</s>", "<unk>", *pieces, ">>deu<<", ">>nld<<", "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({p: i for i, p in enumerate(vocabulary)}))
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5}
    sizes |= {f"{side}coder_attention_heads": 2 for side in ("en", "de")}
    sizes |= {f"{side}coder_ffn_dim": 16 for side in ("en", "de")}
    last = len(vocabulary) - 1
    marian = {"pad_token_id": last, "decoder_start_token_id": last, "eos_token_id": 0}
    t5 = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    t5 |= {"decoder_start_token_id": 0, "task_specific_params": {"translation_en_to_de": {}}}
    tokenizers = {
        "marian": transformers.MarianTokenizer(str(spm), str(spm), str(folder / "vocab.json")),
        "m2m_100": transformers.NllbTokenizer(str(spm)),
        "t5": transformers.T5Tokenizer(str(spm), extra_ids=0),
    }
    tokenizers["madlad"] = transformers.T5Tokenizer(str(spm), extra_ids=0)
    tokenizers["madlad"].add_tokens(["<2de>", "<2ka>", "<2translate>"])
    tokenizers["untaught"] = tokenizers["t5"]
    options = {"marian": sizes | marian, "m2m_100": sizes, "t5": t5}
    options |= dict.fromkeys(["madlad", "untaught"], t5 | {"task_specific_params": None})
    torch.manual_seed(0)
    for kind, own in options.items():
        config = transformers.AutoConfig.for_model(
            kind if kind in ("marian", "m2m_100") else "t5", vocab_size=len(tokenizers[kind]), **own
        )
        transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder / kind)
        tokenizers[kind].save_pretrained(folder / kind)
    return folder


@pytest.mark.parametrize("engine", ["torch", "ctranslate2"])
@pytest.mark.parametrize(
    ("kind", "input_starts", "output_starts"),
    [
        ("marian", ">>deu<<", None),
        ("m2m_100", "eng_Latn", "deu_Latn"),
        ("t5", "translate English to", None),
        ("madlad", "<2de>", None),
    ],
)
def test_each_model_is_told_the_languages_in_its_own_way(
    models, engine, kind, input_starts, output_starts, monkeypatch, cache
):
    pytest.importorskip(engine, reason=f"needs the {engine} extra")
    real, calls = hugging_face._engine(engine, str(models / kind), chosen_device()), []

    def generate(tokenizer, inputs, *rest, generate=real.generate):
        outputs = generate(tokenizer, inputs, *rest)
        calls.append((tokenizer.decode(inputs[0]), tokenizer.convert_ids_to_tokens(outputs[0])))
        return outputs

    monkeypatch.setattr(real, "generate", generate)
    translator = make_translator({"model": str(models / kind), "engine": engine})
    lines = translate_sentences(translator, [*SENTENCES, "", "long " * 500], TO_GERMAN)
    ((first_input, first_output),) = calls
    assert first_input.startswith(input_starts)
    assert output_starts is None or output_starts in first_output[:2]
    assert len(lines) == 4 and lines[2:] == ["", ""]


@pytest.mark.parametrize(
    ("kind", "language", "message"),
    [
        ("marian", "fr", "no code for 'fr'.\n.*deu, nld"),
        ("m2m_100", "ks", "several codes for 'ks'.\n.*kas_Arab, kas_Deva"),
        ("m2m_100", "br", "no code for 'br'.\ngoogle/madlad400-3b-mt knows the language"),
        ("m2m_100", "hsb", "no code for 'hsb'.\nName a model that knows both"),
        ("madlad", "sv", "choices are: de, ka.\nHelsinki-NLP/opus-mt-en-sv knows"),
        ("t5", "sv", "The choices are: en_to_de"),
    ],
)
def test_a_language_that_the_model_lacks_gets_the_choices(models, kind, language, message):
    with pytest.raises(CmtbError, match=message):
        make_translator(str(models / kind)).translate(SENTENCES, Languages("en", language))


def test_the_default_is_opus_mt_for_the_pair():
    assert make_translator("opus-mt").key(TO_GERMAN)[0] == "Helsinki-NLP/opus-mt-en-de"


def test_a_pair_without_a_default_gets_a_model_that_knows_it(cmtb, write):
    status, _, err = cmtb("translate", write("en.conllu", CLEAN), "--lang=br")
    assert status == 1 and "no default translator" in err and MADLAD in err


def test_the_fallback_says_what_it_is_and_what_its_licence_forbids(models, monkeypatch, caplog):
    stand_in = str(models / "m2m_100")
    monkeypatch.setattr(hugging_face, "NLLB", stand_in)
    monkeypatch.setattr(hugging_face, "default_model", lambda *pair: stand_in)
    for _ in range(2):
        make_translator({"engine": "torch"}).translate(SENTENCES[:1], Languages("en", "fa"))
    assert caplog.text.count("forbids commercial use") == 1


def test_the_table_has_the_codes_of_nllb():
    codes = transformers.models.nllb.tokenization_nllb.FAIRSEQ_LANGUAGE_CODES
    assert translators._table()[NLLB, "*"] == sorted(codes)


@pytest.mark.parametrize(("code", "name"), [("el", "Greek"), ("sw", "Swahili"), ("oc", "Occitan")])
def test_a_prompt_has_plain_names_and_a_guessed_one_a_warning(models, caplog, code, name):
    folder = str(models / "untaught")
    prompt, _ = make_translator(folder)._name_languages(
        *hugging_face._tokenizer_and_config(folder), Languages("en", code)
    )
    assert prompt == f"translate English to {name}: " and "names no language" in caplog.text


@pytest.mark.parametrize(
    ("asked", "fault", "started"),
    [
        ("cpu", None, [("cpu", 0)]),
        ("cuda:1", None, [("cuda", 1)]),
        (None, "driver", [("cuda", 0), ("cpu", 0)]),
        (None, "cublas", [("cuda", 0), ("cpu", 0)]),
    ],
)
def test_ctranslate2_takes_the_chosen_device_or_says_why_not(
    models, monkeypatch, caplog, asked, fault, started
):
    ctranslate2 = pytest.importorskip("ctranslate2", reason="needs the ctranslate2 extra")
    seen = []

    class OnAnyDevice(ctranslate2.Translator):
        """The real one starts without cuBLAS, and fails when it first translates."""

        def __init__(self, folder, device, device_index=0, **options):
            seen.append((device, device_index))
            self.fault = fault if device == "cuda" else None
            if self.fault == "driver":
                raise RuntimeError("CUDA failed with error CUDA driver version is insufficient")
            super().__init__(folder, "cpu", **options)

        def translate_batch(self, *arguments, **options):
            if self.fault == "cublas":
                raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")
            return super().translate_batch(*arguments, **options)

    pretend_gpus(monkeypatch, 2)
    monkeypatch.setattr(ctranslate2, "Translator", OnAnyDevice)
    hugging_face._engine.cache_clear()
    with on_device(asked):
        lines = make_translator(str(models / "marian")).translate(SENTENCES, TO_GERMAN)
    assert seen == started and len(lines) == 2
    assert ("Translating on the CPU" in caplog.text) == bool(fault)


@needs_apertium
def test_apertium_keeps_sentences_apart_and_text_as_text(cmtb, write):
    text = CLEAN.replace("# sent_id = 2", "# text = the [red] ^ $ / \\")
    status, out, _ = cmtb("translate", write("en.conllu", text), "--lang=es", "--model=apertium")
    first, second, third = out.splitlines()
    assert status == 0 and first.startswith("El ") and "cuarenta" in third
    assert second.endswith("[rojo] ^ $ / \\")


@needs_apertium
def test_the_reader_translates_when_the_config_names_a_translator(write):
    keys = {"type": "code_mixed", "language": "es", "translator": "apertium", "ratio": 1}
    instances = DatasetReader.from_params(Params(keys)).read(SAMPLE / "en" / "train.conllu")
    assert (
        sum("Nosotros" in sentence_in(i).words or "el" in sentence_in(i).words for i in instances)
        > 50
    )
