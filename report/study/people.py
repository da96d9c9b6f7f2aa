"""Recognises columns and labels that stand for people, whom a forwarded report must not name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd

MOST_LABELS = 200
"""A column is judged on this many of its labels, evenly spread."""
MOST_OF_THEM, SOME_OF_THEM = 0.6, 0.25
"""The share of labels that must look like names: alone, and under a heading such as `agent`."""
FEWEST_UNHEADED = 4
"""Fewer labels prove nothing alone: Austin, Charlotte and Florence may well be cities."""
MANY_PEOPLE = 20
"""Under `customer`, this many different labels are customers and not kinds of customer."""

_STREET = (
    r"street|st|avenue|ave|road|rd|lane|ln|drive|dr|boulevard|blvd|court|ct|way|place|pl"
    r"|terrace|close|crescent|square"
)
_CONTACTS = (
    r"[^\s@]@[\w-]+(\.[\w-]+)*\.[a-z]{2,}",  # an e-mail address, also inside other text
    r"^@\w{2,}$",  # a handle
    r"^\+\d(?:[ ().-]{0,2}\d){7,14}$",  # an international phone number
    r"^(1[ .-])?(\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}( ?(x|ext\.?) ?\d+)?$",  # North American
    r"^\(?0\d{1,4}\)?[ ./-](?:\d[ .-]?){6,9}\d$|^01[016-9]\d{7,8}$",  # with a trunk prefix
    r"^\d{3}-\d\d-\d{4}$|^\d{6}-[1-8][\d*]{6}$",  # US and Korean personal numbers
    r"^(\d{1,3}\.){3}\d{1,3}$",  # an IP address
    rf"^\d+[a-z]?,? (\S+ ){{1,3}}({_STREET})\.?(,|$| (apt|suite|unit|#))",  # a house
    r"(stra(ss|ß)e|str\.|[가-힣\d][로길]) \d+(-\d+)?[a-z]?(,| \(|$| .*\d호)|\d+동 ?\d+호",
)
_CONTACT = re.compile("|".join(_CONTACTS), re.IGNORECASE)

_ROLES = (
    r"customer|client|patient|employee|staff|student|pupil|member|user|person|people|contact|owner"
    r"|agent|rep|representative|sales ?(person|man|woman)|manager|supervisor|doctor|physician"
    r"|surgeon|nurse|teacher|instructor|tutor|driver|cashier|clerk|operator|technician|author"
    r"|reviewer|interviewer|rater|respondent|participant|applicant|candidate|borrower|buyer|seller"
    r"|guest|host|tenant|passenger|player|coach|assignee|donor|advis[eo]r|broker|worker|artist|who"
    r"|고객|환자|직원|사원|학생|회원|사용자|의사|교사|강사|기사|상담원|선수"
)
_NAME_HEADING = (
    rf"\b(first|last|full|given|family|middle|maiden|nick|sur|fore|{_ROLES}) ?(name|명|이름)$"
    r"|(성명|성함|담당자|작성자|신청자|구매자|수취인|주치의|氏名|姓名|担当者)명?$|^(vor|nach)name$"
)
_ROLE_HEADING = rf"\b({_ROLES}|(ed|en) (by|to))s?$|^(names?|nombre|nom|이름|名前)$"
_CONTACT_HEADING = (
    r"\b(e ?mail|(tele|cell ?|mobile ?)?phone|mobile|cell|tel|telefon|fax|msisdn|ssn|addr(ess)?)"
    r"( ?(number|num|no|\d))?$|(전화|연락처|휴대폰|핸드폰|주소|이메일)(번호)?$"
)
_SHORTEST_PHONE = 1_000_000

_TITLE = r"(mr|mrs|ms|miss|dr|prof)\.? "
# The locales whose lists of names are in Latin letters, and cover most of the world's.
_LOCALES = (
    "en_US", "en_GB", "en_IN", "en_IE", "en_NG", "en_PK", "es_ES", "es_MX", "pt_BR",
    "fr_FR", "de_DE", "it_IT", "nl_NL", "sv_SE", "pl_PL", "tr_TR",
)  # fmt: skip
# A common surname and two syllables, the last of which is not one that ends places and jobs.
_KOREAN_NAME = (
    r"[김이박최정강조윤장임한오서신권황안송전홍] ?[가-힣](?![구시동도군읍면점팀과부직업])[가-힣]"
)
_COMMONEST_KOREAN = ("김", "이", "박", "최")


def is_contact(label: str) -> bool:
    """Whether the text reaches or identifies someone, wherever it stands."""
    return _CONTACT.search(unicodedata.normalize("NFKC", label[:200])) is not None


def find_people(frame: pd.DataFrame, names: list[str], kinds: dict[str, str]) -> list[str]:
    """Those of these columns, of numbers or of labels, that stand for people."""
    return [
        name
        for name in names
        if (
            _holds_phone_numbers(frame, name)
            if kinds[name] == "number"
            else holds_people(frame[name])
        )
    ]


def _holds_phone_numbers(frame: pd.DataFrame, name: str) -> bool:
    if not re.search(_CONTACT_HEADING, _words(name)):
        return False
    numbers = frame[name].dropna().to_numpy()
    return bool(len(numbers) and not (numbers % 1).any() and np.median(numbers) > _SHORTEST_PHONE)


def holds_people(column: pd.Series) -> bool:
    heading = _words(str(column.name))
    every = column.cat.categories
    labels = every[:: 1 + len(every) // MOST_LABELS].tolist()
    if len(labels) < 2:
        return False
    return (
        _share(map(is_contact, labels)) >= 0.5
        or _are_contacts_by_heading(heading, labels)
        or re.search(_NAME_HEADING, heading) is not None
        or _are_names(labels, headed=re.search(_ROLE_HEADING, heading) is not None)
    )


def _are_contacts_by_heading(heading: str, labels: list[str]) -> bool:
    """`phone` may also hold yes and no, or makes; and `address`, districts."""
    if not re.search(_CONTACT_HEADING, heading):
        return False
    pattern = r"\d.*\w" if re.search("addr|주소", heading) else r"(\d\D{0,2}){7}"
    return _share(re.search(pattern, label[:200]) is not None for label in labels) >= 0.5


def _are_names(labels: list[str], headed: bool) -> bool:
    many = len(labels) >= MANY_PEOPLE
    if headed and many:
        return True
    if not headed and len(labels) < FEWEST_UNHEADED:
        return False
    labels = [_plain(label) for label in labels]
    korean = [label for label in labels if re.fullmatch(_KOREAN_NAME, label)]
    # Nearly half of all Koreans have one of four surnames, and few other words start with them.
    typical = _share(label.startswith(_COMMONEST_KOREAN) for label in labels) >= 0.2
    names = len(korean) if typical or headed else 0
    names += sum(_is_latin_name(label, headed or many) for label in labels)
    return names >= len(labels) * (SOME_OF_THEM if headed else MOST_OF_THEM)


def _is_latin_name(label: str, lenient: bool) -> bool:
    """Leniently, any part that is a name somewhere will do; Brown and Boston then pass too."""
    if re.match(rf"{_TITLE}\w\w", label):
        return True
    family, _, given = label.partition(", ")
    words = re.split(r"[ ._]+", f"{given} {family}".strip(" ."))
    if len(words) > 4 or not all(re.fullmatch(r"[a-z][a-z'-]*", word) for word in words):
        return False
    first, last = words[0], words[-1]
    if len(words) == 1:
        return first in _names("first", ("en_US",)) or (
            lenient and first in _names("last", ("en_US",)) | _names("first", _LOCALES)
        )
    known_first, known_last = first in _names("first", _LOCALES), last in _names("last", _LOCALES)
    if lenient:
        return known_first or known_last
    return (known_last and (known_first or len(first) == 1)) or first in _names("first", ("en_US",))


@cache
def _names(part: str, locales: tuple[str, ...]) -> frozenset[str]:
    """First or last names, from the lists that Faker keeps."""
    providers = (import_module(f"faker.providers.person.{locale}").Provider for locale in locales)
    return frozenset(_plain(name) for each in providers for name in getattr(each, f"{part}_names"))


def _plain(text: str) -> str:
    """In small letters of ordinary width, without accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text[:200]))
    return unicodedata.normalize("NFC", bare).casefold().strip()


def _words(heading: str) -> str:
    """salesRep, SALES_REP and Sales-Rep all become `sales rep`."""
    return " ".join(re.findall(r"[^\W_]+", _plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))))


def _share(flags: Iterable[bool]) -> float:
    return float(np.mean(list(flags)))
