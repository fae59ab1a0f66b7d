"""The readers of `paper/systems.py`: they check a config's keys and find the files."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader

from cmtb_plugin.alignment.registry import DEFAULT_FOR_TREES, aligner_key, make_aligner
from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.lexicon.build import LexiconSettings, treebank_lexicon
from cmtb_plugin.mixing.code_mix import Mixing
from cmtb_plugin.paper import systems
from cmtb_plugin.paper.parsed_text import ParsedText
from cmtb_plugin.parser.readers.base import TrainingReader, check_sample
from cmtb_plugin.parser.readers.files import lexicon_files
from cmtb_plugin.parser.teacher import Teacher
from cmtb_plugin.parsing.batch import check_length
from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.settings import configure
from cmtb_plugin.translation.base import Translator
from cmtb_plugin.translation.registry import make_translator
from cmtb_plugin.voting.training_set import TrainingSet


class TransferReader(TrainingReader):
    """Reads a data folder, or a treebank whose translations the keys name.

    Each costly step is cached under a lock, so it runs once however many processes read.
    """

    _aligns = True

    def __init__(
        self,
        language: str,
        source_language: str = "en",
        translations: str | None = None,
        translator: Any = None,
        tokenized: bool = False,
        bitext: Any = None,
        links: str | None = None,
        aligner: Any = DEFAULT_FOR_TREES,
        add_source: bool = False,
        lexicon: Any = {},  # noqa: B006
        teacher: Any = None,
        sentences: int | None = None,
        device: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if translations and translator:
            raise CmtbError("both translations and a translator are given; choose one.")
        if bitext is not None and not (
            isinstance(bitext, list) and all(isinstance(files, list) for files in bitext)
        ):
            raise CmtbError(f'bitext is {bitext!r}, not a list such as [["a.en", "a.sv"]].')
        self._languages = Languages(
            check_language(source_language), check_language(language), tokenized
        )
        self._translated_by = make_translator(translator) if translator else translations
        self._bitext, self._links, self._add_source = bitext, links, add_source
        self._aligner = make_aligner(aligner)
        self._lexicon = None if lexicon is None else configure(LexiconSettings, "lexicon", lexicon)
        self._teacher = None if teacher is None else Teacher(teacher)
        if sentences is not None:
            check_range("sentences", sentences, 1)
        if teacher is None and sentences is not None:
            raise CmtbError("sentences counts what a teacher parses, but no teacher is given.")
        if teacher is not None and links is not None:
            raise CmtbError("both links and a teacher are given; links are for a treebank only.")
        # The device is checked only when it is used, so that the model loads on any machine.
        self._sentences, self._device = sentences, device

    def inputs(self, data_path: Path) -> list[Path]:
        corpus = self._corpus(data_path)
        # A teacher's trees of parallel text take the place of the treebank and its translations.
        replaced = self._teacher is not None and corpus.bitext_files
        files: list[Any] = []
        if self._lexicon or self._add_source or not replaced:
            files.append(corpus.treebank)
        if self._lexicon or self._teacher or self._aligns:
            files += [] if replaced and not self._lexicon else [corpus.translated_by]
            files += [corpus.links_file, *(side for text in corpus.bitext_files for side in text)]
        named = [Path(file) for file in files if isinstance(file, str | Path)]
        return [*named, *lexicon_files(self._lexicon)]

    def settings_key(self) -> list[object]:
        """The aligner and the translator, with the content of their models."""
        key = aligner_key(self._aligner) if self._aligns else []
        if isinstance(self._translated_by, Translator):
            key += self._translated_by.key(self._languages)
        return key

    @abstractmethod
    def _transfer(self, corpus: TranslatedTreebank) -> TrainingSet: ...

    def build(self, data_path: Path) -> TrainingSet:
        check_sample(data_path, self._languages.target)
        with on_device(self._device):
            return self._training_set(data_path)

    def _training_set(self, data_path: Path) -> TrainingSet:
        corpus = parsed = self._corpus(data_path)
        if self._teacher is None or self._add_source:
            for tree in corpus.trees:
                check_length(tree)
        if self._teacher is not None:
            parsed = ParsedText(corpus, self._teacher.parse, self._sentences)
        training_set = self._transfer(parsed)
        if self._add_source:
            training_set = systems.with_source(training_set, corpus)
        if self._lexicon:
            return training_set.attaching(lexicon=treebank_lexicon(corpus, self._lexicon))
        return training_set

    def _corpus(self, data_path: Path) -> TranslatedTreebank:
        translated_by: Any = self._translated_by
        treebank, bitext = data_path, self._bitext
        if data_path.is_dir():
            folder = DataFolder(data_path, self._languages.target, self._languages.source)
            treebank = folder.treebank()
            translated_by = translated_by or folder.translations()
            bitext = folder.bitext() if bitext is None else bitext
        return TranslatedTreebank(
            treebank, translated_by, self._languages, bitext or (), self._links
        )


@DatasetReader.register("code_mixed")
class CodeMixedReader(TransferReader):
    def __init__(
        self,
        ratio: float = Mixing.ratio,
        substitute: bool = True,
        delete: bool = True,
        reorder: bool = True,
        best_word_only: bool = Mixing.best_word_only,
        rank_all_words: bool = Mixing.rank_all_words,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._aligns = ratio > 0
        self._mixing = Mixing(
            ratio=ratio,
            substitute=substitute,
            delete=delete,
            reorder=reorder,
            best_word_only=best_word_only,
            rank_all_words=rank_all_words,
        )

    def _transfer(self, corpus: TranslatedTreebank) -> TrainingSet:
        return systems.mixed(corpus, self._aligner, self._mixing)


@DatasetReader.register("partly_projected")
class PartlyProjectedReader(TransferReader):
    def __init__(self, share: float = 0.9, min_density: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        check_range("share", share, 0.01, 1)
        check_range("min_density", min_density, 0, 1)
        self._share, self._min_density = share, min_density

    def _transfer(self, corpus: TranslatedTreebank) -> TrainingSet:
        return systems.partly_projected(corpus, self._aligner, self._share, self._min_density)
