PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test lint slow-test bench calibrate picture pango

demo: .venv/installed pango
	$(BIN)/featreport run diabetes -o output

test: .venv/installed-dev pango
	$(BIN)/pytest -q -n auto -m "not slow"

slow-test: .venv/installed-dev pango
	$(BIN)/pytest -q -n auto -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev pango
	$(BIN)/python -m benchmarks.speed

calibrate: .venv/installed-dev
	$(BIN)/python -m benchmarks.calibration
	$(BIN)/python -m benchmarks.plasmodes
	$(BIN)/python -m benchmarks.peers
	$(BIN)/python -m benchmarks.boosting
	$(BIN)/python -m benchmarks.coverage ../shared/data/prices
	$(BIN)/python -m benchmarks.forest

picture: demo
	pdftoppm -png -r 90 -singlefile output/report.pdf docs/first-page

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) -e ".[dev]"
	touch $@

# WeasyPrint needs Pango and LightGBM needs OpenMP, which pip cannot install.
pango: .venv/installed
	@$(BIN)/python -c "import weasyprint, lightgbm" >/dev/null 2>&1 || { \
	  sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	  if command -v apt-get >/dev/null; then $$sudo apt-get update -qq && \
	    $$sudo apt-get install -y -qq libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 libgomp1; \
	  elif command -v dnf >/dev/null; then $$sudo dnf install -y pango libgomp; \
	  elif command -v pacman >/dev/null; then $$sudo pacman -S --noconfirm pango; \
	  elif command -v brew >/dev/null; then brew install pango libomp; \
	  else echo "Install Pango with your system's package manager, then run make again."; exit 1; \
	  fi; }
