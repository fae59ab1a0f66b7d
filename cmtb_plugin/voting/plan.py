"""What `cmtb.auto` says before it starts: what it has found, what it will do, and for how long."""

from collections.abc import Sequence
from pathlib import Path

from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.data.release import Treebank
from cmtb_plugin.data.resources import Resources
from cmtb_plugin.voting.auto import AutoSettings

# On two cores without bfloat16, as most laptops are.
_MINUTES_FOR_A_BASE = 15
_WORDS_A_MINUTE = 6_000


def plan(
    language: str,
    data: Path,
    resources: Resources,
    new_base: Sequence[Treebank] | None,
    settings: AutoSettings,
) -> str:
    """`new_base` has the sources of a base that has yet to be trained."""
    name, found = display_name(language), _found(resources)
    lines = [f"For {name}, {data} has {'; '.join(found) or 'nothing'}."]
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
    if resources.parallel or resources.translated:
        minutes = 1 + settings.words // _WORDS_A_MINUTE
        lines.append(
            "2. Carry parses over from the translations, and learn from them: "
            f"about {minutes} minutes on two cores."
        )
    else:
        through = ", and let it read words through the word list" if resources.word_list else ""
        lines.append(f"2. Keep the base as it is{through}: about a minute.")
        lines.append(f"   Parallel text would help most: `cmtb data add {data} --bitext`.")
    return "\n".join(lines)


def _found(resources: Resources) -> list[str]:
    own = dict.fromkeys(display_name(t.pivot) for t in resources.parallel if not t.shared)
    shared = {text.pivot for text in resources.parallel if text.shared}
    found = [f"parallel text with {' and '.join(own)}"] if own else []
    found += [f"a text that it shares with {len(shared)} languages"] if shared else []
    found += [f"translations of {display_name(t.source)} trees" for t in resources.translated]
    found += ["plain text"] if resources.text else []
    return found + (["a word list"] if resources.word_list else [])
