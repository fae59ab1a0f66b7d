"""Progress bars, on standard error."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, description: str, unit: str, **options: Any) -> tqdm:
    """A bar that appears only for work that takes longer than a second."""
    return tqdm(items, desc=description, unit=f" {unit}", delay=1, mininterval=0.5, **options)
