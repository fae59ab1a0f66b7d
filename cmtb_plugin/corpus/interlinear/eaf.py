"""ELAN's annotation format, as trees of tiers and of their annotations.

pympi-ling reads it too, but only from a path, with a parser that expands entities, and without
telling which annotation stands in which.
"""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.interlinear.phrases import Times, value_of
from cmtb_plugin.corpus.interlinear.tiers import Tier, role_in_name
from cmtb_plugin.corpus.markup import read_xml
from cmtb_plugin.corpus.pivot_languages import language_of_tag
from cmtb_plugin.errors import CmtbError

MAX_DEPTH = 50

_START = Times(0, 0)


@dataclass(eq=False, slots=True)
class Annotation:
    value: str
    slots: tuple[str, str] | None
    times: Times | None = None
    """None unless both ends are aligned with the recording."""
    near: Times = _START
    """With the time of the slot before for an end that is not aligned."""


@dataclass(eq=False)
class ElanTier(Tier):
    speaker: str = ""
    annotations: list[Annotation] = field(default_factory=list)
    parent: "ElanTier | None" = None
    children: list["ElanTier"] = field(default_factory=list)
    within: dict[Annotation, list[Annotation]] = field(default_factory=dict)
    """Its annotations in each of its parent's, in order."""

    @property
    def common_name(self) -> str:
        """Without the speaker: `tx` for tx@Ana, and `word-txt-en` for A_word-txt-en."""
        name = self.name.partition("@")[0] * (self.name != self.speaker)
        if self.speaker:
            speaker = re.escape(self.speaker)
            name = re.sub(rf"^{speaker}[ _-]|[ _-]{speaker}$", "", name)
        return re.sub(r"^[A-Z]_", "", name)

    @property
    def is_timed(self) -> bool:
        return bool(self.annotations and self.annotations[0].slots)

    @property
    def divides(self) -> bool:
        return any(len(parts) > 1 for parts in self.within.values())

    @property
    def unit(self) -> "ElanTier":
        """The tier whose annotations this one says something more of: itself, or an ancestor."""
        return self if not self.parent or self.is_timed or self.divides else self.parent.unit

    def family(self) -> Iterator["ElanTier"]:
        """Itself and all below it, parents first."""
        yield self
        for child in self.children:
            yield from child.family()

    def under(self, ancestor: "ElanTier", annotation: Annotation) -> list[Annotation]:
        """This tier's annotations within one of an ancestor's."""
        if self is ancestor or self.parent is None:
            return [annotation] * (self is ancestor)
        above = self.parent.under(ancestor, annotation)
        return [part for whole in above for part in self.within.get(whole, ())]

    def adopt(self, child: "ElanTier") -> None:
        child.parent = self
        self.children.append(child)

    def place_by_time(self, annotations: Sequence[Annotation]) -> int:
        """Put each in the parent's annotation that holds its middle. Gives how many fit none."""
        assert self.parent
        wholes = sorted(self.parent.annotations, key=lambda whole: whole.near)
        begins = [whole.near.begin for whole in wholes]
        lost = 0
        for part in sorted(annotations, key=lambda part: part.near):
            middle = sum(part.near) / 2
            index = bisect.bisect_right(begins, middle) - 1
            if index >= 0 and middle <= wholes[index].near.end:
                self.within.setdefault(wholes[index], []).append(part)
            else:
                lost += bool(part.value)
        return lost


def read_tiers(file: Input) -> list[ElanTier]:
    root = read_xml(file)
    exact, near = _slot_times(root)
    tiers: dict[str, ElanTier] = {}
    by_id: dict[str, Annotation] = {}
    elements = {element.get("TIER_ID", ""): element for element in root.iterfind("TIER")}
    for name, element in elements.items():
        tier = tiers[name] = ElanTier(name, speaker=element.get("PARTICIPANT", "").strip())
        tier.speaker = tier.speaker or name.partition("@")[2]
        tier.language = language_of_tag(element.get("LANG_REF", ""))
        tier.role = _role(tier, element)
        for item in element.iterfind("ANNOTATION/*"):
            annotation = Annotation(value_of(item.findtext("ANNOTATION_VALUE", "")), None)
            if item.tag == "ALIGNABLE_ANNOTATION":
                begin, end = item.get("TIME_SLOT_REF1", ""), item.get("TIME_SLOT_REF2", "")
                annotation.slots = begin, end
                annotation.near = Times(near.get(begin, 0), near.get(end, 0))
                annotation.times = annotation.near if begin in exact and end in exact else None
            tier.annotations.append(annotation)
            by_id[item.get("ANNOTATION_ID", "")] = annotation
        tier.values = [annotation.value for annotation in tier.annotations if annotation.value]
    for name, element in elements.items():
        if parent := tiers.get(element.get("PARENT_REF", "")):
            parent.adopt(tiers[name])
            if tiers[name].is_timed:
                _place_by_slots(tiers[name])
            else:
                _place_by_reference(tiers[name], element, by_id)
    for tier in tiers.values():
        _check_depth(tier, file.name)
    return list(tiers.values())


def _role(tier: ElanTier, element: Element) -> str | None:
    """By its name, or else by its type's."""
    role, kind = role_in_name(tier.common_name), element.get("LINGUISTIC_TYPE_REF", "")
    # A top tier is often named for its speaker, by a number or by initials.
    is_initials = len(tier.name) < 3 and tier.name.isupper()
    if "PARENT_REF" not in element.attrib and (role == "speaker" or is_initials):
        role = None
    # FLEx's types, such as morph-item, are shared by all that is said of a morpheme.
    return role or (None if kind.endswith("-item") else role_in_name(kind))


def _slot_times(root: Element) -> tuple[set[str], dict[str, int]]:
    """The slots that have a time, and for every slot the latest time up to it."""
    exact, near, time = set(), {}, 0
    for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):
        name, value = slot.get("TIME_SLOT_ID", ""), slot.get("TIME_VALUE", "")
        if re.fullmatch(r"\d{1,15}", value):
            exact.add(name)
            time = int(value)
        near[name] = time
    return exact, near


def _place_by_slots(tier: ElanTier) -> None:
    """A subdivision is a chain from its parent's first slot to its last, maybe without times."""
    assert tier.parent
    by_start = {part.slots[0]: part for part in tier.annotations if part.slots}
    placed = set()
    for whole in tier.parent.annotations:
        slot, last = whole.slots or ("", "")
        chain = []
        while slot != last and (part := by_start.pop(slot, None)) and part.slots:
            chain.append(part)
            slot = part.slots[1]
        if slot == last:
            tier.within[whole] = chain
            placed.update(chain)
    tier.place_by_time([part for part in tier.annotations if part not in placed])


def _place_by_reference(tier: ElanTier, element: Element, by_id: dict[str, Annotation]) -> None:
    items = list(element.iterfind("ANNOTATION/*"))
    ids = {item.get("ANNOTATION_ID") for item in items}
    following = {item.get("PREVIOUS_ANNOTATION"): item for item in items}
    following.pop(None, None)
    firsts = [item for item in items if item.get("PREVIOUS_ANNOTATION", "") not in ids]
    placed = set()
    # The second round takes what a broken chain has left out.
    for first in (*firsts, *items):
        item: Element | None = first
        while item is not None and item not in placed:
            placed.add(item)
            if whole := by_id.get(item.get("ANNOTATION_REF", "")):
                tier.within.setdefault(whole, []).append(by_id[item.get("ANNOTATION_ID", "")])
            item = following.get(item.get("ANNOTATION_ID"))


def _check_depth(tier: ElanTier, name: str) -> None:
    above = tier
    for _ in range(MAX_DEPTH):
        if above.parent is None:
            return
        above = above.parent
    raise CmtbError(
        f"{name}: the tier {tier.name} is its own ancestor, or over {MAX_DEPTH} tiers deep."
    )
