"""The report's colours. Nothing is told by hue alone: every mark also has its name beside it."""

INK = "#1b2430"
SOFT = "#5a6472"
MIDDLE = "#76808c"
GREY = "#a9b1bb"
RULE = "#d9dde3"
GRID = "#e6e9ed"
WASH = "#f3f5f7"

# Dark, middling and pale, so that they stay apart in grey too.
VERDICTS = {"confirmed": "#2b76b5", "uncertain": "#e3a42f", "no_evidence": "#c9ced6"}
BANDS = VERDICTS | {"restating": "#9fc3e3"}
BACKGROUND, DEEP = MIDDLE, "#17497a"
UNCHOSEN = VERDICTS["no_evidence"]
METHODS = (
    *("#52647c", "#5545ad", "#17829c", "#1d7f5f", "#b9541a"),
    *("#767a1c", "#9c3f8e", "#a63d52", "#7a5230"),
)


def tint(colour: str, strength: float) -> str:
    """`#rrggbb` mixed with white; a strength of 1 leaves it as it is."""
    channels = (round(255 - strength * (255 - value)) for value in bytes.fromhex(colour[1:]))
    return "#" + bytes(channels).hex()


def bar_colour(colour: str) -> str:
    """Pale enough for a whisker to show on it."""
    return tint(colour, 0.75)
