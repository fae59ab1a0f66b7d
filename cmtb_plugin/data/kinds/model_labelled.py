"""Trees that a language model has written."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from typing_extensions import Self

from cmtb_plugin.corpus.conll import read_annotated
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.data.resource import Contents, Request, Resource
from cmtb_plugin.data.treebank_files import conllu_lines
from cmtb_plugin.errors import CmtbError

if TYPE_CHECKING:
    from cmtb_plugin.data.language import LanguageData


class ModelLabelled(Resource[list[Sentence]]):
    flag = "model-labelled"
    help = "whole or partial trees that a language model has written, as CoNLL-U"
    noun = "model-labelled trees"
    file_name = "model-labelled.conllu"
    is_raw = False

    @classmethod
    def given(cls, arguments: Sequence[str], request: Request) -> Iterator[tuple[Self, Contents]]:
        yield cls.alone(request, conllu_lines(arguments, request.options, partial=True))

    def read(self) -> list[Sentence]:
        sentences = read_annotated(self.path)
        if not any({*s.heads, *s.tags} - {None, BLANK} for s in sentences):
            raise CmtbError(f"{self.path} holds no word with a HEAD or a tag.\nGive trees.")
        return sentences

    def lines(self) -> list[str]:
        return [sentence.text for sentence in self.content]

    def amount(self) -> str:
        by = f" by {', '.join(self._labellers())}" * bool(self._labellers())
        return f"{sum(map(len, self.content)):,} words of model-labelled trees{by}"

    def add_to(self, data: "LanguageData", others: Sequence[Resource[Any]]) -> None:
        data.model_labelled.extend(self.content)
        data.labellers.extend(name for name in self._labellers() if name not in data.labellers)

    def _labellers(self) -> list[str]:
        names = (sentence.comment("labelled_by") for sentence in self.content)
        return list(dict.fromkeys(filter(None, names)))
