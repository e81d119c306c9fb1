"""What a blank device learns from a few examples: the figures of docs/field.md and docs/regression.md.

python3 benches/lessons.py FOLDER [classes|words|references|online]... [--number i16] [--mfld PATH]

Below FOLDER, a set of recordings is a folder whose train/ and test/ each hold a CSV file a class, with a blank
line after each example. It also has spoken-digits/, and the NAME.train.csv and NAME.test.csv of regression/ and tables/.
"""

import argparse
import csv
import json
import math
import random
import subprocess
import tempfile
import wave
from array import array
from pathlib import Path
from statistics import fmean, geometric_mean, pstdev
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
DRAWS = 6
MOST_ASKED = 30

# Each class's examples, as text with a line for each row.
Classes = dict[str, list[str]]


class Verdict(NamedTuple):
    truth: str
    nearest: str
    strangeness: float


class Bench:
    def __init__(self, program: Path, folder: Path, number: str) -> None:
        self.program, self.folder, self.number = program, folder, number
        self.chance = random.Random(1)

    def run(self, scratch: str, *words: object) -> str:
        command = [str(word) for word in (self.program, *words)]
        result = subprocess.run(command, cwd=scratch, check=False, capture_output=True, text=True)
        if result.returncode != 0:
            raise SystemExit(f"{' '.join(command)}\n{result.stderr}")
        return result.stdout

    def learn(self, scratch: str, *words: object) -> Any:
        return json.loads(self.run(scratch, "learn", *words, "--number", self.number, "--out", "m.mfld", "--json"))

    def lesson(self, taught: Classes, asked: Classes, *options: str) -> list[Verdict]:
        width = next(iter(taught.values()))[0].partition("\n")[0].count(",") + 1
        header = ",".join(f"axis{channel}" for channel in range(width)) + "\n"
        with tempfile.TemporaryDirectory() as scratch:
            for name, examples in taught.items():
                Path(scratch, "taught", name).mkdir(parents=True)
                for take, example in enumerate(examples):
                    Path(scratch, "taught", name, f"{take}.csv").write_text(header + example + "\n\n")
            pairs = [(name, example) for name, examples in asked.items() for example in examples]
            Path(scratch, "asked.csv").write_text(header + "".join(example + "\n\n" for _, example in pairs))
            self.learn(scratch, "taught", "--class-by", "folder", "--missing", "none", *options)
            answers = csv.DictReader(self.run(scratch, "predict", "m.mfld", "asked.csv").splitlines())
            rows = zip(pairs, answers, strict=True)
            return [Verdict(name, row["nearest"], float(row["strangeness"])) for (name, _), row in rows]

    def some(self, classes: Classes, count: int) -> Classes:
        return {name: self.chance.sample(own, min(count, len(own))) for name, own in classes.items()}

    def classes(self) -> None:
        scores: dict[str, list[float]] = {}
        for folder in sorted({path.parent.parent for path in self.folder.glob("*/*/train/*.csv")}):
            train, test = (read_classes(folder / part) for part in ("train", "test"))
            for _ in range(DRAWS):
                asked = self.some(test, MOST_ASKED)
                for count in (3, 5):
                    verdicts = self.lesson(self.some(train, count), asked)
                    right = fmean(own.truth == own.nearest for own in verdicts)
                    scores.setdefault(f"Accuracy from {count} examples a class", []).append(right)
                if len(train) >= 4:
                    half = {name: train[name] for name in self.chance.sample(sorted(train), (len(train) + 1) // 2)}
                    verdicts = self.lesson(self.some(half, 5), asked)
                    kept = fmean(own.strangeness <= 1 for own in verdicts if own.truth in half)
                    refused = fmean(own.strangeness > 1 for own in verdicts if own.truth not in half)
                    scores.setdefault("Taught examples that are kept", []).append(kept)
                    scores.setdefault("Untaught examples that are refused", []).append(refused)
        for title, shares in scores.items():
            print(f"{title}: {100 * fmean(shares):.1f}")

    def spoken(self, part: str, speaker: str, decibels: float) -> Classes:
        def noisy(path: Path) -> str:
            with wave.open(str(path)) as file:
                samples = array("h", file.readframes(7000))
            noise = pstdev(samples) / 10 ** (decibels / 20)
            heard = (self.chance.gauss(sample, noise) for sample in [*[0] * 400, *samples, *[0] * 700])
            return "\n".join(str(max(-32767, min(32767, round(sample)))) for sample in heard)

        digits = sorted(next(self.folder.glob(f"*/spoken-digits/{part}")).iterdir())
        return {f"say-{own.name}": [noisy(path) for path in sorted(own.glob(f"{speaker}_*"))[:10]] for own in digits}

    def words(self) -> None:
        speakers = sorted({path.name.partition("_")[0] for path in self.folder.glob("*/spoken-digits/test/0/*")})
        for decibels in (35, 20, 10):
            shares = []
            for speaker in speakers:
                quiet, asked = self.spoken("test", speaker, 35), self.spoken("train", speaker, decibels)
                for _ in range(DRAWS):
                    taught = {name: quiet[name] for name in self.chance.sample(sorted(quiet), 4)}
                    verdicts = self.lesson(taught, asked, "--rate", "8000")
                    others = sorted(own.strangeness for own in verdicts if own.truth not in taught)
                    limit, commands = others[len(others) // 20], [own for own in verdicts if own.truth in taught]
                    shares.append(fmean(own.truth == own.nearest and own.strangeness < limit for own in commands))
            print(f"Commands recognised at {decibels} dB: {100 * fmean(shares):.1f}")

    def references(self) -> None:
        errors, held = [], []
        for path in sorted(self.folder.glob("regression/*.train.csv")) * DRAWS:
            (header, *rows), test = path.read_text().split(), Path(str(path).replace(".train.", ".test."))
            with tempfile.TemporaryDirectory() as scratch:
                Path(scratch, "few.csv").write_text("\n".join([header, *self.chance.sample(rows, 32)]))
                label = header.rpartition(",")[2]
                facts = self.learn(
                    scratch, "few.csv", "--task", "regress", "--keep-ids", "--label", label, "--test", test
                )
            errors.append(math.sqrt(1 - facts["test_r2"]))
            held.append(facts["test_coverage"])
        print(
            f"RMSE over the deviation: {100 * geometric_mean(errors):.1f}\nHeld by the interval: {100 * fmean(held):.1f}"
        )

    def online(self) -> None:
        shares = []
        for name in ("banana", "penbased", "phoneme", "satimage", "spambase"):
            header, *rows = (self.folder / f"tables/{name}.train.csv").read_text().split()
            with tempfile.TemporaryDirectory() as scratch:
                Path(scratch, "rows.csv").write_text("\n".join([header, *self.chance.sample(rows, len(rows))]))
                shares.append(self.learn(scratch, "rows.csv", "--online", "--task", "classify")["online_accuracy"])
        print(f"Accuracy over the last third of a stream: {100 * fmean(shares):.1f}")


def read_classes(folder: Path) -> Classes:
    bodies = {f"is-{path.stem}": path.read_text().partition("\n")[2] for path in sorted(folder.glob("*.csv"))}
    return {name: [text.strip() for text in body.split("\n\n") if text.strip()] for name, body in bodies.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("jobs", nargs="*", default=["classes", "words", "references", "online"])
    parser.add_argument("--number", default="f32")
    parser.add_argument("--mfld", type=Path, default=ROOT / "target/release/mfld", help="the command to run")
    args = parser.parse_args()
    for job in args.jobs:
        getattr(Bench(args.mfld.resolve(), args.folder.resolve(), args.number), job)()


if __name__ == "__main__":
    main()
