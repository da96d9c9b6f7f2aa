"""The package works away from the checkout, with only the dependencies that it declares."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_from_a_wheel_and_from_git(tmp_path):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    run("git", "clone", "--quiet", ROOT, "clone")
    run(sys.executable, "-m", "build", "--outdir", "dist", "clone")
    venv.create(tmp_path / "env", with_pip=True)
    pip = [tmp_path / "env/bin/pip", "--quiet"]
    sources = {
        "wheel": next(tmp_path.glob("dist/*.whl")),
        "git": f"git+{(tmp_path / 'clone').as_uri()}",
    }
    for name, source in sources.items():
        run(*pip, "install", "-c", ROOT / "constraints.txt", source)
        run(tmp_path / "env/bin/featreport", "run", "diabetes", "-o", name)
        assert (tmp_path / name / "report.pdf").read_bytes().startswith(b"%PDF")
        run(*pip, "uninstall", "--yes", "featreport")
