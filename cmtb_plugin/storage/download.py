"""Downloads that are compressed on their way, and wait for a busy server."""

import functools
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.atomic import atomic_path

_TIMEOUT_SECONDS = 60
# The pauses double up to a minute, unless the server names its own with Retry-After.
_RETRY = Retry(total=7, connect=2, backoff_factor=1, status_forcelist=[429, *range(500, 600)])


def download(url: str, path: Path) -> bool:
    """Whether there is a file at `url`, which is then at `path`."""
    try:
        with _session().get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            if response.status_code == 404:
                return False
            response.raise_for_status()
            response.raw.enforce_content_length = True
            with (
                progress(None, url.rpartition("/")[2], "B", unit_scale=True) as bar,
                atomic_path(path) as partial,
                partial.open("wb") as file,
            ):
                try:
                    for part in response.iter_content(1 << 16):
                        bar.update(file.write(part))
                except requests.RequestException as error:
                    message = f"cannot download {url}: the connection closed early."
                    raise CmtbError(message) from error
    except requests.RequestException as error:
        cause = getattr(next(iter(error.args), None), "reason", error)
        raise CmtbError(f"cannot download {url}: {cause}.") from error
    return True


@functools.cache
def _session() -> requests.Session:
    """All files come over one connection."""
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
    return session
