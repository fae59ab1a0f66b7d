"""Translation memories in TMX."""

from xml.etree.ElementTree import Element

from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.lines import one_line
from cmtb_plugin.corpus.markup import read_xml
from cmtb_plugin.corpus.pivot_languages import language_of_tag

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES = ("bpt", "ept", "it", "ph", "ut")
"""These hold the formatting of the document that was translated."""


def read_tmx(file: Input) -> list[dict[str, str]]:
    """Each unit's texts by language, in the file's order."""
    units = []
    for unit in read_xml(file).iterfind("{*}body/{*}tu"):
        texts: dict[str, str] = {}
        for variant in unit.iterfind("{*}tuv"):
            tag = variant.get(_LANG) or variant.get("lang", "")
            for segment in variant.iterfind("{*}seg"):
                texts.setdefault(language_of_tag(tag) or tag, _text(segment))
        units.append(texts)
    return units


def _text(segment: Element) -> str:
    for element in segment.iter():
        if element.tag.rpartition("}")[2] in _CODES:
            element.text = " " if "<br" in (element.text or "") else ""
            del element[:]
    return one_line("".join(segment.itertext()))
