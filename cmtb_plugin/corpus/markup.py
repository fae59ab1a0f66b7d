"""XML, read without entities of its own and without fetching anything."""

from xml.etree.ElementTree import Element, ParseError

from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.lines import line_error, one_line
from cmtb_plugin.errors import CmtbError, import_optional


def read_xml(file: Input) -> Element:
    """The root element. XML names its own encoding."""
    safe = import_optional("defusedxml.ElementTree", "Run: pip install defusedxml")
    try:
        with file.stream:
            root: Element = safe.parse(file.stream).getroot()
    except ParseError as error:
        cause = str(error).partition(":")[0]
        raise line_error(
            file.path, error.position[0], f"the XML is broken: {cause}.\nExport the file again."
        ) from error
    except (LookupError, ValueError) as error:
        # defusedxml's refusals are ValueErrors, as is an encoding that expat lacks.
        raise CmtbError(
            f"{file.name} has XML that is not read: {error}.\n"
            "Export it again as UTF-8, with no entities declared."
        ) from error
    return root


def text_of(element: Element | None) -> str:
    return "" if element is None else one_line("".join(element.itertext()))
