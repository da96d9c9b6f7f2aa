"""`featreport run`, `render` and `init`."""

import json
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from report.cli.options import OutputFlags, StudyFlags
from report.cli.terminal import progress_display, say
from report.delivery.folder import check_folder, write_files, write_new_file
from report.errors import UserError

if TYPE_CHECKING:
    from report.config import Config
    from report.results import Results
    from report.writers import Renderer


def run(
    source: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    flags: StudyFlags | None = None,
) -> int:
    """Report on a table.

    Parameters
    ----------
    source
        A data file (- for standard input), a TOML config, or a bundled config such as diabetes.
    """
    from report.config.load import load_source

    return make_report(load_source(source, (flags or StudyFlags()).overrides()), datetime.now(UTC))


def make_report(config: "Config", now: datetime) -> int:
    from report import jobs
    from report.writers import Renderer, file_names

    check_folder(config.output.dir, file_names(config.output))
    jobs.check(config)
    with ExitStack() as stack:
        with progress_display() as progress:
            # A file is checked first; the PDF process then warms up while scikit-learn loads.
            analysis = jobs.prepare(config, now) if config.data.path else None
            renderer = stack.enter_context(Renderer(config.output))
            results = (analysis or jobs.prepare(config, now))(progress)
            del analysis  # a large table need not stay in memory beside its documents
            progress("Writing", 1, 1)
            made = renderer.files(results)
        with made as files:
            _deliver(results, files, renderer)
        if config.mail:
            from report.market.daily.post import mail_report

            mail_report(results, files, renderer.wording, config.mail)
    return 0 if results.complete else 1


def render(results: Path, /, *, flags: OutputFlags | None = None) -> None:
    """Make a report's documents again, in another language or look, without refitting.

    Parameters
    ----------
    results
        A results.json, or its folder. The documents go beside it unless -o is given.
    """
    from report.config.load import load_config
    from report.results import Results
    from report.writers import Renderer, file_names

    results = results / "results.json" if results.is_dir() else results
    overrides = {"output.dir": results.parent} | (flags or OutputFlags()).overrides()
    if others := [key for key in overrides if not key.startswith("output.")]:
        raise UserError(f"render does not refit, so it cannot change {others[0]}. Use run.")
    output = load_config(None, overrides).output
    stored = Results.read(results)
    check_folder(output.dir, file_names(output, predictions=False))
    with Renderer(output) as renderer, renderer.files(stored) as files:
        if (output.dir / "results.json").resolve() == results.resolve():
            files["results.json"] = results.read_bytes()
        _deliver(stored, files, renderer)


def init(file: Path = Path("featreport.toml"), /) -> None:
    """Write a commented config to start from.

    Parameters
    ----------
    file
        The config to write; or a data file, for which featreport.toml is written.
    """
    from report.config.load import bundled_configs

    text = bundled_configs()["diabetes"].read_text(encoding="utf-8")
    if file.is_file() and file.suffix.lower() != ".toml":
        source = f"path = {json.dumps(file.as_posix(), ensure_ascii=False)}"
        text = text.replace('sample = "diabetes"', source).replace(
            'target = "progression"', '# target = "COLUMN"'
        )
        file = Path("featreport.toml")
    if file.suffix.lower() != ".toml":
        raise UserError(f"{file} is neither a data file nor a name that ends in .toml.")
    write_new_file(file, text.encode())
    say(f"Wrote {file}. Edit it, then: featreport run {file}")


def _deliver(results: "Results", files: dict[str, bytes], renderer: "Renderer") -> None:
    written = write_files(renderer.output.dir, files)
    say("\n".join([*renderer.summary(results), "", *map(str, written.paths)]))
    if written.earlier:
        say(written.news)
