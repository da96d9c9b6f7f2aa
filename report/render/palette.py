"""The report's colours. The hues are Paul Tol's, darkened where they must carry text."""

INK = "#1b2430"
SOFT = "#5a6472"
MIDDLE = "#76808c"
GREY = "#a9b1bb"
RULE = "#d9dde3"
WASH = "#f3f5f7"

# Dark, middling and pale, so that they stay apart in grey too.
VERDICTS = {"confirmed": "#0f5a94", "uncertain": "#dd9a22", "no_evidence": "#c9ced6"}
METHODS = ("#46566b", "#44349a", "#2481a8", "#1f8272", "#2a7a3a", "#7d7a1f", "#9c3f8e", "#a63d52")


def tint(colour: str, strength: float) -> str:
    """`#rrggbb` mixed with white; a strength of 1 leaves it as it is."""
    channels = (round(255 - strength * (255 - value)) for value in bytes.fromhex(colour[1:]))
    return "#" + bytes(channels).hex()
