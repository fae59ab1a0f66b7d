"""What a check has to say."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

from cmtb_plugin.errors import CmtbError

logger = logging.getLogger(__name__)

OK, NOTE, WARNING, ERROR = "ok", "note", "warn", "error"


class Finding(NamedTuple):
    level: str
    """A note is for `data check` alone. An error also stops `data add` and training."""
    message: str


def enforce(findings: Iterable[Finding]) -> None:
    """Raise the first error, or else log the warnings."""
    findings = list(findings)
    for level, message in findings:
        if level == ERROR:
            raise CmtbError(message)
    for level, message in dict.fromkeys(findings):
        if level == WARNING:
            logger.warning("%s", message)
