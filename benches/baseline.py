"""What a plain C network of as many ReLU units costs on mps2-an386, when it is stopped at our accuracy.

python3 benches/baseline.py FOLDER SAVED, where SAVED is from `benches/cost.py FOLDER --save SAVED`
"""

import argparse
import csv
import hashlib
import json
import math
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cost import CASES, ROOT, Result, launch, line, output_of, summary, tables_in

SOURCES = ROOT / "benches/baseline"
HIDDEN = 64
SEEDS = 3
# From 128 to 131,072 rows, each √2 times the last.
LENGTHS = [32 * round(4 * 2 ** (step / 2)) for step in range(21)]
# The accuracies are f32 in C.
ROUNDING = 1e-6

PC = "cc -Ofast -march=native"
# Fused multiply-adds are slower on this core.
BOARD = (
    "arm-none-eabi-gcc -O3 -funroll-loops -ffp-contract=off -fno-math-errno "
    "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"
)
BOARD_LINK = "-nostartfiles -Wl,-e,reset,--section-start=.vectors=0,-Ttext=0x100,-Tdata=0x20000000"


RATES = (0.005, 0.01, 0.02, 0.05, 0.1)


class Run(NamedTuple):
    rate: float
    visits: int


RUNS = [Run(rate, visits) for rate in RATES for visits in LENGTHS]


def as_c(train: Path, test: Path) -> tuple[str, list[str]]:
    """The two files as C arrays, and their sizes as options. The label is the last column."""
    tables = [list(csv.reader(path.read_text().splitlines()))[1:] for path in (train, test)]
    classes = sorted({row[-1] for table in tables for row in table})
    text = '#include "mlp.h"\n'
    for part, table in zip(("train", "test"), tables, strict=True):
        rows = ",\n".join("{" + ",".join(repr(float(cell)) for cell in row[:-1]) + "}" for row in table)
        labels = ",".join(str(classes.index(row[-1])) for row in table)
        text += f"const float {part}_readings[][INPUTS] = {{{rows}}};\nconst uint8_t {part}_labels[] = {{{labels}}};\n"
    sizes = {
        "INPUTS": len(tables[0][0]) - 1,
        "CLASSES": len(classes),
        "HIDDEN": HIDDEN,
        "ROWS": len(tables[0]),
        "TEST_ROWS": len(tables[1]),
    }
    return text, [f"-D{name}={size}" for name, size in sizes.items()]


class Table:
    """The baseline on one table. What is slow to find is kept under target/baseline."""

    def __init__(self, folder: Path, name: str) -> None:
        text, self.sizes = as_c(folder / f"{name}.train.csv", folder / f"{name}.test.csv")
        sources = [path.read_text() for path in sorted(SOURCES.iterdir())]
        digest = hashlib.sha256(repr((text, self.sizes, sources, RUNS, SEEDS, PC, BOARD)).encode()).hexdigest()
        self.rows = len((folder / f"{name}.train.csv").read_text().splitlines()) - 1
        self.name, self.work = name, ROOT / "target/baseline" / f"{name}-{digest[:12]}"
        self.work.mkdir(parents=True, exist_ok=True)
        (self.work / "table.c").write_text(text)
        self.accuracy = dict(zip(RUNS, json.loads(self.kept("accuracies", self.tune)), strict=True))

    def kept(self, name: str, find: Callable[[], object]) -> str:
        path = self.work / f"{name}.json"
        if not path.exists():
            path.write_text(json.dumps(find()))
        return path.read_text()

    def build(self, compiler: str, main: str, *options: str) -> str:
        program = str(self.work / Path(main).stem)
        sources = map(str, [SOURCES / main, SOURCES / "mlp.c", self.work / "table.c"])
        output_of([*compiler.split(), *self.sizes, *options, f"-I{SOURCES}", *sources, "-lm", "-o", program])
        return program

    def tune(self) -> list[float]:
        """Each run's test accuracy on the PC, as a mean over the seeds."""
        recipes = "".join(f"{rate} {visits} {seed}\n" for rate, visits in RUNS for seed in range(SEEDS))
        printed = subprocess.check_output([self.build(PC, "tune.c")], input=recipes, text=True).split()
        return [statistics.fmean(map(float, printed[at : at + SEEDS])) for at in range(0, len(printed), SEEDS)]

    def cycles(self, run: Run) -> int:
        recipe = f"{run.rate},{run.visits}"

        def count() -> int:
            image = self.build(f"{BOARD} {BOARD_LINK}", "board.c", f"-DRECIPE={recipe}")
            return launch(CASES["f32"].board, ["count", image])["cycles"]

        return int(self.kept(recipe, count))

    def stopped(self, runs: list[Run], goal: float) -> Run:
        """The shortest run that reaches `goal`, or else the most accurate."""
        goal = min(goal, max(self.accuracy[run] for run in runs)) - ROUNDING
        return min((run for run in runs if self.accuracy[run] >= goal), key=lambda run: run.visits)


def choices(tables: list[Table], goals: list[float]) -> dict[str, list[Run]]:
    """A run for each table, under two rules that know less and more of the test rows."""

    def accuracy(runs: list[Run]) -> float:
        return statistics.fmean(table.accuracy[run] for table, run in zip(tables, runs, strict=True))

    def as_many_epochs(run: Run) -> list[Run]:
        epochs = run.visits / max(table.rows for table in tables)
        lengths = (min(LENGTHS, key=lambda visits: abs(math.log(visits / (epochs * t.rows)))) for t in tables)
        return [Run(run.rate, visits) for visits in lengths]

    fixed = [*([run] * len(tables) for run in RUNS), *map(as_many_epochs, RUNS)]
    goal = min(statistics.fmean(goals), max(map(accuracy, fixed))) - ROUNDING
    enough = (runs for runs in fixed if accuracy(runs) >= goal)
    return {
        "One rate and one length": min(enough, key=lambda runs: math.prod(run.visits for run in runs)),
        "The best for each table": [table.stopped(RUNS, own) for table, own in zip(tables, goals, strict=True)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("saved", type=Path)
    args = parser.parse_args()

    ours: dict[str, Result] = json.loads(args.saved.read_text()).get("f32", {})
    if not ours:
        parser.error(f"{args.saved} has no f32 results")
    tables = [Table(args.folder, name) for name in tables_in(args.folder, list(ours))]
    for rule, runs in choices(tables, [result["test_accuracy"] for result in ours.values()]).items():
        print(f"{rule}: millions of estimated cycles and test accuracy, ours against C's")
        theirs: list[Result] = []
        for table, run in zip(tables, runs, strict=True):
            theirs.append({"cycles": table.cycles(run), "test_accuracy": table.accuracy[run]})
            compared = line(table.name, "cycles", ours[table.name], theirs[-1])
            print(f"{compared}   a rate of {run.rate}, {run.visits} rows", flush=True)
        print(line("mean", "cycles", summary(list(ours.values()), "cycles"), summary(theirs, "cycles")))


if __name__ == "__main__":
    main()
