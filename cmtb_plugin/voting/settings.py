"""All that can be chosen about how `cmtb.auto` makes its trees. Each is a key of its reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

from cmtb_plugin.alignment.registry import DEFAULT_FOR_TEXT, make_aligner
from cmtb_plugin.errors import check_choice, check_range

QUICK_MODELS = ("words", "mixed", "spelling")


@dataclass(frozen=True, kw_only=True)
class AutoSettings:
    words: int = 60_000
    """Of the language's translated and glossed text, that the first round votes on."""
    more_words: int = 30_000
    """Of its other text, that the quick models parse too."""
    pivots: int = 2
    """Languages of a shared text that vote, beside English and those of the user's own texts."""
    aligner: str | Mapping[str, object] = DEFAULT_FOR_TEXT
    code_mixing: bool = True
    """Whether the encoder may read translations in place of the words that it does not know."""
    vectors: bool = True
    """Whether words start from vectors that the language's text gives them."""
    quick_models: Sequence[str] = QUICK_MODELS
    """Without any, there is no second round."""
    passes: float = 2.0
    """Of a quick model over the first round's trees."""
    kept: float = 0.85
    """The largest share that the base can have in the new parser's weights."""

    # In the first round a translation has the weight 1.
    base_weight: float = 1.5
    """Of the base on the words, in a language that it reads well."""
    mixed_weight: float = 0.4
    """Of the base on code-mixed sentences, which repeat what the links have said."""
    gloss_weight: float = 1.0
    """Of the base on a linguist's glosses."""
    word_list_weight: float = 0.5
    # In the second round the quick models together have the weight 1.
    first_round_weight: float = 0.5
    labelled_repeats: int = 4
    """How often a trusted model-labelled tree is shown in one pass."""

    def __post_init__(self) -> None:
        for name in (own.name for own in fields(self) if own.type in (int, float)):
            check_range(name, getattr(self, name), 1 if name == "words" else 0)
        check_range("kept", self.kept, 0, 1)
        for name in self.quick_models:
            check_choice("quick model", name, QUICK_MODELS)
        make_aligner(self.aligner)
