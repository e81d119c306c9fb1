"""Mean test accuracy, log loss and refusals of `mfld train` over a folder of NAME.train.csv and NAME.test.csv pairs.

python3 benches/accuracy.py FOLDER [--seeds 5] [--change KIND] [-- OPTIONS FOR mfld train]
"""

import argparse
import csv
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
NOISE_COLUMNS = 64

Rows = list[list[float]]
# Takes the training rows and the test rows, and changes them in place.
Change = Callable[[Rows, Rows, random.Random], None]


class Scores(NamedTuple):
    accuracy: float
    log_loss: float
    refused: float

    def __str__(self) -> str:
        return f"{self.accuracy:6.2f}   log loss {self.log_loss:.4f}   refused {self.refused:5.2f}"


def standardise(train: Rows, test: Rows, then: Callable[[float], float]) -> None:
    for index, column in enumerate(zip(*train, strict=True)):
        mean, deviation = statistics.fmean(column), statistics.pstdev(column) or 1.0
        for row in train + test:
            row[index] = then((row[index] - mean) / deviation)


def add_noise(train: Rows, test: Rows, generator: random.Random) -> None:
    for row in train + test:
        row.extend(generator.gauss(0, 1) for _ in range(NOISE_COLUMNS))


def add_glitch(train: Rows, _test: Rows, generator: random.Random) -> None:
    row = generator.choice(train)
    row[:] = [1e9] * len(row)


def add_offset(train: Rows, test: Rows, _generator: random.Random) -> None:
    for row in train + test:
        row[:] = [value + 1e6 for value in row]


def make_log_normal(train: Rows, test: Rows, _generator: random.Random) -> None:
    standardise(train, test, lambda value: math.exp(min(1.5 * value, 60)))


CHANGES: dict[str, Change] = {
    "noise": add_noise,
    "glitch": add_glitch,
    "offset": add_offset,
    "log-normal": make_log_normal,
}


def changed(pair: list[Path], change: Change, folder: Path) -> list[Path]:
    """Writes the two files again with their features changed. The label is the last column."""
    tables = [list(csv.reader(path.read_text().splitlines()))[1:] for path in pair]
    train, test = ([[float(cell) for cell in row[:-1]] for row in table] for table in tables)
    change(train, test, random.Random(0))
    for path, table, rows in zip(pair, tables, (train, test), strict=True):
        with (folder / path.name).open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*(f"x{index}" for index in range(len(rows[0]))), "label"])
            writer.writerows([*row, old[-1]] for row, old in zip(rows, table, strict=True))
    return [folder / path.name for path in pair]


def scores(command: list[str]) -> Scores:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.stderr)
    facts = json.loads(result.stdout)
    return Scores(100 * facts["test_accuracy"], facts["test_log_loss"], 100 * facts["test_refused"])


def mean(all_scores: list[Scores]) -> Scores:
    return Scores(*map(statistics.fmean, zip(*all_scores, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("options", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--change", choices=CHANGES)
    parser.add_argument("--mfld", default=ROOT / "target/release/mfld", help="the command to run")
    args = parser.parse_intermixed_args()

    means: list[Scores] = []
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        for train in sorted(args.folder.glob("*.train.csv")):
            name = train.name.removesuffix(".train.csv")
            pair = [train, train.with_name(f"{name}.test.csv")]
            if args.change:
                pair = changed(pair, CHANGES[args.change], Path(scratch))
            command = [str(args.mfld), "train", str(pair[0]), "--test", str(pair[1]), "--json", *args.options]
            # A change can make a column's largest value look like a code for a missing one.
            command += ["--missing", "none"]
            runs = list(pool.map(scores, ([*command, "--seed", str(seed)] for seed in range(args.seeds))))
            means.append(mean(runs))
            print(f"{name:12} {means[-1]}   worst {min(runs).accuracy:6.2f}", flush=True)
    print(f"{'mean':12} {mean(means)}")


if __name__ == "__main__":
    main()
