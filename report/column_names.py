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
BIRTH = re.compile(r"(?i)birth|born|\bdob\b|생년|생일")
YEAR = re.compile(r"(?i)year|yr|jahr|año|année|년|년도|연도")
"""For the whole name, of the column that dates a panel."""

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
