#!/usr/bin/env python3
"""Times two large studies through the command line.

A 10,000-point sweep of each headline scenario is run at 100,000 trials a point, and at 100, which shows the cost of
setting up. A search over 5,000 builds is timed beside the mean over the same builds, which runs each in full.
Times are CPU times of the whole process. The search decides the exit status.
"""

import argparse
import json
import subprocess
import sys

from speed import ROOT, run

DUEL, TRIAGE = "gieden/control_duel", "gieden/healing_triage"
FIREBALL = "elethian/fireball_penalties"
SWEEPS = [
    (DUEL, ["attacker_resistance=1..100", "defender_resistance=1..100"]),
    (TRIAGE, ["resistance=1..100", "dots=1..10", "casualties=3..12"]),
    (FIREBALL, ["skill=6..30", "penalty=-19..0", "field=0..4", "eleth=1..4"]),
    (DUEL, ["attacker_dots=1..10", "defender_dots=1..10", "defender_resistance=1..100"]),
    (TRIAGE, ["severed_share=1%..100% step 1%", "dots=1..10", "casualties=3..12"]),
    (FIREBALL, ["skill=6..30", "penalty=-19..0", "attempts=1..20"]),
    (TRIAGE, ["dots=1..10", "casualties=1..100", "gather_rounds=0..9"]),
]
SWEEP_TRIALS = 100_000
BUILDS = "for attacker_dots in 1..10 for defender_dots in 1..10 for attacker_resistance in 1..50"
FIGURE = "prob(attacker_wins) - attacker_dots / 20 + defender_dots / 20 - attacker_resistance / 200"


def command(scenario: str, trials: int, options: list[str]) -> list[str]:
    file = ROOT / "scenarios" / f"{scenario}.odds"
    program = ROOT / "target/release/oddsmith"
    return [str(program), "run", str(file), "--trials", str(trials), *options]


def oddsmith(scenario: str, trials: int, options: list[str]) -> tuple[float, str]:
    """CPU seconds and the output."""
    timing, output = run(command(scenario, trials, options), trials, {})
    return timing.cpu, output


def sweep(scenario: str, axes: list[str]) -> None:
    options = ["--format", "csv", *(word for axis in axes for word in ("--sweep", axis))]
    whole, _ = oddsmith(scenario, SWEEP_TRIALS, options)
    short, _ = oddsmith(scenario, 100, options)
    print(f"{scenario} over {', '.join(axes)}: {whole:.2f} s, and {short:.2f} s at 100 trials.")


def search(trials: int) -> bool:
    def timed(gather: str) -> float:
        study = f"stat answer = {gather}({FIGURE} {BUILDS})"
        seconds, output = oddsmith(DUEL, trials, ["--format", "json", "--study", study])
        print(f"  {gather}: {seconds:.2f} s, {json.loads(output)['runs'][0]['stats']['answer']['value']:.4f}")
        return seconds

    print(f"5,000 builds of {DUEL} at {trials:,} trials:")
    share = timed("max") / timed("mean")
    print(f"  The search costs {share:.1%} of running each in full (goal: at most 20%).")
    return share <= 1 / 5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1_000_000, help="for each build of the search")
    trials = parser.parse_args().trials
    subprocess.run(
        ["cargo", "build", "--release", "--quiet", "-p", "oddsmith"],
        cwd=ROOT,
        check=True,
    )
    for scenario, axes in SWEEPS:
        sweep(scenario, axes)
    return int(not search(trials))


if __name__ == "__main__":
    sys.exit(main())
