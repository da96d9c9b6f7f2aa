"""What a column's name says about it. The reader and the study go by the same patterns."""

import re

ID = re.compile(r"(?i:(^|[\W_])id$)|[a-z]I[Dd]$")
"""As in id, store_id and storeId."""
IDENTIFIER = re.compile(
    rf"{ID.pattern}|(?i:(^|[^a-z])(id|uuid|key|no\.?)$|^id[^a-z]|^unnamed"
    r"|^(row\W?_?)?(row|idx|index|num)$|^row.?names?$)|^[A-Z]ID$|번호$"
)
"""Any name for what labels rows. Some of these also name measurements, as index and key do."""
CODE = re.compile(
    r"(?i:(^|[\W_])(zip\d?|fips|plz|(zip|post|postal)code|(?<!of.)code)$)"
    r"|[a-z](?<!Of)Code$|(우편번호|코드)$"
)
LATITUDE = re.compile(r"(?i)(^|[^a-z])lat(itude)?($|[^a-z])|latitude|위도")
LONGITUDE = re.compile(r"(?i)(^|[^a-z])(lon|long|lng)$|longitude|경도")
YEAR = re.compile(r"(?i)year|yr|jahr|año|année|년|년도|연도")
"""For the whole name, of the column that dates a panel."""

_ABOUT_BEGINNINGS = re.compile(
    r"birth|\b(born|dob|sign(ed)? ?up|join(ed|ing)?|hired?|hiring|regist\w+|enroll?(ed|ment)"
    r"|subscri\w+|since|first|founded|built|install\w*|opened|expir\w+)\b"
    r"|생년|생일|가입|입사|등록일|설립|준공|만료"
)
_ABOUT_YEARS = re.compile(
    r"(?<!per )\b(year|yr|built|founded|established|born|yob|vintage|season|cohort|since"
    r"|\w*jahr|año|année|anno)\b|(?<!per )year$|년|연도|年"
)


def words(name: str) -> str:
    """salesRep, SALES_REP and Sales-Rep all become `sales rep`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def names_years(name: str) -> bool:
    """As YearBuilt and model_yr do, and hours_per_year does not."""
    return _ABOUT_YEARS.search(words(name)) is not None


def dates_a_subject(name: str) -> bool:
    """As a birth date or a sign-up date does. It says who a row is, not when it was observed."""
    return _ABOUT_BEGINNINGS.search(words(name)) is not None
