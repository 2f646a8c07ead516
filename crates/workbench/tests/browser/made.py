"""The program and the workbench under test, and the reports that the browsers open.

    pip install -r crates/workbench/tests/browser/requirements.txt
    crates/workbench/build
    python -m unittest discover crates/workbench/tests/browser

ODDSMITH names the program (default: build it with cargo), and WORKBENCH the page (default: where
crates/workbench/build left it). CHROMIUM, CHROMEDRIVER, FIREFOX and GECKODRIVER name the browsers and their drivers
(default: on PATH).
"""

import functools
import json
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

SCENARIO = """
## <img src=x onerror=alert(1)> and *emphasis*
title "<b>Loot</b> </script>"
param bonus = 0 in 0..3
param armor = 7 in 5..10
let roll = 2d6
say "<i>rolled</i> {roll}"
record roll
record hits = roll + bonus >= armor
record loot = pick(["</script><b>", "=1+1", "épée", "A label that is far too long to fit beside a bar on any phone"])
for round in 1..4 { record left[round] = 20 - round * d4 }
sweep bonus in 0..3, armor in 5..10
sensitivity prob(hits)
expect prob(hits) > 50%
"""

CONCLUDED = """
title "Is the bonus worth having?"
param bonus as "Attack bonus" = 5 in 0..10
## Assumed: what the blow must reach.
param armor = 15 in 10..20
record hits as "Blow lands" = d20 + bonus >= armor
sweep bonus in 0..2 show hits
conclude "With no bonus, {prob(hits) with (bonus = 0)} of blows land."
robustness prob(hits) > 42%
"""


def tool(variable: str, *names: str) -> str:
    found = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
    if not found:
        raise RuntimeError(f"install {names[0]}, or name it in {variable}")
    return str(Path(found).absolute())


@functools.cache
def program() -> str:
    if named := os.environ.get("ODDSMITH"):
        return str(Path(named).resolve())
    command = ["cargo", "build", "--quiet", "--package", "oddsmith", "--message-format", "json"]
    built = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True)
    return next(path for line in built.stdout.splitlines() if (path := json.loads(line).get("executable")))


def workbench() -> Path:
    page = Path(os.environ.get("WORKBENCH") or ROOT / "target" / "workbench" / "index.html").resolve()
    if not page.exists():
        raise RuntimeError("run crates/workbench/build, or name the page in WORKBENCH")
    return page


def reports(folder: Path) -> tuple[Path, Path]:
    """The pages of a scenario without conclusions and of one with them, under one index."""
    (folder / "game").mkdir()
    (folder / "game" / "loot.odds").write_text(SCENARIO, encoding="utf-8")
    (folder / "game" / "bonus.odds").write_text(CONCLUDED, encoding="utf-8")
    subprocess.run([program(), "run", "game"], cwd=folder, capture_output=True, check=True)
    return folder / "reports" / "loot" / "report.html", folder / "reports" / "bonus" / "report.html"


@contextmanager
def watching(folder: Path, path: str) -> Iterator[None]:
    """Starts once the first report is written, and ends with Ctrl-C."""
    command = [program(), "run", path, "--watch"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as watch:
        try:
            assert b"Watching" in watch.stderr.readline()
            yield
        finally:
            watch.send_signal(signal.SIGINT)
