"""Accuracy and speed of splitting text, beside ICU and UDPipe 1.

python -m benchmarks.segmentation [default] [learned] [speed]
"""

import argparse
import gc
import io
import itertools
import os
import time
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import icu
from udtools import udeval

from benchmarks.common import LANGUAGES, data_file, folder, print_table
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
TAUGHT = "wo mt am th br sme myv kk bej say ha gya ruc pay arh ctn".split()
FROM_UD = "zh ja he hy".split()
DEV_SENTENCES = 250
BOOK_LENGTH = 500_000

Sentences = list[list[Token]]
Splitter = Callable[[list[str], bool], Sentences]
"""Takes texts, and whether each may hold several sentences."""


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


def load(language: str, name: str) -> list[Sentence]:
    path = folder(language).own(f"{name}.conllu")
    return list(read_conllu(path)) if path else []


def default(options: argparse.Namespace) -> None:
    paths = {language: data_file(language, "dev.conllu") for language in (*FIFTEEN, *LANGUAGES)}
    for language in FROM_UD if options.ud else ():
        paths[language] = min(options.ud.glob(f"*/{language}_*.conllu*"))
    rows = []
    for language, path in paths.items():
        gold = list(itertools.islice(read_conllu(path), DEV_SENTENCES))
        splitters = icu_alone, ours(Segmenter(language))
        scores = (f1(gold, s, unit) for unit in ("Words", "Sentences") for s in splitters)
        rows.append([language, *scores])
    print_table(["F1, dev", "Words: ICU", "Default", "Sentences: ICU", "Default"], rows)


def learned(options: argparse.Namespace) -> None:
    rows = []
    for language in TAUGHT:
        gold, few = load(language, "dev")[:DEV_SENTENCES], load(language, "few")
        labelled, glossed = load(language, "model-labelled"), load(language, "glossed")
        taught = make_segmenter(language, glossed=glossed, model_labelled=labelled)
        splitters: list[Splitter | None] = [ours(Segmenter(language)), ours(taught)]
        splitters += [
            ours(make_segmenter(language, trees=few, start=start)) if few else None
            for start in (None, taught)
        ]
        if epochs := options.udpipe_epochs:
            splitters.append(udpipe(data_file(language, "few.conllu"), epochs) if few else None)
        rows.append([language, len(few), *(f1(gold, s, "Words") for s in splitters)])
    header = ["Word F1, dev", "Trees", "Default", "Labelled or glossed", "few", "Both"]
    print_table(header + ["UDPipe"] * bool(options.udpipe_epochs), rows)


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
        if few := load(language, "few"):
            start = time.process_time()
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
    parts = {part.__name__: part for part in (default, learned, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; default: all")
    parser.add_argument(
        "--ud",
        type=Path,
        default=os.environ.get("CMTB_TREEBANKS") or None,
        help=f"a UD release, for {', '.join(FROM_UD)}; default: CMTB_TREEBANKS",
    )
    parser.add_argument(
        "--udpipe-epochs",
        type=int,
        metavar="N",
        help="also train UDPipe's tokenizer on `few`; its own default is 100, of nine seconds each",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}")
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
