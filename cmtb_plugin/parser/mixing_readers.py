"""Readers that turn a source treebank into training trees for the target language."""

import logging
import random
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader, Instance

from cmtb_plugin.alignment.parsed_text import ParsedText
from cmtb_plugin.alignment.registry import DEFAULT_FOR_TREES, make_aligner
from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.folder import DataFolder
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.lexicon.build import LexiconSettings, treebank_lexicon
from cmtb_plugin.mixing.code_mix import Mixing, mix_treebank, unmixed
from cmtb_plugin.mixing.projection import density, project
from cmtb_plugin.mixing.word_order import in_target_order
from cmtb_plugin.parser.fields import to_instances
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.parser.readers import lexicon_files
from cmtb_plugin.parser.stage import inputs_of
from cmtb_plugin.parser.teacher import Teacher
from cmtb_plugin.runtime.batch import check_length
from cmtb_plugin.settings import configure
from cmtb_plugin.transfer.training_set import TrainingSet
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
        teacher: Any = None,
        sentences: int | None = None,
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
        self._sentences = sentences

    @abstractmethod
    def _transfer(self, corpus: TranslatedTreebank) -> list[Sentence]: ...

    def inputs(self, data_path: Path) -> list[Path]:
        corpus = self._corpus(data_path)
        files = [corpus.treebank, corpus.translated_by, corpus.links_file]
        files += [file for sides in corpus.bitext_files for file in sides]
        named = [Path(file) for file in files if isinstance(file, str | Path)]
        return [*named, *lexicon_files(self._lexicon)]

    def _read(self, file_path: str) -> Iterator[Instance]:
        with plain_errors():
            corpus = self._corpus(Path(file_path))
            if DataFolder(Path(file_path), self._languages.target).is_sample:
                logger.warning(
                    "Training on the embedded sample, which only shows the way. "
                    "Set CMTB_DATA to a data folder for a real parser."
                )
            if self._teacher is None or self._add_source:
                for tree in corpus.trees:
                    check_length(tree)
            if self._teacher is None:
                sentences = self._transfer(corpus)
            else:
                sentences = self._transfer(ParsedText(corpus, self._teacher.parse, self._sentences))
            if self._add_source:
                sentences += unmixed(corpus.trees, corpus.languages)
            lexicon = treebank_lexicon(corpus, self._lexicon) if self._lexicon else None
            return to_instances(TrainingSet.of(sentences, lexicon=lexicon))

    def _corpus(self, path: Path) -> TranslatedTreebank:
        translated_by: Any = self._translated_by
        treebank, bitext = path, self._bitext
        if path.is_dir():
            folder = DataFolder(path, self._languages.target, self._languages.source)
            if folder.is_sample:
                folder.check_sample_language()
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
    def __init__(self, share: float = 0.9, min_density: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        check_range("share", share, 0.01, 1)
        check_range("min_density", min_density, 0, 1)
        self._share, self._min_density = share, min_density

    def _transfer(self, corpus: TranslatedTreebank) -> list[Sentence]:
        pairs = zip(
            corpus.trees, corpus.translations, corpus.alignments(self._aligner), strict=True
        )
        found = (project(*pair, self._share) for pair in pairs)
        projected = [own for own in found if own and density(own) >= self._min_density]
        if not projected:
            raise CmtbError("no translation gets enough arcs.\nLower min_density, or raise share.")
        logger.info(
            "Projected arcs onto %d of %d translations; the rest have too few arcs with links.",
            len(projected),
            len(corpus.trees),
        )
        return projected


@DatasetReader.register("reordered")
class ReorderedReader(TransferReader):
    """The source treebank's own words and trees, in the word order that projected arcs show."""

    def __init__(self, share: float = 0.5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        check_range("share", share, 0.01, 1)
        self._share = share

    def _corpus(self, path: Path) -> TranslatedTreebank:
        # The trees need no translations, so they are the source language's own whole treebank.
        source = self._languages.source
        self._treebank = DataFolder(path, source, source).treebank() if path.is_dir() else path
        return super()._corpus(path)

    def inputs(self, data_path: Path) -> list[Path]:
        return [*super().inputs(data_path), self._treebank]

    def _transfer(self, corpus: TranslatedTreebank) -> list[Sentence]:
        pairs = zip(
            corpus.trees, corpus.translations, corpus.alignments(self._aligner), strict=True
        )
        projected = filter(None, (project(*pair, self._share) for pair in pairs))
        trees = in_target_order(read_trees(self._treebank), projected)
        # Treebanks come sorted by genre, and `max_instances` takes the first trees.
        random.Random(corpus.languages.target).shuffle(trees)
        return list(unmixed(trees, corpus.languages))


@DatasetReader.register("taught")
class TaughtReader(TransferReader):
    """The teacher's own trees of the target side."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if self._teacher is None:
            raise CmtbError("the reader taught needs a teacher.")
        self._parse = self._teacher.parse

    def _transfer(self, corpus: TranslatedTreebank) -> list[Sentence]:
        language = corpus.languages.target
        return [
            tree.with_misc("Lang", [language] * len(tree))
            for tree in self._parse(corpus.translations, language)
        ]


@DatasetReader.register("joined")
class JoinedReader(CheckedKeys, DatasetReader):
    """The trees of several readers, such as one for each language, from the same data."""

    def __init__(self, readers: list[DatasetReader], **kwargs: Any) -> None:
        super().__init__(**{"manual_distributed_sharding": True, **kwargs})
        self._readers = readers

    def inputs(self, data_path: Path) -> list[Path]:
        return [path for reader in self._readers for path in inputs_of(reader, data_path)]

    def _read(self, file_path: str) -> Iterator[Instance]:
        lexicons = set()
        for reader in self._readers:
            for instance in reader.read(file_path):
                if lexicon := instance["sentences"].extras.lexicon:
                    lexicons.add(lexicon)
                if len(lexicons) > 1:
                    with plain_errors():
                        raise CmtbError(
                            "two of the joined readers build a lexicon, but a model has one.\n"
                            "For several languages, use size='encoder'."
                        )
                yield instance
