#!/usr/bin/env python3
"""Times the scenarios in real/ and held_out/ beside their hand-tuned twins, and checks that every metric agrees.

The method is that of speed.py, on one thread: each contender gets as many trials as fill the same time, the best
of several runs counts, and times are CPU times for the whole process. Set-up is the time of a run of 100 trials.
"""

import argparse
import json
import math
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from speed import HERE, ROOT, Timing, build, build_twins, measure, row, run

GROUPS = {"real": "those tuned on", "held_out": "those held out"}
CHUNK = 1_000
SET_UP_TRIALS = 100
# A mean of fewer values is too far from normal to test.
FEWEST = 200


@dataclass
class Metric:
    mean: float
    # The share of the trials that recorded it.
    recorded: float
    deviation: float = math.nan


# The metrics of a run, by its number of trials, which decides them.
Figures = dict[int, dict[str, Metric]]


@dataclass
class Contest:
    binary: str
    twins: str
    seconds: float
    repeats: int

    def oddsmith(self, path: Path) -> tuple[Timing, dict[str, Metric], float]:
        """The best run, its metrics and the set-up time."""
        figures: Figures = {}

        def contender(file: str, trials: int, threads: int) -> Timing:
            command = [self.binary, "run", file, "--trials", str(trials), "--threads", str(threads), "--format", "json"]
            timing, output = run(command, trials, {})
            (result,) = json.loads(output)["runs"]
            if result["trials"] != trials:
                sys.exit(f"{file}: oddsmith ran {result['trials']} trials of {trials}")
            figures[trials] = {name: Metric(m["mean"], m["recorded"], m["sd"]) for name, m in result["metrics"].items()}
            return timing

        set_up = min(contender(str(path), SET_UP_TRIALS, 1).cpu for _ in range(self.repeats))
        # Runs are lengthened where set-up would be more than a fifth of one.
        best = measure(contender, str(path), 1, max(self.seconds, 10 * set_up), self.repeats, CHUNK)
        return best, figures[best.trials], set_up

    def twin(self, path: Path) -> tuple[Timing, dict[str, Metric]]:
        figures: Figures = {}

        def contender(name: str, trials: int, _threads: int) -> Timing:
            timing, output = run([self.twins, name, str(trials)], trials, {})
            lines = (line.split() for line in output.splitlines())
            figures[trials] = {metric: Metric(float(mean), int(count) / trials) for metric, mean, count in lines}
            return timing

        best = measure(contender, path.stem, 1, self.seconds, self.repeats, CHUNK)
        return best, figures[best.trials]

    def compare(self, path: Path) -> list[float]:
        """Prints a scenario's row, and gives its speed as a multiple of the twin's: with set-up, and without."""
        ours, our_metrics, set_up = self.oddsmith(path)
        tuned, their_metrics = self.twin(path)
        checked = check_metrics(path.stem, our_metrics, ours.trials, their_metrics, tuned.trials)
        running = 1e9 * (ours.cpu - set_up) / (ours.trials - SET_UP_TRIALS)
        ratios = [tuned.cpu_each / ours.cpu_each, tuned.cpu_each / running]
        lines = len(path.read_text(encoding="utf-8").splitlines())
        times = [f"{timing.cpu_each:,.0f}" for timing in (ours, tuned)]
        row([path.stem, str(lines), *times, *(f"{ratio:.2f}x" for ratio in ratios), f"{set_up:.3f}", str(checked)])
        return ratios


def check_metrics(name: str, ours: dict[str, Metric], trials: int, theirs: dict[str, Metric], their_trials: int) -> int:
    """Stops unless each mean, and each share of trials recorded, agrees to five standard errors. Gives how many did."""

    def check(what: str, value: float, other: float, deviation: float, share: float) -> None:
        weight = (1 / trials + 1 / their_trials) / share
        # The second term allows for an outcome so rare that oddsmith met none, and found no deviation.
        if abs(value - other) > 5 * deviation * math.sqrt(weight) + 5 * weight:
            sys.exit(f"{name}: for {what}, oddsmith finds {value} where the twin finds {other}")

    for metric in theirs.keys() - ours.keys():
        if theirs[metric].mean != 0 and theirs[metric].recorded * trials >= FEWEST:
            sys.exit(f"{name}: oddsmith does not record {metric}")
    common = [metric for metric in ours if ours[metric].recorded * min(trials, their_trials) >= FEWEST]
    for metric in common:
        if metric not in theirs:
            sys.exit(f"{name}: the twin does not record {metric}")
        mine, other = ours[metric], theirs[metric]
        share = mine.recorded
        check(f"the share that records {metric}", share, other.recorded, math.sqrt(share * (1 - share)), 1)
        check(metric, mine.mean, other.mean, mine.deviation, share)
    return len(common)


def main() -> None:
    groups = {title: sorted((HERE / folder).glob("*.odds")) for folder, title in GROUPS.items()}
    known = [path.stem for paths in groups.values() for path in paths]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=known, help="scenarios to time (default: all)")
    parser.add_argument("--oddsmith", help="the binary to time (default: a fresh release build)")
    parser.add_argument("--seconds", type=float, default=2, help="the length of one run")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each contender")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no scenario {min(unknown)}: there are {', '.join(known)}")
    contest = Contest(options.oddsmith or build(ROOT, "oddsmith"), build_twins("real"), options.seconds, options.repeats)
    print("Times are nanoseconds of CPU time a trial, on one thread. Speed is a multiple of the tuned twin's.\n")
    heads = ["scenario", "lines", "oddsmith", "tuned Rust", "speed", "without set-up", "set-up, s", "metrics checked"]
    row(heads)
    row(["---"] * len(heads))
    for title, paths in groups.items():
        ratios = [contest.compare(path) for path in paths if path.stem in options.names]
        if len(ratios) == len(paths):
            means = (f"{statistics.geometric_mean(column):.2f}x" for column in zip(*ratios))
            row([f"geometric mean of {title}", "", "", "", *means, "", ""])


if __name__ == "__main__":
    main()
