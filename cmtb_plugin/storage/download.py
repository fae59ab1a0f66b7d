"""Downloads, kept in the cache."""

import http.client
import logging
import urllib.error
import urllib.request
from pathlib import Path

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.atomic import atomic_path
from cmtb_plugin.storage.cache import entry_path, file_fingerprint, locked

logger = logging.getLogger(__name__)

_CACHE_VERSION = 1
_TIMEOUT_SECONDS = 60


def download(url: str) -> Path | None:
    """The file at `url`, whose content is taken never to change; None if there is no such file."""
    entry = entry_path("downloads", _CACHE_VERSION, [url]).with_suffix("")
    checksum = entry.with_suffix(".checksum")
    with locked(entry):
        if entry.exists() and checksum.exists() and checksum.read_bytes() != _checksum(entry):
            logger.warning("The stored copy of %s is damaged and is downloaded again.", url)
            entry.unlink()
        if not entry.exists():
            content = _fetch(url)
            if content is None:
                return None
            with atomic_path(entry) as partial:
                partial.write_bytes(content)
                with atomic_path(checksum) as partial_checksum:
                    partial_checksum.write_bytes(_checksum(partial))
    return entry


def _checksum(path: Path) -> bytes:
    return file_fingerprint(path).encode()


def _fetch(url: str) -> bytes | None:
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            size, parts = response.length, []
            with progress(None, url.rpartition("/")[2], "B", total=size, unit_scale=True) as bar:
                while part := response.read(1 << 16):
                    parts.append(part)
                    bar.update(len(part))
            # Reading in parts does not raise when the connection closes early.
            if response.length:
                raise CmtbError(f"cannot download {url}: the connection closed early.")
            return b"".join(parts)
    except (OSError, http.client.HTTPException, ValueError) as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            return None
        raise CmtbError(f"cannot download {url}: {getattr(error, 'reason', error)}.") from error
