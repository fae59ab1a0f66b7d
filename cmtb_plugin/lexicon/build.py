"""A lexicon for a language pair, from parallel text or from the user's own files."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from threadpoolctl import threadpool_limits

from cmtb_plugin.alignment.registry import aligner_key
from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.alignment.words.hmm import Hmm
from cmtb_plugin.alignment.words.lexical import link_counts
from cmtb_plugin.corpus.lines import Words, lookup_form
from cmtb_plugin.corpus.parallel import Languages, SentencePair, pairs_fingerprint
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.word_tables import read_clusters, read_vectors
from cmtb_plugin.errors import CmtbError, check_choice, check_range
from cmtb_plugin.lexicon.induce import Vectors, reduced, source_vectors, target_vectors
from cmtb_plugin.lexicon.spelling import fit_spelling, spelling_features
from cmtb_plugin.lexicon.tables import FORMAT_VERSION, Lexicon, WordTable, nearest
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.bundle import Bundle
from cmtb_plugin.storage.cache import cached, file_fingerprint, fingerprint

_METHOD_VERSION = 2
_WORDS_THAT_SHAPE_CLUSTERS = 30_000


@dataclass(frozen=True, kw_only=True)
class LexiconSettings:
    dimensions: int = 50
    clusters: int = 256
    vector_files: Mapping[str, str] = field(default_factory=dict)
    cluster_files: Mapping[str, str] = field(default_factory=dict)
    """One file for each language, in place of what would be built."""

    def __post_init__(self) -> None:
        check_range("dimensions", self.dimensions, 1)
        check_range("clusters", self.clusters, 1)


def treebank_lexicon(corpus: TranslatedTreebank, settings: LexiconSettings) -> Lexicon:
    return cached_lexicon(corpus.trees, corpus.languages, settings, corpus.pairs, corpus.bitext)


def cached_lexicon(
    trees: Sequence[Sentence],
    languages: Languages,
    settings: LexiconSettings,
    translated: Sequence[SentencePair] = (),
    bitext: Sequence[SentencePair] = (),
) -> Lexicon:
    """`translated` pairs the source `trees` with their translations."""
    codes = list(dict.fromkeys([languages.source, languages.target]))
    key: list[object] = [_METHOD_VERSION, codes, settings.dimensions, settings.clusters]
    for kind, files in (("vector", settings.vector_files), ("cluster", settings.cluster_files)):
        for language in files:
            check_choice(f"language for a {kind} file", language, codes)
        if files and (lacking := set(codes) - set(files)):
            raise CmtbError(
                f"no {kind} file is given for {lacking.pop()}; each language needs one."
            )
        key.append({language: file_fingerprint(path) for language, path in files.items()})
    if not settings.vector_files:
        key += [
            fingerprint((tree.words, tree.tags, tree.labels) for tree in trees),
            aligner_key(Hmm()),
        ]
        key += map(pairs_fingerprint, (translated, bitext))

    def build() -> Bundle:
        if settings.vector_files:
            vectors = _read_vectors(settings.vector_files, settings.dimensions)
        else:
            vectors = _induce_vectors(trees, translated, bitext, languages, settings.dimensions)
        if settings.cluster_files:
            return _with_given_clusters(vectors, settings).to_bundle()
        return _with_own_clusters(vectors, settings.clusters).to_bundle()

    return Lexicon.from_bundle(cached("lexicon", FORMAT_VERSION, key, build))


def _induce_vectors(
    trees: Sequence[Sentence],
    translated: Sequence[SentencePair],
    bitext: Sequence[SentencePair],
    languages: Languages,
    dimensions: int,
) -> dict[str, Vectors]:
    source, target = languages.source, languages.target
    form = functools.cache(lookup_form)

    def forms(words: Words, language: str) -> Words:
        return tuple(form(word, language) for word in words)

    trees = [replace(tree, words=forms(tree.words, source)) for tree in trees]
    pairs = [
        SentencePair(forms(pair.source, source), forms(pair.target, target))
        for pair in (*translated, *bitext)
    ]
    if source != target and not any(pair.target for pair in pairs):
        raise CmtbError(
            f"there is no {target} text to build vectors from.\n"
            "Give translations, a translator, parallel text, or vector files."
        )
    with progress(None, "building vectors", "languages", total=len({source, target})) as bar:
        text = [pair.source for pair in pairs[len(translated) :]]
        # One thread makes the result the same on every machine's count of cores.
        with threadpool_limits(1):
            vectors = {source: source_vectors(trees, text, dimensions)}
        bar.update()
        if source != target:
            hmm = Hmm()
            hmm.train(pairs)
            with threadpool_limits(1):
                vectors[target] = target_vectors(vectors[source], link_counts(hmm.table))
            bar.update()
    return vectors


def _read_vectors(files: Mapping[str, str], dimensions: int) -> dict[str, Vectors]:
    """Of words with the same lookup form the first is kept, being as a rule the most frequent."""
    words, matrices = {}, {}
    for language, path in files.items():
        listed, matrix = read_vectors(path)
        rows = _first_rows(listed, language)
        words[language], matrices[language] = list(rows), matrix[list(rows.values())]
    if len({matrix.shape[1] for matrix in matrices.values()}) > 1:
        sizes = ", ".join(f"{files[name]} has {m.shape[1]}" for name, m in matrices.items())
        raise CmtbError(f"the vectors differ in their dimensions: {sizes}.")
    joint = reduced(np.concatenate(list(matrices.values())), dimensions)
    parts = np.split(joint, np.cumsum([len(forms) for forms in words.values()])[:-1])
    vectors = {}
    for (language, forms), matrix in zip(words.items(), parts, strict=True):
        spelling = fit_spelling(spelling_features(forms), matrix, np.ones(len(forms)))
        vectors[language] = Vectors(forms, matrix, spelling, np.arange(1, len(forms) + 1) ** -0.5)
    return vectors


def _first_rows(words: Sequence[str], language: str) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(lookup_form(word, language), row)
    return rows


def _with_own_clusters(vectors: Mapping[str, Vectors], count: int) -> Lexicon:
    from sklearn.cluster import KMeans

    points = np.concatenate([own.vectors for own in vectors.values()])
    weights = np.concatenate([own.weights for own in vectors.values()])
    chosen = np.argsort(-weights, kind="stable")[:_WORDS_THAT_SHAPE_CLUSTERS]
    count = min(count, len(np.unique(points[chosen], axis=0)))
    with threadpool_limits(1):
        k_means = KMeans(count, n_init=1, max_iter=20, random_state=0)
        centroids = k_means.fit(points[chosen], sample_weight=weights[chosen]).cluster_centers_
    tables = {
        language: WordTable(own.words, own.vectors, nearest(own.vectors, centroids), own.spelling)
        for language, own in vectors.items()
    }
    return Lexicon(tables, centroids)


def _with_given_clusters(vectors: Mapping[str, Vectors], settings: LexiconSettings) -> Lexicon:
    """A word that its file lacks joins the cluster whose mean vector is nearest."""
    given = {language: read_clusters(path) for language, path in settings.cluster_files.items()}
    names = sorted({name for clusters in given.values() for name in clusters.values()})
    if len(names) > settings.clusters:
        raise CmtbError(
            f"{' and '.join(settings.cluster_files.values())} hold {len(names)} clusters, but the "
            f"lexicon has room for {settings.clusters}.\nSet clusters to {len(names)}."
        )
    ids = {name: index for index, name in enumerate(names)}
    tables = {}
    sums, sizes = (
        np.zeros((len(names), settings.dimensions), np.float32),
        np.zeros(len(names), "f4"),
    )
    for language, own in vectors.items():
        listed = list(given[language].values())
        rows = _first_rows(list(given[language]), language)
        cluster_of = {form: ids[listed[row]] for form, row in rows.items()}
        extra = sorted(cluster_of.keys() - set(own.words))
        words = own.words + extra
        matrix = np.concatenate([own.vectors, spelling_features(extra) @ own.spelling])
        clusters = np.array([cluster_of.get(word, -1) for word in words])
        np.add.at(sums, clusters[clusters >= 0], matrix[clusters >= 0])
        np.add.at(sizes, clusters[clusters >= 0], 1)
        tables[language] = WordTable(words, matrix, clusters, own.spelling)
    centroids = sums / np.maximum(sizes, 1)[:, None]
    for table in tables.values():
        unlisted = table.clusters < 0
        table.clusters[unlisted] = nearest(table.vectors[unlisted], centroids)
    return Lexicon(tables, centroids)
