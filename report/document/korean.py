"""Korean typesetting: particles that suit the word before them, and words kept on one line."""

import re
from typing import Literal

from markupsafe import Markup, escape

Ending = Literal["vowel", "rieul", "consonant"]

AFTER_VOWEL = {
    "은": "는", "이": "가", "을": "를", "과": "와", "으로": "로",
    "이다": "다", "이며": "며", "이고": "고", "이나": "나", "이라는": "라는",
}  # fmt: skip

# How digits, signs and English endings are read aloud. The first match decides.
READINGS: tuple[tuple[str, Ending], ...] = (
    (r"[178¹⁷⁸]$", "rieul"),
    (r"[036⁰³⁶₩]$", "consonant"),
    (r"[2459²⁴⁵⁹%$€]$", "vowel"),
    (r"[んン]$", "consonant"),
    (r"[ぁ-ヿ]$", "vowel"),
    # Initials are spelt out: a lone letter, a few capitals, or letters without a vowel.
    (r"((?<![A-Za-z])(?i:[b-df-hj-np-tv-xz]*[lr])|(?<![A-Z])[A-Z]{0,3}[LR])$", "rieul"),
    (r"(?i)[mn]$", "consonant"),
    (r"((?<![A-Za-z])(?i:[b-df-hj-np-tv-xz]+)|(?<![A-Z])[A-Z]{1,4})$", "vowel"),
    (r"(?i)le?$", "rieul"),
    (r"(?i)(ng|[aeiou][mn]e|ck|ook|(?<![aeiou])[aeiou][bcpt])$", "consonant"),
    (r"(?i)[a-z]$", "vowel"),
)


# Markup, and the text that becomes the PDF's title and bookmarks, is matched so as to be skipped.
IN_WORD = re.compile(
    r"(?s)(<head>.*?</head>|<svg.*?</svg>|<h2 id.*?</h2>|<h3.*?</h3>|<[^>]*>)"
    r"|(?:(?<=[\w%’)])|(?<=</var>)|(?<=</b>))(?=[가-힣])|(?<=[가-힣])(?=\()"
)


def keep_words_whole(page: str) -> str:
    """Does the work of `word-break: keep-all`, which WeasyPrint lacks, with word joiners."""
    return IN_WORD.sub(lambda match: match[1] or "\u2060", page)


def with_particle(word: str, particle: str) -> Markup:
    """`particle` is the form that follows a consonant, such as 은, 이, 을, 과 or 으로."""
    short = AFTER_VOWEL[particle]
    match _ending(escape(word).striptags()):
        case "vowel":
            particle = short
        case "rieul" if particle == "으로":
            particle = short
        case None if particle.endswith(short):
            particle = f"({particle[0]}){short}"
        case None:
            particle = f"{particle}({short})"
    return escape(word) + particle


def _ending(word: str) -> Ending | None:
    """None where the reading cannot be known, as with Chinese characters."""
    spoken = re.sub(r"(?<=\S)\s*\([^()]*\)$|[^\w%$€₩]+$|_+$", "", word)
    if spoken != word:
        return _ending(spoken)
    if "가" <= word[-1:] <= "힣":
        final = (ord(word[-1]) - ord("가")) % 28
        return "vowel" if final == 0 else "rieul" if final == 8 else "consonant"
    return next((ending for pattern, ending in READINGS if re.search(pattern, word)), None)
