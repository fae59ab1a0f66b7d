import io
import os
import shutil
import socket
import subprocess
import threading
import time

import httpx
import pytest

from cmtb_plugin.asking import server as protocol
from cmtb_plugin.asking.server import Server, address, key_for
from cmtb_plugin.errors import CmtbError
from tests.asking.stand_in import answer, completion, error, reply_to, sentences_in

KEY = "sk-not-a-real-key"


def test_a_second_run_pays_for_nothing_and_a_larger_one_only_adds(
    ask_server, server, labelled, folder
):
    status, _, err = ask_server("--words=20", "--set", "temperature=0")
    first, count = labelled(), len(server.requests)
    assert status == 0 and f"{100 * count} sent, {10 * count} received" in err
    assert [tree.comment("labelled_by") for tree in first] == ["tutor"] * count
    assert (server.requests[0]["model"], server.requests[0]["temperature"]) == ("tutor", 0)
    (folder / "model-labelled.conllu").unlink()
    assert "Nothing is left" in ask_server("--words=20").err and labelled() == first
    ask_server("--words=50", "--part=100")
    assert len(server.requests) == count + 1 and labelled()[:count] == first
    ask_server("--words=10", "--model=other")
    assert len({one["text"] for one in server.asked}) == len(server.asked) == len(labelled())


def test_requests_run_at_once_and_each_answer_is_stored_as_it_comes(ask_server, server, labelled):
    barrier, stored = threading.Barrier(3, timeout=20), []

    def together(message):
        barrier.wait()
        return completion(reply_to(message))

    def looking(message):
        stored.append(len(labelled()))
        return completion(reply_to(message))

    server.script = [together] * 3 + [looking]
    assert ask_server("--words=60", "--jobs=3").status == 0
    assert stored[0] >= 1 and not barrier.broken


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_tried_again(ask_server, server, labelled, status):
    server.script = [error(status)] * 3
    assert ask_server("--words=1").status == 0 and (len(server.requests), len(labelled())) == (4, 1)


def slow(message):
    time.sleep(1.5)
    return completion("")


@pytest.mark.parametrize(
    ("failure", "tries", "message", "goes_on"),
    [
        (error(429, "no credit"), 2, "429: no credit", False),
        (error(401), 1, "--key-variable", False),
        (error(404, "no such model"), 1, "--model", False),
        (error(500), 2, "answered 500", True),
        (error(400, "exceeds the context"), 1, "exceeds the context", True),
        (slow, 2, "no reply in 1 seconds", True),
        (lambda _: (200, "<html>"), 1, "as a chat server", True),
        (lambda _: (200, {"choices": []}), 1, "as a chat server", True),
    ],
)
def test_after_a_failure_the_same_command_fills_the_gap(
    ask_server, server, labelled, monkeypatch, failure, tries, message, goes_on
):
    monkeypatch.setattr(protocol, "_RETRIES", 1)
    server.script = [lambda text: completion(reply_to(text)), *[failure] * tries]
    status, _, err = ask_server("--words=30", *["--timeout=1"] * (failure is slow))
    assert status == 1 and message in err and (len(labelled()) > 1) == goes_on
    assert ask_server("--words=30").status == 0 and sum(map(len, labelled())) >= 30
    assert len(server.requests) == len(labelled()) + tries


@pytest.mark.parametrize(
    ("respond", "kind", "kept"),
    [
        (lambda _: completion(""), "no answer", 0),
        (lambda _: completion(None), "no answer", 0),
        (lambda _: completion("I cannot help with that."), "no answer", 0),
        (lambda _: completion(None, refusal="No."), "refused", 0),
        (lambda _: completion("", "content_filter"), "refused", 0),
        (lambda _: completion("<think>\n1 a X 0 root", "length"), "cut off", 0),
        (lambda text: completion(reply_to(text).partition("\t2\t")[0], "length"), "cut off", 1),
    ],
)
def test_a_useless_reply_is_followed_by_one_more_ask(
    ask_server, server, labelled, respond, kind, kept
):
    server.script = [respond] * 2
    status, _, err = ask_server("--words=1")
    assert status == 0 and f"0 sound, {kept} kept in part, {1 - kept} dropped" in err
    assert f"{kind} 1" in err and ["faults" in one for one in server.asked] == [False, True]
    assert [tree.heads[:3] for tree in labelled()] == [(0, 1, None)] * kept
    assert "Nothing is left" in ask_server("--words=1").err
    assert "1 sound" in ask_server("--words=1", "--again").err and None not in labelled()[0].heads


def test_a_model_that_gives_nothing_is_soon_given_up(ask_server, server):
    server.script = [lambda _: completion("Hello!")] * 100
    status, _, err = ask_server()
    assert (status, len(server.requests)) == (1, 10) and "nothing of use" in err


def test_a_reply_can_only_answer_what_it_was_asked(ask_server, server, labelled):
    def obeying(message):
        earlier = answer(server.asked[0]).replace("NOUN", "X")
        return completion(earlier + answer(sentences_in(message)[0]))

    server.script = [lambda text: completion(reply_to(text)), obeying]
    assert "0 kept in part" in ask_server("--words=15").err
    assert {tag for tree in labelled() for tag in tree.tags} == {"NOUN"}
    assert len(server.requests) == len(labelled())


def test_a_limit_that_the_server_does_not_take_is_left_out(ask_server, server):
    server.script = [error(400, "Unsupported parameter: 'max_tokens'")]
    assert ask_server("--words=15").status == 0
    assert ["max_tokens" in request for request in server.requests[:3]] == [True, False, False]


def test_only_a_named_key_is_sent_and_it_is_written_nowhere(
    ask_server, server, monkeypatch, folder
):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "MY_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Key: {KEY}\nAuthorization: {KEY}")
    assert ask_server("--words=1").status == 0 and KEY not in str(server.headers[0])
    server.script = [lambda _: completion(f"Hello, {KEY}"), error(401, f"Wrong key: {KEY}")]
    _, out, err = ask_server("--words=30", "--key-variable=MY_KEY")
    assert server.headers[1]["Authorization"] == f"Bearer {KEY}" and "Wrong key" in err
    assert KEY not in out + err + "".join(path.read_text("utf-8") for path in folder.iterdir())


def test_text_follows_no_redirection_and_takes_no_proxy_to_this_machine(
    ask_server, server, start_server, monkeypatch
):
    other = start_server()
    for name in ("http_proxy", "HTTP_PROXY", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, other.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    server.location, server.script = f"{other.url}/v1/chat/completions", [error(307)]
    assert ask_server().status == 1 and (len(server.requests), other.requests) == (1, [])


@pytest.mark.parametrize(
    ("typed", "flags", "is_sent"),
    [
        (None, [], False),
        ("\n", [], False),
        ("no\n", [], False),
        ("Y\n", [], True),
        (None, ["--yes"], True),
    ],
)
def test_text_leaves_the_machine_only_with_consent(
    ask_server, server, monkeypatch, typed, flags, is_sent
):
    keyboard = io.StringIO(typed or "y\n")
    keyboard.isatty = lambda: typed is not None
    monkeypatch.setattr("sys.stdin", keyboard)
    status, _, err = ask_server("--words=1", "--model=large-cloud", *flags)
    assert (status == 0, bool(server.requests)) == (is_sent, is_sent)
    assert f"words in 1 sentence, with translations, go to large-cloud at {server.url}" in err


def test_which_addresses_are_remote_and_which_key_they_get(monkeypatch):
    """These are only strings, and nothing connects to them."""
    own = ["http://localhost:1", "http://127.0.0.2", "http://[::1]:1/v1/", "HTTP://LocalHost"]
    others = [
        "http://localhost.invalid",
        "https://127.0.0.1.invalid",
        "https://api.openai.com.invalid",
    ]
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    for url in map(address, own + others):
        assert Server(url, "model").is_remote == ("invalid" in url) and key_for(url, None) is None
        assert url.endswith("/v1")
    assert key_for(address("https://api.openai.com"), None) == KEY
    with pytest.raises(CmtbError, match="unencrypted"):
        key_for(address(others[0]), "OPENAI_API_KEY")
    for url in ("localhost:1", f"http://me:{KEY}@localhost", f"http://localhost/?key={KEY}"):
        with pytest.raises(CmtbError, match="such as") as caught:
            address(url)
        assert KEY not in str(caught.value)


def test_a_server_that_is_not_running(ask, monkeypatch):
    monkeypatch.setattr(protocol, "_RETRIES", 0)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert f"cannot reach {url}" in ask("--server", url, "--model=tutor").err


@pytest.mark.skipif(
    not (shutil.which("llama-server") and os.environ.get("CMTB_TEST_GGUF")),
    reason="needs llama-server, and SmolLM2-135M-Instruct as a GGUF file in CMTB_TEST_GGUF",
)
def test_a_real_server_with_a_model_that_is_too_small(ask, labelled, monkeypatch):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = ["llama-server", "-m", os.environ["CMTB_TEST_GGUF"], "--port", str(port)]
    command += ["--ctx-size", "1024", "--parallel", "1", "--threads", "1", "--api-key", KEY]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8)) as client:
                while client.get(f"{url}/health").status_code == 503:
                    time.sleep(0.2)
            flags = "--server", url, "--model=small", "--set=max_tokens=30", "--set=temperature=0"
            assert "answered 401" in ask(*flags).err
            monkeypatch.setenv("KEY", KEY)
            flags += ("--key-variable=KEY",)
            assert "context size" in ask(*flags, "--words=200", "--part=300").err
            status, _, err = ask(*flags, "--words=1")
        finally:
            process.kill()
    assert status == 0 and "60 received" in err and "0 sound" in err and "cut off 1" in err
    assert all(None in tree.heads for tree in labelled())
