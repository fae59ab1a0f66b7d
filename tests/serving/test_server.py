import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import cmtb_plugin
from cmtb_plugin.corpus.conll import parse_conllu
from cmtb_plugin.corpus.lines import lines_of
from cmtb_plugin.serving import connections
from cmtb_plugin.serving.served_models import Models
from tests.serving.support import LIMIT, ChainParser, serving
from tests.support import run, validate

ALL_STEPS = {"tokenizer": "", "tagger": "", "parser": ""}
GIVEN = """\
# newpar
# sent_id = a
# note = kept = whole
1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\t_\tA=b\t3\tcase\t_\tGloss=of
2\tle\t_\t_\t_\t_\t3\tdet\t_\t_
3\tch at\t_\tNOUN\tN\tA=b|C=d\t0\troot\t_\tSpaceAfter=No
4\t<\t_\tPUNCT\t_\t_\t3\tpunct\t_\tSpacesAfter=\\s\\n

"""


@pytest.fixture(scope="module")
def client():
    paths = {"first/model.tar.gz": "sv", "b/first": "sv", "he-new-2.tar.gz": "he"}
    with serving((path, ChainParser(code)) for path, code in paths.items()) as client:
        yield client


def process(client, data, **parameters):
    answer = client.post("/process", data={"data": data, **parameters})
    assert answer.status_code == 200, answer.text
    return answer.json()["result"]


def sentences(text):
    return list(parse_conllu(lines_of(text, "answer"), "answer"))


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_models_are_listed(client, method):
    assert client.request(method, "/models").json() == {
        "models": {name: list(ALL_STEPS) for name in ("sv-first", "sv-first-2", "he-new-2")},
        "default_model": "sv-first",
    }


def test_a_model_is_found_by_the_start_of_its_name_or_by_its_language(client):
    wanted = ["", "sv", "swedish", "first", "sv-first-2", "he", "he-new", "heb"]
    found = [client.get("/process", params={"data": "", "model": m}).json() for m in wanted]
    assert [one["model"] for one in found] == ["sv-first"] * 4 + ["sv-first-2"] + ["he-new-2"] * 3


@pytest.mark.parametrize("wanted", ["de", "deu", "ger", "German"])
def test_a_language_is_found_by_each_of_its_codes(wanted):
    models = Models([("a", ChainParser("sv")), ("b", ChainParser("de"))])
    assert models.find(wanted)[0] == "de-b"


def test_every_way_of_asking_gives_the_same_answer(client):
    text = "Hägern väntar. Vi går."
    as_udpipe_does = b"".join(
        b'--=b=\r\nContent-Type: text/plain; charset="utf-8"\r\nMIME-Version: 1.0\r\n'
        b'Content-Disposition: form-data; name="%b"\r\nContent-Transfer-Encoding: 8bit\r\n\r\n'
        b"%b\r\n" % (name.encode(), value.encode())
        for name, value in {"input": "conllu", "data": text, **ALL_STEPS}.items()
    )
    answers = [
        client.get(f"/process?tokenizer&tagger&parser&data={text}"),
        client.post("/process", data={"data": text, **dict.fromkeys(ALL_STEPS, "yes")}),
        client.post("/process", content=f"tokenizer=&tagger=&parser=&data={text}".encode()),
        client.post("/process", data=ALL_STEPS, files={"data": f"\ufeff{text}\r\n".encode()}),
        client.post(f"{client.base_url}/process", data={"data": text, **ALL_STEPS}),
        client.post("/process?tagger&parser", data={"data": text, "input": "tokenizer"}),
        client.post(
            "/process",
            content=as_udpipe_does + b"--=b=--\r\n",
            headers={"Content-Type": 'multipart/form-data; boundary="=b="'},
        ),
    ]
    first = answers[0].json()
    assert all(answer.json() == first for answer in answers)
    assert list(first) == ["model", "acknowledgements", "result"]
    assert first["result"].startswith(
        "# newdoc\n# newpar\n# sent_id = 1\n# text = Hägern väntar.\n1\tHägern\t_\tX\t_\t_\t0\troot"
    )


@pytest.mark.parametrize("tagger", [None, "", "none"])
@pytest.mark.parametrize("parser", [None, "", "none"])
def test_only_the_steps_asked_for_change_anything(client, tagger, parser):
    steps = {k: v for k, v in {"tagger": tagger, "parser": parser}.items() if v is not None}
    (expected,) = sentences(GIVEN)
    if tagger == "":
        expected = replace(expected, tags=("X",) * 4)
    if parser == "":
        expected = replace(expected, heads=(0, 1, 2, 3), labels=("root", "dep", "dep", "dep"))
    assert sentences(process(client, GIVEN, **steps)) == [expected]


def test_the_options_of_the_tokenizer(client, write):
    text = "  Hej,  du\nder. Nu går vi.\n\nJa."
    exact = process(client, text, **ALL_STEPS)
    validate(write("answer.conllu", exact), "sv")
    assert ["# newpar" in block for block in exact.strip().split("\n\n")] == [True, False, True]
    assert process(client, exact, output="plaintext") == text
    assert "Spaces" not in process(client, text, tokenizer="normalized_spaces")
    lines = sentences(process(client, text, tokenizer="presegmented"))
    assert [one.text for one in lines] == ["Hej, du", "der. Nu går vi.", "Ja."]
    text = text.replace("\n", "\r\n")
    for one in sentences(process(client, text, tokenizer="normalized_spaces;ranges")):
        spans = [one.misc_value(index, "TokenRange").split(":") for index in range(len(one))]
        assert tuple(text[int(start) : int(end)] for start, end in spans) == one.words


@pytest.mark.parametrize(
    ("layout", "text"),
    [("horizontal", "a.  1\xa0000\r\n\r\n#\n"), ("vertical", "a.\tNOUN\n1 000\n\n \n#")],
)
def test_words_that_are_given_stay_as_they_are(client, layout, text):
    found = sentences(process(client, text, input=layout))
    assert [one.words for one in found] == [("a.", "1 000"), ("#",)]


@pytest.mark.parametrize(
    "output",
    "conllu conllu=v1 horizontal horizontal=paragraphs vertical vertical=paragraphs plaintext "
    "plaintext=normalized_spaces matxin epe".split(),
)
def test_each_output_equals_that_of_udpipe(client, output):
    udpipe = pytest.importorskip("ufal.udpipe", reason="needs the bench extra")
    reader = udpipe.InputFormat.newInputFormat("conllu")
    writer, sentence, expected = udpipe.OutputFormat.newOutputFormat(output), udpipe.Sentence(), ""
    text = GIVEN + GIVEN.replace("Gloss=of", "_").replace("No", "No|TokenRange=3:8")
    reader.setText(text)
    while reader.nextSentence(sentence):
        expected += writer.writeSentence(sentence)
    read = (lambda lines: list(map(json.loads, lines.splitlines()))) if output == "epe" else str
    assert read(process(client, text, output=output)) == read(expected + writer.finishDocument())


CUT = {"content": b"--b\r\n", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}


@pytest.mark.parametrize(
    ("address", "body", "status", "message"),
    [
        ("/process", {}, 400, "'data' is missing"),
        ("/process?data=&model=xy", {}, 400, "The choices are: sv-first,"),
        ("/process?data=&input=xml", {}, 400, "unknown input format 'xml'"),
        ("/process?data=&output=xml", {}, 400, "unknown output format 'xml'"),
        ("/process?data=Hej", {}, 400, "add the parameter 'tokenizer'"),
        ("/process?data=%0AHej&input=conllu", {}, 400, "the data, line 2: 1 column"),
        ("/process?tokenizer&data=%E5", {}, 400, "not UTF-8"),
        ("/process?tokenizer&data=a%00", {}, 400, "line 1"),
        ("/process?tokenizer&data=a&output=matxin", {}, 400, "a tree is needed"),
        ("/process?tokenizer&parser", {"data": {"data": "a " * 51}}, 400, "limit of 50 words"),
        ("/process", {"files": {"data": "å".encode("latin-1")}}, 400, "not UTF-8"),
        ("/process", CUT, 400, "cut short"),
        ("/process", {**CUT, "content": b"--b\r\n\0\r\n--b--"}, 400, "cannot be read"),
        ("/process", {"json": {"data": ""}}, 415, "multipart/form-data"),
        ("/process", {"content": b"a" * (LIMIT + 1)}, 413, "--max-request"),
        ("/process", {"content": [b"a" * LIMIT] * 50}, 413, "100,000 bytes"),
        ("/", {"content": b"a" * (LIMIT + 1)}, 413, '<p id="error"'),
        ("/", {"data": {"data": "1\ta\t_\tNOUN"}}, 400, "line 1"),
        ("/docs", {}, 404, "/process"),
    ],
)
def test_a_bad_request_is_told_its_fault(client, address, body, status, message):
    answer = client.post(address, **body)
    assert answer.status_code == status and message in answer.text


def test_only_local_pages_and_named_sites_may_read_answers(client):
    origins = ["http://localhost:8888", "https://editor.example", "http://localhost.example"]
    answers = [client.get("/models", headers={"Origin": origin}) for origin in origins]
    assert [a.headers.get("Access-Control-Allow-Origin") for a in answers] == [*origins[:2], None]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8001", 200),
        ("[::1]:8001", 200),
        ("proxy.example", 200),
        ("other.example:8001", 403),
        ("127.0.0.1.example", 403),
    ],
)
def test_a_request_must_name_this_server(client, host, status):
    answer = client.get("/models", headers={"Host": host})
    assert answer.status_code == status and ("--allow-host" in answer.text) == (status == 403)


HALF_A_REQUEST = b"POST /process HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\ndata="


def connected(client, sent):
    connection = socket.create_connection((client.base_url.host, client.base_url.port), 60)
    connection.sendall(sent)
    return connection


def test_silent_clients_are_dropped_and_slow_work_is_not(monkeypatch):
    monkeypatch.setattr(connections, "PATIENCE", 0.3)
    parser = ChainParser("sv")
    parser.seconds = 0.7
    with serving([("m", parser)]) as client:
        silent = [connected(client, sent) for sent in (b"", b"GET /mod", HALF_A_REQUEST)]
        assert "\troot\t" in process(client, "Hej", **ALL_STEPS)
        for connection in silent:
            with connection:
                assert connection.recv(99) == b""


def test_a_stalled_upload_does_not_keep_the_server_alive(monkeypatch):
    monkeypatch.setattr(connections, "PATIENCE", 3_600)
    with serving([("m", ChainParser("sv"))]) as client:
        connection = connected(client, HALF_A_REQUEST)
        client.get("/models")
    with connection:
        assert connection.recv(99) == b""


def test_clients_at_once_get_their_own_answers(client):
    texts = [f"ord{number} " * (number % 7 + 1) for number in range(48)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda text: process(client, text, **ALL_STEPS), texts))
    assert [sentences(answer)[0].words for answer in answers] == [tuple(t.split()) for t in texts]


def test_a_long_text_is_parsed_in_turns_and_only_its_start_is_drawn():
    parser, form = ChainParser("sv"), {"data": "a b c d\n" * 1_100, "layout": "tokenized"}
    with serving([("m", parser)]) as client:
        assert len(sentences(client.post("/", data={**form, "download": ""}).text)) == 1_100
        page = client.post("/", data=form).text
    assert parser.sizes == [2_000, 2_000, 400, 400]
    assert page.count("<section") == 100 and "100 of 1,100" in page


def test_the_command_listens_on_loopback_and_names_a_port_in_use(cmtb, monkeypatch):
    # `setattr` would look the real one up first, which imports its engine.
    monkeypatch.setitem(vars(cmtb_plugin), "load_parser", lambda *_: ChainParser("wo"))
    monkeypatch.setattr(connections.uvicorn.Server, "run", lambda *_: None)
    assert "Serving wo-tuned at http://127.0.0.1:" in cmtb("serve", "tuned", "--port=0").err
    with connections.listen("127.0.0.1", 0) as taken:
        outcome = cmtb("serve", "tuned", "--port", taken.getsockname()[1])
    assert outcome.status == 1 and "Give another --port" in outcome.err


def test_the_server_needs_no_heavy_package():
    code = "import sys, cmtb_plugin.serving.server; print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", code).stdout.split())
    assert "fastapi" in loaded and not loaded & {"torch", "spacy", "numba", "scipy", "sklearn"}
