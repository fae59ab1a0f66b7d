"""UDPipe's REST protocol, and a front page that draws trees."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from cmtb_plugin.annotation.drawing import Style, render, tree_figures
from cmtb_plugin.corpus.conll import format_conllu, parse_conllu
from cmtb_plugin.corpus.formats import format_of_lines
from cmtb_plugin.corpus.lines import lines_of
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.raw_text import LAYOUTS, read_raw_text
from cmtb_plugin.serving import udpipe_formats
from cmtb_plugin.serving.request_parameters import TooLarge, parameters_of
from cmtb_plugin.serving.served_models import Models, annotate, turns
from cmtb_plugin.serving.udpipe_formats import DATA

if TYPE_CHECKING:
    from cmtb_plugin import Parser

SENTENCES_DRAWN = 100

_STEPS = ("tokenizer", "tagger", "parser")
_LOCAL_PAGES = r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?"
_LARGEST_PASTE_KEPT = 2**24
_NUMERIC_HOST = re.compile(r"[\d.]+|\[[\da-f:.]+\]")
_NOTHING_FROM_ELSEWHERE = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'"

_routes = APIRouter(include_in_schema=False)


def create_app(
    models: Models, max_request: int, origins: Sequence[str] = (), hosts: Sequence[str] | None = ()
) -> FastAPI:
    """`max_request` is in bytes. Scripts from `origins`, or from this computer, may use the app.

    Requests must name this computer or one of `hosts`, unless that is None.
    """
    # FastAPI's own pages of documentation would load their scripts from the network.
    app = FastAPI(openapi_url=None)
    app.state.models, app.state.max_request = models, max_request
    app.include_router(_routes)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=[origin.rstrip("/") for origin in origins],
        allow_origin_regex=_LOCAL_PAGES,
        allow_methods=["GET", "POST"],
    )
    app.add_middleware(_CheckedAddress, hosts=hosts)
    for kind in (CmtbError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    return app


class _CheckedAddress:
    """A web site can point its own name at this computer, and would then pass for a local page."""

    def __init__(self, app: ASGIApp, hosts: Sequence[str] | None) -> None:
        self._app = app
        self._hosts = None if hosts is None else {"localhost", *map(_host_name, hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] == "http":
            # UDPipe's client adds /process to an address that may end in a slash.
            scope = {**scope, "path": re.sub("/+", "/", scope["path"])}
            host = _host_name(Headers(scope=scope).get("host", "localhost"))
            if not (self._hosts is None or host in self._hosts or _NUMERIC_HOST.fullmatch(host)):
                cure = "Start the server with --allow-host and that name."
                problem = CmtbError(f"this server does not go by the name {host!r}.\n{cure}")
                answer = PlainTextResponse(problem.report() + "\n", 403)
        await answer(scope, receive, send)


def _host_name(address: str) -> str:
    return re.sub(r"^\w+://|\.?(:\d+)?/?$", "", address.lower())


@_routes.api_route("/models", methods=["GET", "POST"])
async def _models(request: Request) -> Response:
    names = request.app.state.models.names
    return JSONResponse({"models": dict.fromkeys(names, _STEPS), "default_model": names[0]})


@_routes.api_route("/process", methods=["GET", "POST"])
async def _process(request: Request) -> Response:
    given = await parameters_of(request, request.app.state.max_request)
    if "data" not in given:
        raise CmtbError("the parameter 'data' is missing.\nIt holds the text to be processed.")
    models: Models = request.app.state.models
    name, parser = models.find(given.get("model", ""))
    write = udpipe_formats.writer(given.get("output") or "conllu")
    layout = f"tokenizer={given['tokenizer']}" if "tokenizer" in given else given.get("input")
    sentences = udpipe_formats.read(given["data"], layout or "conllu", parser.segmenter)
    if not layout:
        sentences = _with_hint(sentences)
    tag, parse = (given.get(step, "none") != "none" for step in ("tagger", "parser"))
    parts = await _read_in_turns(request, sentences)
    done = await _annotate_in_turns(request, parser, parts, tag, parse)
    result = await models.in_turn(write, done)
    return JSONResponse({"model": name, "acknowledgements": [], "result": result})


@_routes.api_route("/", methods=["GET", "POST"])
async def _front_page(request: Request) -> Response:
    """A plain form, which needs no script. Its second button asks for CoNLL-U instead."""
    models: Models = request.app.state.models
    given: dict[str, str] = {}

    def page(status: int = 200, error: str = "", trees: Sequence[Sentence] = ()) -> Response:
        text = render(
            "serving/front_page.html.jinja",
            title="cmtb",
            models=models.names,
            layouts=LAYOUTS,
            given=given,
            error=error,
            figures=tree_figures(trees, Style()),
            doubt=Style.doubt,
            total=total,
            is_conllu=is_conllu,
        )
        return HTMLResponse(text, status, {"Content-Security-Policy": _NOTHING_FROM_ELSEWHERE})

    total, is_conllu = 0, False
    try:
        given = await parameters_of(request, request.app.state.max_request, _LARGEST_PASTE_KEPT)
        given["model"], parser = models.find(given.get("model", ""))
        text, layout = given.get("data", ""), given.get("layout", "paragraphs")
        lines = lines_of(text, DATA)
        if is_conllu := format_of_lines(lines_of(text, DATA)) == "conllu":
            sentences = parse_conllu(lines, DATA)
        else:
            sentences = read_raw_text(lines, DATA, parser.segmenter, layout)
        everything = [one for part in await _read_in_turns(request, sentences) for one in part]
        total = len(everything)
        if not everything:
            return page(error="There is no text to parse." if "data" in given else "")
        parts = turns(everything if "download" in given else everything[:SENTENCES_DRAWN])
        trees = await _annotate_in_turns(request, parser, parts, tag=True, parse=True)
        if "download" not in given:
            return await models.in_turn(lambda: page(trees=trees))
    except (CmtbError, HTTPException) as error:
        given = error.given if isinstance(error, TooLarge) else given
        return page(*_explained(error))
    attachment = {"Content-Disposition": 'attachment; filename="parsed.conllu"'}
    return Response("".join(map(format_conllu, trees)), 200, attachment, "text/x-conllu")


async def _read_in_turns(request: Request, sentences: Iterable[Sentence]) -> list[list[Sentence]]:
    """All of a request is read before any is parsed, so that a faulty one is refused soon."""
    waiting, parts = turns(sentences), []
    while part := await _in_turn(request, next, waiting, None):
        parts.append(part)
    return parts


async def _annotate_in_turns(
    request: Request, parser: "Parser", parts: Iterable[list[Sentence]], tag: bool, parse: bool
) -> list[Sentence]:
    done: list[Sentence] = []
    for part in parts:
        done += await _in_turn(request, annotate, parser, part, tag, parse)
    return done


async def _in_turn(request: Request, *work: Any) -> Any:
    if await request.is_disconnected():
        raise ClientDisconnect
    return await request.app.state.models.in_turn(*work)


def _with_hint(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    try:
        yield from sentences
    except CmtbError as error:
        raise CmtbError(f"{error}\nFor plain text, add the parameter 'tokenizer'.") from error


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        hint = ".\nThe addresses are /, /models and /process." if error.status_code == 404 else ""
        return error.status_code, CmtbError(error.detail + hint).report()
    return 400, CmtbError(str(error)).report()


async def _refuse(request: Request, error: Exception) -> Response:
    """In plain text, as UDPipe's clients expect."""
    status, message = _explained(error)
    return PlainTextResponse(message + "\n", status, getattr(error, "headers", None))
