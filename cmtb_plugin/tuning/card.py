"""What a user's trees teach a model beside its weights."""

from dataclasses import replace

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE, same_language
from cmtb_plugin.catalogue.scripts import scripts_in
from cmtb_plugin.corpus.sentence import BLANK
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.engine import Engine, Inventory
from cmtb_plugin.parsing.features import learn_feature_tags
from cmtb_plugin.parsing.glossed_columns import with_trees
from cmtb_plugin.parsing.lemmas import learn_lemmas
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter
from cmtb_plugin.tuning.corrections import Corrections, sentence_key


def taught_card(start: Engine, corrections: Corrections, language: str, grown: Inventory) -> Card:
    card, sentences = start.card, corrections.sentences
    if not same_language(language, start.language):
        card = Card(report=card.report, corrected=card.corrected)
    old_segmenter = Segmenter.from_json(card.segmenter) if card.segmenter else None
    # A card that names no script stands for a text of unknown ones, which a few trees cannot show.
    knows_scripts = bool(card.scripts) or start.language == ANY_LANGUAGE
    scripts = scripts_in(word for s in sentences for word in s.words) if knows_scripts else ()
    # A change here and there adds to the tags that have a feature, but cannot rule out the others.
    feature_tags = learn_feature_tags(corrections.checked, card.feature_tags)
    return replace(
        card,
        segmenter=make_segmenter(language, trees=sentences, start=old_segmenter).to_json(),
        lemmas=learn_lemmas(sentences, card.lemmas),
        glosses=with_trees(card.glosses, corrections.checked),
        feature_tags=feature_tags and learn_feature_tags(sentences, feature_tags),
        scripts=sorted({*card.scripts, *scripts}),
        unused_labels=_unused_subtypes(card, start.inventory, grown, corrections),
        corrected=sorted({*card.corrected, *map(sentence_key, sentences)}),
        approved=sorted(corrections.approved.union(card.approved)),
    )


def _unused_subtypes(
    card: Card, old: Inventory, grown: Inventory, corrections: Corrections
) -> list[str]:
    """Only checked trees show that the user does without a subtype. One that was used stays so."""
    used = {label for sentence in corrections.sentences for label in sentence.labels}
    if card.unused_labels or all(set(tree.labels) == {BLANK} for tree in corrections.checked):
        used |= set(old.labels) - set(card.unused_labels)
    return sorted({label for label in grown.labels if ":" in label} - used)
