"""Whether a label holds a personal name, by the lists of names that Faker keeps."""

import re
import unicodedata
from functools import cache
from importlib import import_module

_COMMON = ("en_US",)
_WORLD = (
    "en_US", "en_GB", "en_IN", "en_IE", "en_NG", "en_PK", "es_ES", "es_MX", "pt_BR",
    "fr_FR", "de_DE", "it_IT", "nl_NL", "sv_SE", "pl_PL", "tr_TR", "ru_RU",
)  # fmt: skip
_TITLE = r"(mr|mrs|ms|miss|dr|prof)\.? \w"
# What parts a name from a number, a department or a second name in the same cell.
_BREAKS = r"[;/|&()\[\]:#]+| [-–] | and "
_EAST_ASIAN_SURNAMES = {
    "kim", "lee", "choi", "jung", "jeong", "kang", "cho", "yoon", "jang", "lim", "shin", "kwon",
    "hwang", "wang", "li", "zhang", "liu", "chen", "yang", "huang", "zhao", "wu", "nguyen", "tran",
}  # fmt: skip
# A common surname and two syllables, the last of which is not one that ends places and jobs.
_KOREAN_NAME = (
    r"(?<![가-힣])([김이박최정강조윤장임한오서신권황안송전홍]) ?"
    r"[가-힣](?![구시동도군읍면점팀과부직업])[가-힣](님|씨|[팀과부차]장|대리|사원)?(?![가-힣])"
)
_COMMONEST_KOREAN = frozenset("김이박최")
_CHINESE_CHARACTERS = r"[\u4e00-\u9fff々]{1,3} ?[\u4e00-\u9fff\u3040-\u30ff]{1,3}"


def count_names(labels: list[str], lenient: bool) -> int:
    """Leniently, any part that is a name somewhere will do; Brown and Boston then pass too."""
    labels = list(map(plain, labels))
    surnames = [found[1] for label in labels if (found := re.search(_KOREAN_NAME, label))]
    # Nearly half of all Koreans have one of four surnames, and few other words start with them.
    typical = 5 * sum(surname in _COMMONEST_KOREAN for surname in surnames) >= len(labels)
    korean = len(surnames) if typical or (lenient and len(surnames) > len(labels) / 2) else 0
    return korean + sum(any(_is_name(part, lenient) for part in _parts(label)) for label in labels)


def is_common_full_name(label: str) -> bool:
    pairs = (words for part in _parts(plain(label)) if len(words := part.split()) == 2)
    return any(
        first in _names("first", _COMMON) and last in _names("last", _COMMON)
        for first, last in pairs
    )


def plain(text: str) -> str:
    """In small letters of ordinary width, without accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text[:200]))
    return unicodedata.normalize("NFC", bare).casefold().strip()


def _parts(label: str) -> list[str]:
    return [part.strip(" .-") for part in re.split(_BREAKS, label)]


def _is_name(text: str, lenient: bool) -> bool:
    if re.match(_TITLE, text):
        return True
    if re.fullmatch(_CHINESE_CHARACTERS, text):
        surnames = _names("last", ("ja_JP", "zh_CN"))
        return lenient and (text[:1] in surnames or text[:2] in surnames)
    family, _, given = text.partition(", ")
    words = re.split(r"[ ._]+", f"{given} {family}".strip())
    if len(words) > 4 or not all(re.fullmatch(r"[a-zа-я][a-zа-я'-]*", word) for word in words):
        return False
    first, last = words[0], words[-1]
    if first in _names("first", _COMMON):
        return True
    if len(words) == 1:
        return lenient and (first in _names("last", _COMMON) or first in _names("first", _WORLD))
    firsts, lasts = _names("first", _WORLD), _names("last", _WORLD)
    if {first, last} & _EAST_ASIAN_SURNAMES or (first in lasts and last in firsts):
        return True
    if lenient:
        return first in firsts or last in lasts
    return last in lasts and (first in firsts or len(first) == 1)


@cache
def _names(part: str, locales: tuple[str, ...]) -> frozenset[str]:
    providers = (import_module(f"faker.providers.person.{locale}").Provider for locale in locales)
    return frozenset(plain(name) for each in providers for name in getattr(each, f"{part}_names"))
