"""What `cmtb info` says of a model."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.parsing.engine import Engine
from cmtb_plugin.parsing.estimate import USELESS, estimated_las

_WIDTH = 100


def facts_of(model: Engine) -> dict[str, Any]:
    """Values that JSON can hold."""
    inventory, card = model.inventory, model.card
    estimate = estimated_las(card.report.get("signs", {}))
    return {
        "language": model.language,
        **card.report,
        "estimated_las": estimate and estimate.las,
        "estimated_range": estimate and [estimate.lowest, estimate.highest],
        "tags": sorted(inventory.tags) if inventory.has_tagger else [],
        "labels": sorted(set(inventory.labels) - set(card.unused_labels)),
        "features": sorted({feature.partition("=")[0] for feature in inventory.features}),
        "lemmas": bool(card.lemmas),
    }


def as_text(facts: Mapping[str, Any]) -> str:
    sections = {
        "Language": [display_name(facts["language"])],
        "Accuracy": list(_accuracy(facts)),
        "Your data": facts.get("resources", []),
        "Labelled": [f"Trees by the language model {name}" for name in facts.get("labellers", [])],
        "Method": facts.get("method", []),
        "Sources": list(_sources(facts.get("sources", []))),
        "Tags": [" ".join(facts["tags"]) or "None: the input must have them."],
        "Labels": [" ".join(facts["labels"])],
        "Features": [" ".join(facts["features"]) or "None."],
        "Lemmas": ["Learned from trees." if facts["lemmas"] else "None."],
    }
    return "\n".join(
        textwrap.fill(
            line,
            _WIDTH,
            initial_indent=f"{'' if number else title:<11}",
            subsequent_indent=" " * 11,
        )
        for title, lines in sections.items()
        for number, line in enumerate(lines)
    )


def _accuracy(facts: Mapping[str, Any]) -> Iterator[str]:
    is_labelled = facts.get("signs", {}).get("trust", 0) > 0
    if bounds := facts["estimated_range"]:
        later = ["the model-labelled trees"] * is_labelled + ["tuning"] * ("tuning" in facts)
        before = f", before {' and '.join(later)}" if later else ""
        yield (
            f"Probably {bounds[0]:.0f}% to {bounds[1]:.0f}% of words get the right head and label "
            f"(LAS){before}. This is judged without gold trees, and can be far too high."
        )
        if bounds[0] < USELESS and not later:
            yield "The voters hardly agree: this model may have learnt nothing of your language."
    elif "signs" in facts and not is_labelled and "tuning" not in facts:
        yield (
            "No translation, gloss or tree has taught this model your language. Unless the encoder "
            "knows it or a close relative, expect under 25% of words to get the right head and "
            "label, which is no use."
        )
    elif "tuning" not in facts:
        yield "No estimate. That takes a model of cmtb.auto that had translations or glosses."
    if "tuning" in facts:
        yield facts["tuning"]


def _sources(sources: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    if not sources:
        yield "Not recorded. The config.json in the model's archive names its data."
    for source in sources:
        words = f"{source['words']:,} words, " if "words" in source else ""
        yield f"{source['name']}: {words}{source.get('licence') or 'licence not stated'}"
    if count := sum(source.get("non_commercial", False) for source in sources):
        yield f"For non-commercial use only: {count} of these."
