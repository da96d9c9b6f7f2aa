"""The command that gives a report's results again."""

import json
import shlex
from typing import Any

from report.results import Results


def command_line(results: Results) -> str:
    data, market = results.data, results.market
    settings = dict(results.provenance.settings)
    settings.pop("data.target", None)
    if market:
        for implied in ("market.target", "data.time"):
            settings.pop(implied, None)
        words = ["market", market.ticker, "--now", market.issued.isoformat()]
    else:
        source = settings.pop("data.sample", None) or _file(data.source.name)
        # Joined to its flag, a name that starts with a dash is not taken for another flag.
        dashed = data.target.startswith("-")
        words = [
            "run",
            source,
            *([f"--target={data.target}"] if dashed else ["--target", data.target]),
        ]
    for key, value in settings.items():
        plain = isinstance(value, str) and value.isprintable() and value[:1] not in "[{\"'"
        words += ["--set", f"{key}={value if plain else _toml(value)}"]
    return shlex.join(["featreport", *words])


def _file(name: str) -> str:
    if name.startswith("-"):
        return f"./{name}"
    return {"": "data.csv", "stdin": "-"}.get(name, name)


def _toml(value: Any) -> str:
    """TOML spells text, numbers and lists as JSON does, and tables in its own way."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(value[key])}" for key in value) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
