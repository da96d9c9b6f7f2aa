"""`featreport run`, `render` and `init`."""

import json
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from report.cli.options import OutputFlags, StudyFlags
from report.cli.terminal import progress_display, say
from report.delivery.folder import REPORT_FILES, check_writable, write_files, write_report
from report.errors import ReportError, UserError

if TYPE_CHECKING:
    from report.config import Config
    from report.render import Renderer
    from report.results import Results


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
    from report import pipeline
    from report.render import Renderer

    folder, source = config.output.dir, config.data.path
    check_writable(folder)
    if source and source.resolve() in [(folder / name).resolve() for name in REPORT_FILES]:
        raise UserError(f"The report would overwrite {source}. Choose another folder with -o.")
    pipeline.check(config)
    with ExitStack() as stack:
        with progress_display() as progress:
            # A file is checked first; the PDF process then warms up while scikit-learn loads.
            dataset = pipeline.load_dataset(config, now) if source else None
            config = pipeline.with_columns_as_read(config, dataset) if dataset else config
            renderer = stack.enter_context(Renderer(config.output))
            dataset = dataset or pipeline.load_dataset(config, now)
            results = pipeline.analyze(dataset, config, progress)
            del dataset  # a large table need not stay in memory beside its documents
            progress("Writing", 1, 1)
            paths = pipeline.publish(results, folder, renderer)
        _close(results, paths, renderer)
        if config.mail:
            from report.daily.post import mail_report

            mail_report(results, paths, renderer, config.mail)
    return 1 if results.failed else 0


def render(results: Path, /, *, flags: OutputFlags | None = None) -> None:
    """Make a report's documents again, in another language or look, without refitting.

    Parameters
    ----------
    results
        A results.json, or its folder. The documents go beside it unless -o is given.
    """
    from report.config.load import load_config
    from report.render import Renderer
    from report.results import Results

    results = results / "results.json" if results.is_dir() else results
    overrides = {"output.dir": results.parent} | (flags or OutputFlags()).overrides()
    if others := [key for key in overrides if not key.startswith("output.")]:
        raise UserError(f"render does not refit, so it cannot change {others[0]}. Use run.")
    output = load_config(None, overrides).output
    check_writable(output.dir)
    with Renderer(output) as renderer:
        stored = Results.read(results)
        files = renderer.documents(stored)
        if (output.dir / "results.json").resolve() == results.resolve():
            del files["results.json"]
        write = write_report if "results.json" in files else write_files
        _close(stored, write(output.dir, files), renderer)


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
    if file.exists():
        raise UserError(f"{file} exists already. Give another name, or remove it.")
    write_files(file.parent, {file.name: text.encode()})
    say(f"Wrote {file}. Edit it, then: featreport run {file}")


def _close(results: "Results", paths: list[Path], renderer: "Renderer") -> None:
    say("\n".join([*renderer.summary(results), "", *map(str, paths)]))
    if renderer.problem:
        raise ReportError(renderer.problem)
