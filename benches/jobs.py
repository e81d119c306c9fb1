"""The figures of docs/anomalies.md and docs/teaching.md.

python3 benches/jobs.py FOLDER anomalies|untaught|teaching|drift [--mfld PATH] [-- OPTIONS FOR mfld train]

FOLDER has anomaly/NAME.train.csv and NAME.test.csv, and the signals/ of signals.py.
"""

import argparse
import csv
import io
import itertools
import json
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WINDOW = 128
WATCH = ["--window", str(WINDOW), "--ignore", "side"]
# Of each set of a new wearer, these rows are taught and the later ones are tested.
TAUGHT = slice(WINDOW, 4 * WINDOW)

# The deviations of the last gains and offsets, and how many inputs get them.
DRIFTS = [(0.4, 0, 16), (0, 30, 16), (0.3, 20, 16), (0.6, 60, 2)]

Rows = list[list[str]]


class Bench:
    def __init__(self, program: Path, folder: Path, scratch: Path, options: list[str], port: str) -> None:
        self.program, self.folder, self.scratch, self.options, self.port = program, folder, scratch, options, port

    def run(self, *words: object) -> str:
        command = [str(word) for word in (self.program, *words)]
        return subprocess.run(command, cwd=self.scratch, check=True, capture_output=True, text=True).stdout

    def train(self, *words: object) -> Any:
        return json.loads(self.run("train", *words, *self.options, "--json"))

    def write(self, name: str, header: list[str], rows: Rows) -> str:
        with (self.scratch / name).open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return name

    def watch(self, part: str) -> tuple[list[str], Rows]:
        with (self.folder / f"signals/watch/{part}.csv").open() as file:
            header, *rows = csv.reader(file)
        return header, rows

    def anomalies(self) -> None:
        areas = []
        for train in sorted(self.folder.glob("anomaly/*.train.csv")):
            facts = self.train(train, "--test", str(train).replace(".train.", ".test."))
            areas.append(facts["test_auc"])
            print(f"{train.name:24} AUC {areas[-1]:.3f}  false alarms {100 * facts['test_false_alarms']:.1f}%")
        print(f"mean AUC {fmean(areas):.4f}")

    def strangeness(self, data: Path | str) -> list[float]:
        paths = sorted(data.iterdir()) if isinstance(data, Path) and data.is_dir() else [data]
        answers = (csv.DictReader(io.StringIO(self.run("predict", "m.mfld", path))) for path in paths)
        return [float(row["strangeness"]) for row in itertools.chain(*answers)]

    def untaught(self) -> None:
        """The share of a class that was left out that is stranger than 95% of the others' test examples."""
        names = ("japanese-vowels", "osu-leaf")
        sets: list[tuple[str, str, list[str]]] = [(f"{name}/train", f"{name}/test", []) for name in names]
        sets.append(("spoken-digits/train", "spoken-digits/test", ["--class-by", "folder"]))
        sets.append(("bearings/load-1", "bearings/load-3", ["--window", "1024", "--class-by", "name"]))
        means = []
        for train, test, options in sets:
            shares = []
            for left in sorted((self.folder / "signals" / train).iterdir()):
                shutil.rmtree(self.scratch / "part", ignore_errors=True)
                shutil.copytree(left.parent, self.scratch / "part", ignore=shutil.ignore_patterns(left.name))
                self.train("part", *options, "--no-calibration", "--out", "m.mfld")
                scores = {path.name: self.strangeness(path) for path in (self.folder / "signals" / test).iterdir()}
                shares.append(refused(scores.pop(left.name), list(itertools.chain(*scores.values()))))
            means.append(fmean(shares))
            print(f"{train:24} {means[-1]:.1f}%", flush=True)
        (header, rows), tests, shares = self.watch("train"), self.watch("test")[1], []
        for label in sorted({row[-1] for row in rows}):
            self.write("t.csv", header, [row for row in rows if row[-1] != label])
            self.train("t.csv", *WATCH, "--no-calibration", "--out", "m.mfld")
            parts = ([row for row in tests if (row[-1] == label) == is_left] for is_left in (True, False))
            shares.append(refused(*(self.strangeness(self.write("t.csv", header, part)) for part in parts)))
        print(f"{'watch':24} {fmean(shares):.1f}%\nmean {fmean([*means, fmean(shares)]):.1f}%")

    def teaching(self) -> None:
        """Mean recall before and after three windows a class from one arm of a new wearer."""
        (header, rows), tests = self.watch("train"), self.watch("test")[1]
        labels = sorted({row[-1] for row in rows})
        for left in ["", *labels]:
            self.write("t.csv", header, [row for row in rows if row[-1] != left])
            self.train("t.csv", *WATCH, "--out", f"without-{left}.mfld")
        results: dict[str, list[list[float]]] = {}

        def teach(model: str, lesson: Rows) -> dict[str, list[float]]:
            taught = self.write("lesson.csv", header, lesson)
            lines = self.run("teach", model, taught, "--test", "test.csv", "--out", "o.mfld").splitlines()
            cells = (line.replace("%", "").split() for line in lines if "%" in line)
            return {label: [float(before), float(after)] for before, after, label in cells}

        def keep(title: str, recalls: dict[str, list[float]], is_wanted: Callable[[str], bool]) -> None:
            results.setdefault(title, []).extend(pair for label, pair in recalls.items() if is_wanted(label))

        for arm in sorted({tuple(row[:2]) for row in tests}):
            sets = {label: [row for row in tests if (*row[:2], row[-1]) == (*arm, label)] for label in labels}
            self.write("test.csv", header, [row for own in sets.values() for row in own[TAUGHT.stop :]])
            everything = [row for own in sets.values() for row in own[TAUGHT]]
            keep("every class taught", teach("without-.mfld", everything), bool)
            few = self.train(self.write("lesson.csv", header, everything), "--test", "test.csv", *WATCH)
            results.setdefault("those windows alone", []).append([0.0, 100 * few["test_balanced_accuracy"]])
            if self.port:
                results.setdefault("a blank learner", []).append([0.0, self.blank_recall(header, sets)])
            for label in labels:
                recalls = teach("without-.mfld", sets[label][TAUGHT])
                keep("one class taught: that one", recalls, label.__eq__)
                keep("one class taught: the others", recalls, label.__ne__)
                recalls = teach(f"without-{label}.mfld", sets[label][TAUGHT])
                keep("a new class: that one", recalls, label.__eq__)
                keep("a new class: the others", recalls, label.__ne__)
        for title, pairs in results.items():
            before, after = map(fmean, zip(*pairs, strict=True))
            print(f"{title:30} {before:5.1f} to {after:5.1f}")

    def drift(self) -> None:
        """What the pen digits have lost when the monitor speaks, as gains and offsets move over 6,000 rows."""
        with (ROOT / "data/penbased.test.csv").open() as file:
            header, *rows = csv.reader(file)
        self.train(ROOT / "data/penbased.train.csv", "--out", "m.mfld")
        chance = random.Random(0)

        def judge(rows: Rows) -> Any:
            return json.loads(self.run("eval", "m.mfld", self.write("t.csv", header, rows), "--json"))

        print("100,000 undrifted rows: speaks at row", judge(chance.choices(rows, k=100_000))["drift_row"])
        fresh = judge(rows)["accuracy"]
        for gain, offset, count in DRIFTS * 5:
            moves = [(chance.gauss(0, gain), chance.gauss(0, offset)) for _ in range(count)]
            stream = [aged(row, moves, place / 6000) for place, row in enumerate(chance.choices(rows, k=6000))]
            age = (judge(stream)["drift_row"] or 6000) / 6000
            then, last = (fresh - judge([aged(row, moves, at) for row in rows])["accuracy"] for at in (age, 1))
            print(f"{gain:3} {offset:2} {count:2}: speaks at {age:.2f}, with {then:.1%} lost of {last:.1%}")

    def blank_recall(self, header: list[str], sets: dict[str, Rows]) -> float:
        """That of a served board which knows only `lesson.csv`."""
        device, recalls = ["device", "--port", self.port], []
        for command in (["erase", "--yes"], ["teach", "lesson.csv", *WATCH], ["train"]):
            self.run(*device, *command)
        for label, rows in sets.items():
            answers = self.run(*device, "predict", self.write("t.csv", header, rows[TAUGHT.stop :]))
            recalls.append(fmean(row["nearest"] == label for row in csv.DictReader(io.StringIO(answers))))
        return 100 * fmean(recalls)


def aged(row: list[str], moves: list[tuple[float, float]], age: float) -> list[str]:
    cells = zip(map(float, row), moves, strict=False)
    return [f"{cell + age * (gain * cell + offset):.1f}" for cell, (gain, offset) in cells] + row[len(moves) :]


def refused(untaught: list[float], known: list[float]) -> float:
    limit = sorted(known)[int(0.95 * len(known))]
    return 100 * fmean(score > limit for score in untaught)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("job", choices=["anomalies", "untaught", "teaching", "drift"])
    parser.add_argument("options", nargs="*")
    parser.add_argument("--mfld", type=Path, default=ROOT / "target/release/mfld", help="the command to run")
    parser.add_argument("--port", default="", help="a served board, for `teaching` to erase and teach from blank")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        getattr(Bench(args.mfld.resolve(), args.folder.resolve(), Path(scratch), args.options, args.port), args.job)()


if __name__ == "__main__":
    main()
