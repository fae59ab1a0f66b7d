"""Many clients at once on loopback: wrong or lost answers, and the server's memory.

python -m benchmarks.serving MODEL TEXT, where each line of TEXT holds a sentence.
"""

import argparse
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from benchmarks.common import print_table
from cmtb_plugin.corpus.lines import read_lines

STEPS = {"tokenizer": "presegmented", "tagger": "", "parser": ""}
MOST_SENTENCES, MEMORY_SAMPLES = 8, 6


def ask(client: httpx.Client, text: str, way: int) -> str | None:
    """By GET, by form or by multipart form. None if the answer is lost."""
    try:
        if way == 0:
            answer = client.get("/process", params={"data": text, **STEPS})
        elif way == 1:
            answer = client.post("/process", data={"data": text, **STEPS})
        else:
            answer = client.post("/process", data=STEPS, files={"data": text.encode()})
        return answer.raise_for_status().json()["result"]
    except (httpx.HTTPError, ValueError):
        return None


def connect(address: str) -> httpx.Client:
    return httpx.Client(base_url=address, trust_env=False, timeout=60)


def keep_asking(
    address: str, lines: list[str], end: float, seed: int
) -> list[tuple[str, str | None]]:
    """Texts with their answers. Each text is drawn anew, so that a growing cache would show."""
    generator, asked = random.Random(seed), []
    with connect(address) as client:
        while time.monotonic() < end:
            text = "\n".join(generator.choices(lines, k=generator.randint(1, MOST_SENTENCES)))
            asked.append((text, ask(client, text, generator.randrange(3))))
    return asked


def is_right(client: httpx.Client, text: str, answer: str) -> bool:
    """It has a tree for each line, and it is what a lone client gets."""
    return answer.count("\t0\troot\t") == text.count("\n") + 1 and answer == ask(client, text, 1)


def measure(address: str, server: psutil.Process, options: argparse.Namespace) -> bool:
    lines = [line for _, line in read_lines(options.text) if line.strip()]
    with connect(address) as client:
        ask(client, lines[0], 1)
    memory, end = [server.memory_info().rss], time.monotonic() + options.seconds
    with ThreadPoolExecutor(options.clients) as pool:
        jobs = [pool.submit(keep_asking, address, lines, end, n) for n in range(options.clients)]
        for _ in range(MEMORY_SAMPLES):
            time.sleep(options.seconds / MEMORY_SAMPLES)
            memory.append(server.memory_info().rss)
    asked = [pair for job in jobs for pair in job.result()]
    with connect(address) as client:
        verdicts = [is_right(client, text, answer) for text, answer in asked if answer is not None]
    counts = [len(asked), verdicts.count(False), len(asked) - len(verdicts)]
    print_table(["Clients", "Requests", "Wrong", "Lost"], [[options.clients, *counts]])
    times = [f"{n * options.seconds / MEMORY_SAMPLES:g} s" for n in range(len(memory))]
    print_table(["After", *times], [["Memory, MB", *(size / 1e6 for size in memory)]])
    return sum(verdicts) == len(asked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("text")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    command = ["cmtb", "serve", options.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr:
                if found := re.match(r"Serving .* at (\S+)", line):
                    break
                print(line, end="", file=sys.stderr)
            else:
                sys.exit("The server did not start.")
            all_right = measure(found[1], psutil.Process(server.pid), options)
        finally:
            server.terminate()
            print(server.communicate()[1], end="", file=sys.stderr)
    sys.exit(not all_right)


if __name__ == "__main__":
    main()
