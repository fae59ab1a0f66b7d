"""Accuracy and speed of splitting text, beside ICU, UDPipe 1 and the last release.

python -m benchmarks.segmentation [words] [sentences] [learned] [speed]
"""

import argparse
import gc
import io
import itertools
import json
import os
import subprocess
import sys
import time
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import icu
from udtools import udeval

from benchmarks.common import LANGUAGES, data_file, print_table
from cmtb_plugin.corpus.conll import format_conllu, parse_conllu, read_conllu
from cmtb_plugin.corpus.lines import lines_of, read_lines
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.learning.gold import text_of, tokens_of
from cmtb_plugin.segmentation.raw_text import sentence_of
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter
from cmtb_plugin.segmentation.tokens import Token
from cmtb_plugin.segmentation.unspaced import listed_words
from cmtb_plugin.storage.atomic import atomic_path
from cmtb_plugin.storage.cache import cache_folder, file_fingerprint

FIFTEEN = "fo hsb bho mt wo sme myv yo bm br kk kmr tl am th".split()
WITH_FEW = "mt wo th sme myv hsb kk kmr".split()
FROM_UD = "zh ja he hy".split()
DEV_SENTENCES = 250
BOOK_LENGTH = 500_000

Sentences = list[list[Token]]
Splitter = Callable[[list[str], bool], Sentences]
"""Takes texts, and whether each may hold several sentences."""

_RUN_RELEASE = """
import json, sys
sys.modules["torch"] = None  # spaCy's tokenizer works without it, and starts sooner.
from cmtb_plugin.corpus.tokenizer import tokenizer_for
for line in sys.stdin:
    language, texts, split = json.loads(line)
    found = [s for text in texts for s in tokenizer_for(language).sentences(text, split)]
    print(json.dumps(found), flush=True)
"""


def ours(segmenter: Segmenter) -> Splitter:
    return lambda texts, split: [s for text in texts for s in segmenter.sentences(text, split)]


def icu_alone(texts: list[str], split: bool) -> Sentences:
    def cut(kind: Any, text: str) -> list[str]:
        breaks, units = kind(icu.Locale.getRoot()), icu.UnicodeString(text)
        breaks.setText(units)
        return [str(units[start:end]) for start, end in itertools.pairwise([0, *breaks])]

    if split:
        texts = [s for text in texts for s in cut(icu.BreakIterator.createSentenceInstance, text)]
    found = [cut(icu.BreakIterator.createWordInstance, text) for text in texts]
    return [[Token(word, (word,)) for word in words if word.strip()] for words in found]


def release(checkout: Path | None) -> Callable[[str], Splitter | None]:
    """The tokenizer of version 0.1.0, which has the same package name and so its own process."""
    if checkout is None:
        return lambda _: None
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    process: Any = subprocess.Popen(
        [sys.executable, "-Bc", _RUN_RELEASE], cwd=checkout, env=environment, **pipes
    )

    def ask(*request: object) -> Sentences:
        print(json.dumps(request), file=process.stdin, flush=True)
        found = json.loads(process.stdout.readline())
        return [[Token(text, tuple(words)) for text, words, _ in tokens] for tokens in found]

    return lambda language: lambda texts, split: ask(language, texts, split)


def udpipe(trees: Path, epochs: int) -> Splitter:
    """UDPipe's tokenizer, with its defaults but for the epochs. It is trained once and cached."""
    from ufal import udpipe

    settings = f"epochs={epochs}"
    path = cache_folder() / "udpipe" / f"{file_fingerprint(trees)}{settings}.udpipe"
    if not path.exists():
        reader = udpipe.InputFormat.newConlluInputFormat()
        # It gets the spacing that ours gets: the Thai trees note no space after a sentence.
        spaced = (sentence_of(tokens_of(tree)) for tree in read_conllu(trees))
        reader.setText("".join(map(format_conllu, spaced)))
        sentences = udpipe.Sentences()
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.push_back(sentence)
        trained = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), settings, "none", "none"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as temporary:
            temporary.write_bytes(trained)
    model = udpipe.Model.load(str(path))

    def split_texts(texts: list[str], split: bool) -> Sentences:
        mode = "tokenizer" if split else "tokenizer=presegmented"
        conllu = udpipe.Pipeline(model, mode, "none", "none", "conllu").process("\n".join(texts))
        return list(map(tokens_of, parse_conllu(lines_of(conllu, "UDPipe"), "UDPipe")))

    return split_texts


def f1(gold: Sequence[Sentence], splitter: Splitter | None, unit: str) -> float | None:
    """Words are scored on each sentence's own text, and sentences on all as one paragraph."""
    if splitter is None:
        return None
    right = list(map(tokens_of, gold))
    texts = [text_of(tokens).strip() for tokens in right]
    found = splitter([" ".join(texts)], True) if unit == "Sentences" else splitter(texts, False)
    return float(100 * udeval.evaluate(_for_udeval(right), _for_udeval(found))[unit].f1)


def _for_udeval(sentences: Sentences) -> Any:
    """It wants trees, and the same characters on both sides, so invisible ones are left out."""

    def visible(text: str) -> str:
        return "".join(c for c in text if unicodedata.category(c) not in ("Cf", "Cc", "Zs"))

    rows = []
    for tokens in sentences:
        count = 0
        for token in tokens:
            if not (text := visible(token.text)):
                continue
            if len(token.words) > 1:
                rows.append(f"{count + 1}-{count + len(token.words)}\t{text}" + "\t_" * 8)
            for word in token.words if len(token.words) > 1 else [text]:
                rows.append(f"{count + 1}\t{word}\t_\t_\t_\t_\t{min(count, 1)}\tdep\t_\t_")
                count += 1
        rows += [""] * bool(count)
    return udeval.load_conllu(io.StringIO("\n".join(rows) + "\n"), "text", {})


def words(options: argparse.Namespace) -> None:
    paths = {language: data_file(language, "dev.conllu") for language in (*FIFTEEN, *LANGUAGES)}
    for language in FROM_UD if options.ud else ():
        paths[language] = min(options.ud.glob(f"*/{language}_*.conllu*"))
    rows = []
    for language, path in paths.items():
        gold = list(itertools.islice(read_conllu(path), DEV_SENTENCES))
        splitters = options.old(language), icu_alone, ours(Segmenter(language))
        rows.append([language, *(f1(gold, splitter, "Words") for splitter in splitters)])
    print_table(["Word F1, dev", "Version 0.1.0", "ICU alone", "Default"], rows, 2)


def sentences(options: argparse.Namespace) -> None:
    rows: list[list[Any]] = []
    for language in FIFTEEN:
        gold = list(read_conllu(data_file(language, "test.conllu")))
        splitters = options.old(language), icu_alone, ours(Segmenter(language))
        rows.append([language, *(f1(gold, splitter, "Sentences") for splitter in splitters)])
    columns = zip(*(row[1:] for row in rows if row[0] != "th"), strict=True)
    rows.append(["Mean without th", *(None if None in c else mean(c) for c in columns)])
    print_table(["Sentence F1, test", "Version 0.1.0", "ICU alone", "Default"], rows)


def learned(options: argparse.Namespace) -> None:
    tables: dict[str, list[list[object]]] = {"Words": [], "Sentences": []}
    for language in WITH_FEW:
        path = data_file(language, "few.conllu")
        few, gold = list(read_conllu(path)), list(read_conllu(data_file(language, "test.conllu")))
        splitters = [ours(make_segmenter(language, trees=t)) for t in ([], few[:20], few)]
        peer = udpipe(path, options.udpipe_epochs) if language in options.udpipe else None
        for unit, rows in tables.items():
            rows.append([language, len(few), *(f1(gold, s, unit) for s in (*splitters, peer))])
    for unit, rows in tables.items():
        header = [f"{unit[:-1]} F1, test", "Trees", "Default", "20 trees", "All trees"]
        print_table([*header, f"UDPipe, {options.udpipe_epochs} epochs"], rows, 2)


def speed(_: argparse.Namespace) -> None:
    """Each figure is CPU time, and starts from a segmenter that has seen no word."""

    def seconds(segmenter: Segmenter, texts: list[str]) -> tuple[int, float]:
        listed_words.cache_clear()
        gc.collect()
        fresh, start = Segmenter.from_json(segmenter.to_json()), time.process_time()
        count = sum(len(t.words) for text in texts for s in fresh.sentences(text) for t in s)
        return count, time.process_time() - start

    def lines(language: str) -> list[str]:
        return [line for _, line in read_lines(data_file(language, f"bitext.{language}"))]

    rows = []
    for language in ("sv", "fr", "kk", "mt", "wo", "th"):
        count, taken = seconds(Segmenter(language), lines(language)[:10_000])
        row: list[object] = [language, round(count / taken), None, None]
        if language in WITH_FEW:
            few, start = list(read_conllu(data_file(language, "few.conllu"))), time.process_time()
            segmenter = make_segmenter(language, trees=few)
            row[3] = time.process_time() - start
            count, taken = seconds(segmenter, lines(language)[:2000])
            row[2] = round(count / taken)
        rows.append(row)
    print_table(["", "Default, words/s", "Learned, words/s", "Learning, s"], rows)
    books = {"sv": " ".join(lines("sv")), "th": " ".join(lines("th"))}
    books |= {"=": "=" * BOOK_LENGTH, "emoji": "👍" * BOOK_LENGTH}
    rows = []
    for name, book in books.items():
        segmenter = Segmenter(name if name in ("sv", "th") else "xx")
        # A book is not alike throughout, so no one tenth can stand for the others.
        starts = range(0, BOOK_LENGTH, BOOK_LENGTH // 10)
        tenth = mean(seconds(segmenter, [book[at : at + starts.step]])[1] for at in starts)
        whole = seconds(segmenter, [book[:BOOK_LENGTH]])[1]
        rows.append([name, tenth, whole, whole / tenth])
    print_table(["One line", "A tenth, s", f"{BOOK_LENGTH:,} characters, s", "Ratio"], rows, 3)


def main() -> None:
    parts = {part.__name__: part for part in (words, sentences, learned, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; default: all")
    parser.add_argument(
        "--ud",
        type=Path,
        default=os.environ.get("CMTB_TREEBANKS") or None,
        help=f"a UD release, for {', '.join(FROM_UD)}; default: CMTB_TREEBANKS",
    )
    parser.add_argument("--release", type=Path, help="a checkout of version 0.1.0")
    parser.add_argument(
        "--udpipe",
        nargs="*",
        default=WITH_FEW,
        metavar="XX",
        help="the languages to train UDPipe for; default: all eight",
    )
    parser.add_argument(
        "--udpipe-epochs",
        type=int,
        default=100,
        metavar="N",
        help="each takes about nine seconds; default: 100, as in UDPipe",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}")
    options.old = release(options.release)
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
