"""A server that speaks OpenAI's chat protocol, as llama.cpp, Ollama and vLLM do."""

import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from cmtb_plugin.corpus.lines import NOT_TEXT
from cmtb_plugin.errors import CmtbError

_RETRIES = 5
"""The client waits as long as the server asks, or else longer each time."""
_OPENAI = "https://api.openai.com/"
_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./~%-]*)?", re.I | re.A)
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_LONGEST_REPLY = 100_000


@dataclass(frozen=True)
class Server:
    url: str
    model: str
    key: str | None = field(default=None, repr=False)
    timeout: float = 600
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Fields of each request, such as the temperature."""

    @property
    def is_remote(self) -> bool:
        return self.is_relay or not _is_loopback(self.url)

    @property
    def is_relay(self) -> bool:
        """Ollama passes what is meant for one of its cloud models on to its own service."""
        return self.model.lower().endswith(("-cloud", ":cloud"))


def address(url: str) -> str:
    """The base of the protocol's paths."""
    if not _URL.fullmatch(url):
        # The address is not repeated, since it may hold a password.
        raise CmtbError(
            "--server takes an address such as http://localhost:8080/v1, without a password or "
            "a query.\nA key is given with --key-variable."
        )
    parts = urlsplit(url)
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def key_for(url: str, variable: str | None) -> str | None:
    """A key goes only to the server that it is named for, and OpenAI's usual one to OpenAI."""
    if variable is None and not url.startswith(_OPENAI):
        return None
    key = os.environ.get(variable or "OPENAI_API_KEY", "").strip()
    if not re.fullmatch(r"[!-~]+", key):
        named = "OPENAI_API_KEY" if variable is None else "the variable that --key-variable names"
        raise CmtbError(f"{named} holds no key.\nSet it in the environment.")
    if not url.startswith("https:") and not _is_loopback(url):
        raise CmtbError(f"a key would travel to {url} unencrypted.\nUse an https address.")
    return key


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        found = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return found.is_loopback or found.is_unspecified


class Reply(NamedTuple):
    text: str
    is_cut_off: bool
    is_refusal: bool


class RequestFailed(CmtbError):
    """One request has brought no reply. Others still may."""


class Chat:
    """Requests to a server, and the count of their tokens."""

    def __init__(self, server: Server) -> None:
        import openai

        self.server = server
        self.tokens_in = self.tokens_out = 0
        self._takes_limit = not {"max_tokens", "max_completion_tokens"} & set(server.settings)
        # A redirection or a proxy would take the text where the user has not agreed to send it.
        transport = openai.DefaultAsyncHttpxClient(
            follow_redirects=False,
            trust_env=not _is_loopback(server.url),
            event_hooks={"request": [self._set_headers]},
        )
        self._client = openai.AsyncOpenAI(
            base_url=server.url,
            api_key="none",
            timeout=openai.Timeout(server.timeout, connect=min(server.timeout, 10)),
            max_retries=_RETRIES,
            http_client=transport,
        )

    async def close(self) -> None:
        await self._client.close()

    async def reply(self, message: str, most_tokens: int) -> Reply:
        """Raises `RequestFailed`, or `CmtbError` if no other request would fare better."""
        import openai

        url, is_limited = self.server.url, self._takes_limit
        fields: dict[str, Any] = {"store": False} if url.startswith(_OPENAI) else {}
        if is_limited:
            # llama.cpp has no limit of its own, and a small model may repeat itself for ever.
            fields["max_tokens"] = most_tokens
        try:
            completion = await self._client.chat.completions.create(
                model=self.server.model,
                messages=[{"role": "user", "content": message}],
                extra_body={**fields, **self.server.settings},
            )
            return self._read(completion)
        except openai.APITimeoutError:
            raise RequestFailed(
                f"{url} gave no reply in {self.server.timeout:g} seconds.\n"
                "Raise --timeout, or lower --jobs."
            ) from None
        except openai.APIConnectionError as error:
            cause = self._cleaned(str(error.__cause__ or error))
            raise CmtbError(f"cannot reach {url}: {cause}\nCheck that it is running.") from None
        except openai.APIStatusError as error:
            # OpenAI's reasoning models take no such limit, and vLLM none beyond its context.
            if is_limited and error.status_code in (400, 422) and "tokens" in error.message:
                self._takes_limit = False
                return await self.reply(message, most_tokens)
            raise self._explained(error.status_code, error.body) from None
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            raise RequestFailed(
                f"{url} did not reply as a chat server does.\nCheck the address, which usually "
                "ends in /v1."
            ) from None

    def _read(self, completion: Any) -> Reply:
        if usage := completion.usage:
            self.tokens_in += usage.prompt_tokens or 0
            self.tokens_out += usage.completion_tokens or 0
        choice = completion.choices[0]
        return Reply(
            self._cleaned(choice.message.content or choice.message.refusal or ""),
            choice.finish_reason == "length",
            choice.finish_reason == "content_filter" or bool(choice.message.refusal),
        )

    def _explained(self, status: int, body: object) -> CmtbError:
        said = body.get("message", body) if isinstance(body, dict) else body or ""
        said = " ".join(self._cleaned(str(said)).split())[:300]
        message = f"{self.server.url} answered {status}: {said}"
        if status in (401, 403):
            return CmtbError(f"{message}\nName the variable that holds its key: --key-variable.")
        if status in (402, 429):
            return CmtbError(f"{message}\nCheck your credit, or lower --jobs.")
        if status in (404, 405) or status < 400:
            return CmtbError(f"{message}\nCheck --model and --server, which usually ends in /v1.")
        return RequestFailed(message)

    def _cleaned(self, text: str) -> str:
        """Servers repeat a wrong key in their errors."""
        text = text.replace(self.server.key, "[key]") if self.server.key else text
        return NOT_TEXT.sub("\ufffd", text[:_LONGEST_REPLY].replace("\x1b", " "))

    async def _set_headers(self, request: Any) -> None:
        """The client adds headers from OPENAI_ variables, which are not meant for every server."""
        if not self.server.url.startswith(_OPENAI):
            for name in set(request.headers) - _HEADERS:
                del request.headers[name]
        if self.server.key:
            request.headers["Authorization"] = f"Bearer {self.server.key}"
