"""Recognises columns and labels that stand for people, whom a forwarded report must not name."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from report.column_names import words
from report.study.personal_names import count_names, is_common_full_name, plain

MOST_LABELS = 200
"""A column is judged on this many of its labels, evenly spread."""
MOST_OF_THEM, SOME_OF_THEM = 0.6, 0.25
"""The share of labels that must look like names: alone, and under a heading such as `agent`."""
FEWEST_UNHEADED = 4
"""Fewer labels prove nothing alone: Austin, Charlotte and Florence may well be cities."""
MANY_PEOPLE = 20
"""Under `customer`, this many different labels are customers and not kinds of customer."""

_REACHES = (
    r"[^\s@]@[\w-]+(\.[\w-]+)*\.[a-z]{2,}",  # an e-mail address, also inside other text
    r"^\+\d(?:[ ().-]{0,2}\d){7,14}$",  # an international phone number
    r"^(1[ .-])?(\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}( ?(x|ext\.?) ?\d+)?$",  # American
    r"^\(?0\d{1,4}\)?[ ./-](?:\d[ .-]?){6,9}\d$|^01[016-9]\d{7,8}$",  # with a trunk prefix
    r"^\d{3}-\d\d-\d{4}$|^\d{6}-[1-8][\d*]{6}$",  # US and Korean personal numbers
)
_STREET = (
    r"street|st|avenue|ave|road|rd|lane|ln|drive|dr|boulevard|blvd|court|ct|way|place|pl"
    r"|terrace|close|crescent|square"
)
# These have look-alikes, such as the version 10.0.1.2. One digit is too often 4 wheel drive.
_LOCATES = (
    r"^@\w{2,}$",  # a handle
    r"^[1-9]\d\d?(\.\d{1,3}){3}$",  # an IP address
    rf"^\d\d+[a-z]?,? (\S+ ){{1,3}}({_STREET})\.?(,|$| (apt|suite|unit|#))",  # a house
    r"(stra(ss|ß)e|str\.|[가-힣\d][로길]) \d+(-\d+)?[a-z]?(,| \(|$| .*\d호)|\d+동 ?\d+호",
    r"[시군구읍면] \w+[동리] \d+(-\d+)?(번지)?( |$)",  # a Korean lot
)

_ROLES = (
    r"customer|client|patient|employee|staff|student|pupil|member|user|person|people|contact|owner"
    r"|agent|rep|representative|sales ?(person|man|woman)|manager|supervisor|doctor|physician"
    r"|surgeon|nurse|teacher|instructor|tutor|driver|cashier|clerk|operator|technician|author"
    r"|reviewer|interviewer|rater|respondent|participant|applicant|candidate|borrower|buyer|seller"
    r"|guest|host|tenant|passenger|player|coach|assignee|donor|advis[eo]r|broker|worker|artist"
    r"|고객|환자|직원|사원|학생|회원|사용자|의사|교사|강사|기사|상담원|선수"
)
_NAME_HEADING = (
    rf"\b(first|last|full|given|family|middle|maiden|nick|sur|fore|{_ROLES}) ?(name|명|이름)$"
    r"|(성명|성함|담당자|작성자|신청자|구매자|수취인|주치의|氏名|姓名|担当者)명?$|^(vor|nach)name$"
)
_ROLE_HEADING = rf"\b({_ROLES}|(ed|en) (by|to))s?$"
_BARE_NAME_HEADING = r"names?|nombre|nom|이름|名前"
_CONTACT_HEADING = (
    r"\b(e ?mail|(tele|cell ?|mobile ?)?phone|mobile|cell|tel|telefon|fax|msisdn|ssn|addr(ess)?)"
    r"( ?(number|num|no|\d))?$|(전화|연락처|휴대폰|핸드폰|주소|이메일)(번호)?$"
)
_SHORTEST_PHONE = 1_000_000

_THING_HEADING = (
    r"\b(city|town|state|county|country|region|district|neighbou?rhood|location|branch|store|site"
    r"|brand|make|product|model|team|school|station)( name)?$"
)
"""Places and brands are often named after people."""


def is_contact(label: str) -> bool:
    """Whether the text is surely a way to reach or to look up someone."""
    return re.search("|".join(_REACHES), plain(label)) is not None


def points_to_someone(label: str, heading: str) -> bool:
    """For one label among ordinary ones, which must therefore be beyond doubt."""
    if is_contact(label) or _is_address(label):
        return True
    return not re.search(_THING_HEADING, plain(words(heading))) and is_common_full_name(label)


def _is_address(label: str) -> bool:
    return re.search("|".join(_LOCATES), plain(label)) is not None


def find_people(frame: pd.DataFrame, names: list[str], kinds: dict[str, str]) -> list[str]:
    """Those of these columns, of numbers or of labels, that stand for people."""
    # A wide table has thousands of numbers, and only a heading can make one a phone number.
    suspects = (
        n for n in names if kinds[n] != "number" or re.search(_CONTACT_HEADING, plain(words(n)))
    )
    return [name for name in suspects if holds_people(frame[name])]


def holds_people(column: pd.Series) -> bool:
    heading = plain(words(str(column.name)))
    if column.dtype.kind == "f":
        numbers = column.dropna().to_numpy()
        long = len(numbers) and not (numbers % 1).any() and np.median(numbers) > _SHORTEST_PHONE
        return bool(long and re.search(_CONTACT_HEADING, heading))
    every = column.cat.categories
    labels = every[:: 1 + len(every) // MOST_LABELS].tolist()
    if len(labels) < 2:
        return False
    return (
        _share(is_contact(label) or _is_address(label) for label in labels) >= 0.5
        or _are_contacts_by_heading(heading, labels)
        or re.search(_NAME_HEADING, heading) is not None
        or _are_names(labels, heading)
    )


def _are_contacts_by_heading(heading: str, labels: list[str]) -> bool:
    """`phone` may also hold yes and no, or makes; and `address`, districts."""
    if not re.search(_CONTACT_HEADING, heading):
        return False
    pattern = r"\d.*\w" if re.search("addr|주소", heading) else r"(\d\D{0,2}){7}"
    return _share(re.search(pattern, label[:200]) is not None for label in labels) >= 0.5


def _are_names(labels: list[str], heading: str) -> bool:
    role, many = re.search(_ROLE_HEADING, heading), len(labels) >= MANY_PEOPLE
    if role and many:
        return True
    if role or re.fullmatch(_BARE_NAME_HEADING, heading):
        return count_names(labels, lenient=True) >= max(2, SOME_OF_THEM * len(labels))
    if len(labels) < FEWEST_UNHEADED or re.search(_THING_HEADING, heading):
        return False
    return count_names(labels, lenient=many) >= MOST_OF_THEM * len(labels)


def _share(flags: Iterable[bool]) -> float:
    return float(np.mean(list(flags)))
