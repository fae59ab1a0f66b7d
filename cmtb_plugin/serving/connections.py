"""The server's socket, and how long it waits for a client."""

import ipaddress
import socket
from typing import Any

import h11
import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from cmtb_plugin.errors import CmtbError

MAX_CONNECTIONS = 256
PATIENCE = 10.0
"""In seconds: for a silent client, and for the work in hand when the server is stopped."""

_ROOM_FOR_HEADERS = 2**16


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise CmtbError(
            f"cannot listen on {host}, port {port}: {error.strerror}.\n"
            "Give another --port or --host."
        ) from error
    # Or else each small answer waits 40 ms for the client to acknowledge its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def is_local(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def web_server(app: FastAPI) -> uvicorn.Server:
    """Requests are not logged, since their addresses hold the users' text."""
    config = uvicorn.Config(
        app,
        http=_ImpatientConnection,
        h11_max_incomplete_event_size=2 * app.state.max_request + _ROOM_FOR_HEADERS,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=round(PATIENCE),
        log_level="warning",
        access_log=False,
    )
    return uvicorn.Server(config)


class _ImpatientConnection(H11Protocol):
    """uvicorn itself waits for ever for a request to begin or end, and for an answer to be read."""

    _received = 0

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._watch(None)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def shutdown(self) -> None:
        if self.conn.their_state is h11.SEND_BODY:
            self.transport.abort()
        else:
            super().shutdown()

    def _watch(self, before: tuple[int, int] | None) -> None:
        if self not in self.connections:
            return
        unsent = self.transport.get_write_buffer_size()
        is_waiting = unsent or self.conn.their_state in (h11.IDLE, h11.SEND_BODY)
        progress = (self._received, unsent) if is_waiting else None
        if progress and progress == before:
            self.transport.abort()
        else:
            self.loop.call_later(PATIENCE, self._watch, progress)
