"""The parameters of an HTTP request, from its address and its body."""

import io
from typing import Any
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from python_multipart import parse_form
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from cmtb_plugin.errors import CmtbError

_FORM, _MULTIPART = b"application/x-www-form-urlencoded", b"multipart/form-data"
_DRAINED = 2**26
"""So much of a refused body is still read, since most clients send all before they listen."""

_Pairs = list[tuple[bytes, bytes]]


class TooLarge(HTTPException):
    def __init__(self, status: int, limit: int, given: dict[str, str] | None = None) -> None:
        super().__init__(
            status,
            f"the request is over the limit of {limit:,} bytes.\n"
            "Send the text in parts, or start the server with a higher --max-request.",
        )
        self.given = given or {}


async def parameters_of(request: Request, limit: int, spare: int = 0) -> dict[str, str]:
    """A body of up to `spare` bytes too many is refused with its parameters, for a form to show.

    Starlette's own reader takes the bare UTF-8 that `curl --data` sends for Latin-1.
    """
    query = request.scope["query_string"]
    if len(query) > limit:
        raise TooLarge(414, limit)
    pairs = _form(query)
    if body := await _body(request, limit, spare):
        content_type = request.headers.get("content-type", _FORM.decode())
        kind, options = parse_options_header(content_type)
        if kind.lower() == _MULTIPART:
            pairs += _multipart(body, content_type, options.get(b"boundary", b""))
        elif kind.lower() == _FORM:
            pairs += _form(body)
        else:
            choices = f"{_FORM.decode()} or {_MULTIPART.decode()}"
            raise HTTPException(415, f"the body is {content_type}.\nSend it as {choices}.")
    try:
        given = {name.decode(): value.decode("utf-8-sig") for name, value in pairs}
    except UnicodeDecodeError as error:
        raise CmtbError("the request is not UTF-8 text.\nSend it as UTF-8.") from error
    if len(body) > limit:
        raise TooLarge(413, limit, given)
    return given


async def _body(request: Request, limit: int, spare: int) -> bytes:
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        if size <= limit + spare:
            chunks.append(chunk)
        elif size > limit + _DRAINED:
            break
    if size > limit + spare:
        raise TooLarge(413, limit)
    return b"".join(chunks)


def _form(encoded: bytes) -> _Pairs:
    """Latin-1 carries each byte through unchanged. `?tokenizer` without a value counts too."""
    pairs = parse_qsl(encoded.decode("latin-1"), keep_blank_values=True, encoding="latin-1")
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in pairs]


def _multipart(body: bytes, content_type: str, boundary: bytes) -> _Pairs:
    pairs = []

    def on_field(field: Any) -> None:
        pairs.append((field.field_name, field.value or b""))

    def on_file(file: Any) -> None:
        with file.file_object as content:
            content.seek(0)
            pairs.append((file.field_name, content.read()))

    if not boundary or b"--%b--" % boundary not in body:
        raise CmtbError("the multipart body lacks its closing boundary, so it may be cut short.")
    try:
        headers = {"Content-Type": content_type.encode("latin-1")}
        parse_form(headers, io.BytesIO(body), on_field, on_file)
    except FormParserError as error:
        raise CmtbError(f"the multipart body cannot be read: {error}") from error
    return pairs
