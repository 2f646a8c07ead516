#!/usr/bin/env python3
"""Times the shapes of scenario whose cost could grow far faster than their size, each beside a smaller case.

Times are CPU times for the whole process, and the best of several runs counts. Runs have one thread, except that
the sweep has every default.
"""

import argparse
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from speed import HERE, ROOT, build, row

EFFECTS = """\
param size = 60
type Effect { turns = 0, harm = 0 }
type Fighter { hp = 30, effects = [] }
var red = [Fighter() for i in 1..size]
var blue = [Fighter() for i in 1..size]
fn tick(fighter) {
  for effect in fighter.effects { fighter.hp -= effect.harm; effect.turns -= 1 }
  fighter.effects = [effect for effect in fighter.effects if effect.turns > 0]
}
fn strike(foes) {
  let at = d(size)
  foes[at].hp -= d6
  if chance(30%) { foes[at].effects = join(foes[at].effects, [Effect(turns: d3, harm: d2)]) }
}
var rounds = 0
while any(f.hp > 0 for f in red) and any(f.hp > 0 for f in blue) and rounds < 20 {
  rounds += 1
  for f in red { if f.hp > 0 { tick(f); strike(blue) } }
  for f in blue { if f.hp > 0 { tick(f); strike(red) } }
}
record left = count(f.hp > 0 for f in red)
"""

ARMIES = """\
const size = 400
type Fighter { hp = 12, ac = 12 }
var red = [Fighter() for i in 1..size]
var blue = [Fighter() for i in 1..size]
fn attack(foes) {
  let alive = [i for i in 1..size if foes[i].hp > 0]
  if len(alive) == 0 { return }
  let target = pick(alive)
  if d20 >= foes[target].ac { foes[target].hp -= d8 }
}
var rounds = 0
while any(f.hp > 0 for f in red) and any(f.hp > 0 for f in blue) {
  rounds += 1
  for f in red { if f.hp > 0 { attack(blue) } }
  for f in blue { if f.hp > 0 { attack(red) } }
}
record rounds
"""


def units(rows: int) -> str:
    """A table in which no two of the first 1,200 rows have the same dice."""
    sides = [4, 6, 8, 10, 12, 20]
    return "Name,Damage\n" + "".join(
        f"Unit {at},{1 + at % 10}d{sides[at // 10 % 6]}+{at // 60}\n" for at in range(rows)
    )


def nested_calls(depth: int) -> str:
    """Each function calls the one below in two places, so inlining them all would double the code at each level."""
    calls = (f"fn f{at + 1}(x) {{ if d6 > 3 {{ f{at}(x) }} else {{ f{at}(x + 1) }} }}\n" for at in range(depth))
    return "fn f0(x) { x + d2 }\n" + "".join(calls) + f"record total = f{depth}(0)\n"


def jobs(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Writes each job's files in turn, and gives its title and the arguments of `oddsmith run`."""

    def job(title: str, text: str, trials: int, *more: str) -> tuple[str, list[str]]:
        (folder / "timed.odds").write_text(text, encoding="utf-8")
        options = ["--trials", str(trials), "--threads", "1", "--format", "json", *more]
        return f"{title}, {trials:,} trials", [str(folder / "timed.odds"), *options]

    for fighters in (12, 120):
        yield job(f"A list of effects in each of {fighters} fighters", EFFECTS, 10_000, f"--set=size={fighters // 2}")
    for trials in (100, 1_000):
        yield job("400 a side", ARMIES, trials)
    for rows in (100, 1_000):
        (folder / "units.csv").write_text(units(rows), encoding="utf-8")
        text = 'table units = "units.csv"\nrecord damage = roll(pick(units).damage)\n'
        yield job(f"`roll(pick(units).damage)` on {rows:,} rows", text, 1_000_000)
    for depth in (8, 16, 20):
        yield job(f"Calls {depth} deep", nested_calls(depth), 100_000)
    sweep = ["--sweep", "count_2=1..8"]
    yield f"`day.odds {' '.join(sweep)}`", [str(HERE / "real/day.odds"), *sweep, "--out", str(folder / "report")]


def cpu_so_far() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], repeats: int, limit: float) -> str:
    """The best time in seconds, or why there is none. A long run is not repeated."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 5:
        start = cpu_so_far()
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=limit, check=False)
        except subprocess.TimeoutExpired:
            return f"stopped after {limit:g} s"
        if done.returncode != 0:
            return "failed: " + done.stderr.strip().partition("\n")[0]
        times.append(cpu_so_far() - start)
    return f"{min(times):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], help="time only jobs with one of these in their title")
    parser.add_argument("--oddsmith", help="the binary to time (default: a fresh release build)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each job")
    parser.add_argument("--limit", type=float, default=60, help="the seconds after which a run is stopped")
    options = parser.parse_args()
    binary = options.oddsmith or build(ROOT, "oddsmith")
    row(["job", "CPU seconds"])
    row(["---", "---"])
    with tempfile.TemporaryDirectory() as folder:
        for title, arguments in jobs(Path(folder)):
            if any(word in title for word in options.words):
                row([title, timed([binary, "run", *arguments], options.repeats, options.limit)])


if __name__ == "__main__":
    main()
