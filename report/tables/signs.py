"""The signs around a number's digits: minus, brackets, currency, percent, K and M, a unit."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report.tables.cells import Floats, Text, blank_out, matches

_PARTS = (
    r"^(?P<before>[^\d.,]*)(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?)"
    r"(?:[eE](?P<power>[-+]?\d{1,3}))?(?P<after>\D*)$"
)
_CURRENCY = r"[A-Z]{0,2}[$€£¥₩₹₽₺₫฿\\]|USD|EUR|KRW|GBP|JPY|CNY|CHF|원"
_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9, "T": 12, "천": 3, "만": 4, "억": 8, "조": 12}
_AFFIXES = (
    rf"[-+−–▲▼( ]*(?P<leading>{_CURRENCY})?[-+−–( ]*\| ?(?P<scale>{'|'.join(_POWERS)})?"
    rf" ?(?P<trailing>%|{_CURRENCY})?[-) ]*(?P<late>%|{_CURRENCY})?"
)


class Affix(NamedTuple):
    """What the signs around a number's digits say."""

    known: bool = False
    negative: bool = False
    power: int = 0
    unit: str = ""
    brackets: bool = False


def looks_like_number(cell: str) -> bool:
    parts = re.match(_PARTS, unicodedata.normalize("NFKC", cell))
    return parts is not None and read_affix(f"{parts['before']}|{parts['after']}").known


def split_signs(text: Text) -> tuple[Text, Floats, Text]:
    """Each cell's digits, its power of ten, and the signs around them as `before|after`."""
    if matches(text, r"^-?\d[\d.,]*$").sum() == len(text) - text.null_count:
        signs = pc.if_else(pc.starts_with(text, "-"), "-|", "|")
        return pc.utf8_ltrim(text, "-"), np.zeros(len(text)), signs
    parts = pc.extract_regex(text, _PARTS)
    before, digits, power, after = (pc.struct_field(parts, index) for index in range(4))
    power = blank_out(power, ~matches(power, ".")).cast(pa.float64()).fill_null(0)
    return digits, np.asarray(power), pc.binary_join_element_wise(before, after, "|")


def read_affix(signs: str) -> Affix:
    found = re.fullmatch(_AFFIXES, signs)
    minuses = len(re.findall("[-−–▼]", signs))
    if not found or minuses > 1 or ("(" in signs) != (")" in signs):
        return Affix()
    unit = found["leading"] or found["trailing"] or found["late"] or ""
    brackets = "(" in signs
    return Affix(True, brackets or minuses > 0, _POWERS.get(found["scale"], 0), unit, brackets)


def shared_unit(spellings: list[str]) -> str:
    """A word such as kg that follows every number."""
    endings = {spelling.partition("|")[2] for spelling in spellings}
    if len(endings) != 1 or read_affix(spellings[0]).known:
        return ""
    return ending if re.fullmatch(r"[ °가-힣][\w/°]{0,7}", ending := endings.pop()) else ""
