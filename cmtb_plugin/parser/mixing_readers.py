"""Readers that turn a source treebank into training trees for the target language."""

import logging
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader, Instance

from cmtb_plugin.alignment.registry import DEFAULT_FOR_TREES, make_aligner
from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.corpus.folder import DataFolder
from cmtb_plugin.corpus.languages import check_language
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.lexicon.build import LexiconSettings, treebank_lexicon
from cmtb_plugin.mixing.code_mix import Mixing, mix_treebank, unmixed
from cmtb_plugin.mixing.projection import project
from cmtb_plugin.parser.fields import check_length, to_instance
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.settings import configure
from cmtb_plugin.translation.registry import make_translator

logger = logging.getLogger(__name__)


class TransferReader(CheckedKeys, DatasetReader):
    """Reads a data folder, or a treebank whose translations the keys name.

    Each costly step is cached under a lock, so it runs once however many processes read.
    """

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

    @abstractmethod
    def _transfer(self, corpus: TranslatedTreebank) -> list[Sentence]: ...

    def _read(self, file_path: str) -> Iterator[Instance]:
        with plain_errors():
            corpus = self._corpus(Path(file_path))
            for tree in corpus.trees:
                check_length(tree)
            sentences = self._transfer(corpus)
            if self._add_source:
                sentences += unmixed(corpus.trees, corpus.languages)
            lexicon = treebank_lexicon(corpus, self._lexicon) if self._lexicon else None
        return (to_instance(sentence, lexicon) for sentence in sentences)

    def _corpus(self, path: Path) -> TranslatedTreebank:
        translated_by: Any = self._translated_by
        treebank, bitext = path, self._bitext
        if path.is_dir():
            folder = DataFolder(path, self._languages.target, self._languages.source)
            if folder.is_sample:
                folder.check_sample_language()
                logger.warning(
                    "Training on the embedded sample, which only shows the way. "
                    "Set CMTB_DATA to a data folder for a real parser."
                )
            treebank = folder.treebank()
            translated_by = translated_by or folder.translations()
            bitext = folder.bitext() if bitext is None else bitext
        return TranslatedTreebank(
            treebank, translated_by, self._languages, bitext or (), self._links
        )


@DatasetReader.register("code_mixed")
class CodeMixedReader(TransferReader):
    """Ratio 0 gives the source trees, and needs no translations."""

    def __init__(
        self,
        ratio: float = Mixing.ratio,
        substitute: bool = True,
        delete: bool = True,
        reorder: bool = True,
        best_word_only: bool = Mixing.best_word_only,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._mixing = Mixing(
            ratio=ratio,
            substitute=substitute,
            delete=delete,
            reorder=reorder,
            best_word_only=best_word_only,
        )

    def _transfer(self, corpus: TranslatedTreebank) -> list[Sentence]:
        if self._mixing.ratio == 0:
            return list(unmixed(corpus.trees, corpus.languages))
        alignments = corpus.alignments(self._aligner)
        mixed = mix_treebank(
            corpus.trees, corpus.translations, alignments, corpus.languages, self._mixing
        )
        logger.info("Mixed %s", mixed.summary())
        return list(mixed.trees)


@DatasetReader.register("partly_projected")
class PartlyProjectedReader(TransferReader):
    def __init__(self, share: float = 0.9, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        check_range("share", share, 0.01, 1)
        self._share = share

    def _transfer(self, corpus: TranslatedTreebank) -> list[Sentence]:
        pairs = zip(
            corpus.trees, corpus.translations, corpus.alignments(self._aligner), strict=True
        )
        projected = [sentence for pair in pairs if (sentence := project(*pair, self._share))]
        logger.info(
            "Projected arcs onto %d of %d translations; the rest have no arc with two links.",
            len(projected),
            len(corpus.trees),
        )
        return projected
