"""Test accuracy of `mfld train` on public recordings, and the events in a stream of a watch's exercises.

python3 benches/signals.py FOLDER [--seeds 3]
"""

import argparse
import csv
import itertools
import json
import random
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WATCH = "watch --window 128 --ignore side"
SETS = [
    "gun-point",
    "italy-power",
    "japanese-vowels",
    "osu-leaf",
    "spoken-digits",
    WATCH,
    "bearings/load-1 --test bearings/load-3 --window 1024 --class-by name",
    "bearings/load-0 --test bearings/load-3 --window 1024 --class-by name",
]
AXES = ["ax", "ay", "az", "wx", "wy", "wz"]
IDLE_ROWS = (150, 500)
IDLE_NOISE = 0.01


def mfld(folder: Path, line: str, *more: str) -> Any:
    command = [str(ROOT / "target/release/mfld"), *line.split(), *more, "--json"]
    return json.loads(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)


def write_stream(source: Path, target: Path, generator: random.Random) -> None:
    """The sets of `source` in a random order, with the arm held still after each."""
    with source.open() as file:
        runs = itertools.groupby(csv.DictReader(file), lambda row: (row["subject"], row["side"], row["label"]))
        sets = [[[row[name] for name in [*AXES, "label"]] for row in run] for _, run in runs]
    generator.shuffle(sets)
    with target.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*AXES, "label"])
        for rows in sets:
            writer.writerows(rows)
            pose = [*map(float, rows[-1][:3]), 0.0, 0.0, 0.0]
            for _ in range(generator.randint(*IDLE_ROWS)):
                writer.writerow([*(f"{generator.gauss(level, IDLE_NOISE):.3f}" for level in pose), "idle"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "host"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        model, stream = Path(scratch, "model.mfld"), Path(scratch, "stream.csv")
        for line, options in itertools.product(SETS, ["--number f32", "--number i16", "--features statistics"]):
            shares, events = [], []
            for seed in range(args.seeds):
                facts = mfld(args.folder, f"train {line} {options} --seed {seed}", "--out", str(model))
                shares.append(100 * facts["test_accuracy"])
                if line == WATCH:
                    write_stream(args.folder / "watch/test.csv", stream, random.Random(seed))
                    found = mfld(args.folder, "eval", str(model), str(stream))
                    events.append("{events_found} found, {events_missed} missed, {events_false} false".format(**found))
            print(
                f"{line.split()[0]:16} {options:22} {statistics.fmean(shares):5.1f} (least {min(shares):.1f})",
                f"{facts['inputs']:4} {','.join(facts['features'])}",
                *events,
                sep="  ",
                flush=True,
            )


if __name__ == "__main__":
    main()
