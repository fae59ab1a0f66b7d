"""What `cmtb.auto` says before it starts: what it has found, what it will do, and for how long."""

from collections.abc import Sequence
from pathlib import Path

from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.data.release import RELEASE_FOLDER, Treebank

# On two cores without bfloat16, as most laptops are.
_MINUTES_FOR_A_BASE = 30
_MOST_MINUTES_FOR_A_LANGUAGE = 20


def plan(language: str, data: Path, resources: Sequence[str], base: str) -> str:
    """`base` says where the base comes from."""
    lines = [f"For {display_name(language)}, {data} has {'; '.join(resources) or 'nothing'}."]
    lines.append(f"1. {base}")
    if resources:
        lines.append(
            "2. Let these vote on trees for your text, and learn from those: "
            f"up to {_MOST_MINUTES_FOR_A_LANGUAGE} minutes on two cores."
        )
    else:
        lines.append("2. Keep the base as it is: about a minute.")
        lines.append(f"   Translations or glosses would help: see `cmtb data add {data} --help`.")
    return "\n".join(lines)


def shipped_base(data: Path, unused: Sequence[Treebank]) -> str:
    line = "Start from the base that comes with cmtb. Its encoder, 1.9 GB, is downloaded once."
    if release := [own for own in unused if own.name.startswith("UD_")]:
        line += (
            f"\n   To train one on your {len(release)} treebanks instead, give "
            f"treebanks='{data / RELEASE_FOLDER}'."
        )
    return line


def new_base(data: Path, sources: Sequence[Treebank]) -> str:
    named = sources[0].name + " alone" if len(sources) == 1 else f"{len(sources)} treebanks"
    line = f"Train a base on {named}, once: about {_MINUTES_FOR_A_BASE} minutes on two cores."
    if len(sources) == 1:
        line += f"\n   Many sources do much better: `cmtb data fetch {data} --sources`."
    return line
