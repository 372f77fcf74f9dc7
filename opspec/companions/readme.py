"""Reads the table of supported products in an op's README, in Markdown or HTML."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from opspec.companions.source import Extent, Source, Word, trimmed
from opspec.facts.socs import SOCS

_YES = frozenset({"√", "v", "✓", "✔", "✅", "yes", "是", "支持"})
_NO = frozenset({"×", "x", "✗", "✘", "✕", "❌", "no", "否", "不支持"})
_LONGEST_CELL = 400

# Comments and code come first, so that a table inside one is passed over.
_BLOCK = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|^[ \t]*+```.*?(?:^[ \t]*+```|\Z)"
    r"|(?P<html><table\b.*?(?:</table>|\Z))"
    r"|(?P<markdown>(?:^(?![ \t]*+(?:<!--|<t[adrh]))[^|\n]*+\|[^\n]*+\n?"
    r"(?:[ \t]*+<!--[^\n]*+(?<=[>\r])\n)*+)++)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_MARKDOWN_ROW = re.compile(r"^(?![ \t]*+<!--)[ \t>|]*+([^|\n]*+)\|([^|\n]*+)", re.MULTILINE)
_HTML_CELL = r"<t[dh]\b[^<>]*+>((?:(?!</?t[dhr]\b).)*+)(?:</t[dh]>)?\s*+"
_HTML_ROW = re.compile(rf"<tr\b[^<>]*+>\s*+{_HTML_CELL * 2}", re.DOTALL | re.IGNORECASE)
_DECORATION = re.compile(r"<[^<>]*>|[(（][^()（）]*[)）]|&nbsp;|[\s*`\ufe0f]")
_NOT_UTF8 = re.compile(r"[\udc80-\udcff]")
_ASCII_PART_OF_PRODUCT = re.compile(r"Atlas|Ascend ?\d|Kirin|910_95")


class SupportRow(NamedTuple):
    product: str
    socs: frozenset[str]  # under their current names
    mark: Word
    crossed_out: bool


class Readme(NamedTuple):
    source: Source
    rows: tuple[SupportRow, ...]  # none if there is no support table


def parse_readme(source: Source) -> Readme:
    """The first table that gives a product a tick or a cross. Raises Malformed."""
    for block in _BLOCK.finditer(source.text):
        if block.lastgroup:
            pattern = _HTML_ROW if block["html"] else _MARKDOWN_ROW
            rows = tuple(_support_rows(source, pattern.finditer(source.text, *block.span())))
            if any(row.crossed_out or _plain(row.mark.text) in _YES for row in rows):
                return Readme(source, rows)
    return Readme(source, ())


def _support_rows(source: Source, rows: Iterator[re.Match[str]]) -> Iterator[SupportRow]:
    for row in rows:
        product, mark = row[1][:_LONGEST_CELL], row[2][:_LONGEST_CELL]
        if _NOT_UTF8.search(product + mark) and _ASCII_PART_OF_PRODUCT.search(product):
            raise source.malformed(
                Extent(*row.span(1)),
                "the support table is not in UTF-8, so its products and marks cannot be read",
                "save the file as UTF-8; it may be in GBK now",
            )
        if socs := _socs_of(product):
            word = trimmed(source.text, *row.span(2))
            name = " ".join(re.sub(r"<[^<>]*>|[*`]", "", product).split())
            yield SupportRow(name, socs, word, _plain(mark) in _NO)


def _plain(cell: str) -> str:
    return _DECORATION.sub("", cell).lower()


def _product_key(name: str) -> str:
    return _plain(name).replace("产品", "")  # the word "product" is often left off


_SOC_OF_PRODUCT = {_product_key(name): soc.name for soc in SOCS.values() for name in soc.products}


@lru_cache(maxsize=1024)
def _socs_of(cell: str) -> frozenset[str]:
    key = _product_key(cell)
    names = [key, *key.split("/")]  # a slash joins products, but one name has its own
    return frozenset(_SOC_OF_PRODUCT[name] for name in names if name in _SOC_OF_PRODUCT)
