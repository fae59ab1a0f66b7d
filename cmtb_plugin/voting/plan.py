"""What `cmtb.auto` says before it starts: what it has found, what it will do, and for how long."""

from collections.abc import Sequence
from pathlib import Path

from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.data.release import Treebank

# On two cores without bfloat16, as most laptops are.
_MINUTES_FOR_A_BASE = 30
_MOST_MINUTES_FOR_A_LANGUAGE = 20


def plan(
    language: str, data: Path, resources: Sequence[str], new_base: Sequence[Treebank] | None
) -> str:
    """`new_base` has the sources of a base that has yet to be trained."""
    lines = [f"For {display_name(language)}, {data} has {'; '.join(resources) or 'nothing'}."]
    if new_base is None:
        lines.append("1. The base is trained already.")
    else:
        sources = (
            new_base[0].name + " alone" if len(new_base) == 1 else f"{len(new_base)} treebanks"
        )
        lines.append(
            f"1. Train a base on {sources}, once: about {_MINUTES_FOR_A_BASE} minutes on two cores."
        )
        if len(new_base) == 1:
            lines.append(f"   Many sources do much better: `cmtb data fetch {data} --sources`.")
    if resources:
        lines.append(
            "2. Let these vote on trees for your text, and learn from those: "
            f"up to {_MOST_MINUTES_FOR_A_LANGUAGE} minutes on two cores."
        )
    else:
        lines.append("2. Keep the base as it is: about a minute.")
        lines.append(f"   Translations or glosses would help: see `cmtb data add {data} --help`.")
    return "\n".join(lines)
