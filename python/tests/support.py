"""Made-up data, and the command that came with the package."""

import io
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd

COMMAND = Path(sysconfig.get_path("scripts")) / "mfld"


def command(line: str) -> str:
    done = subprocess.run([COMMAND, *line.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def answers(line: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(command(f"predict {line}")), dtype={"nearest": str})


def same_bytes(one: str, other: str) -> bool:
    return Path(one).read_bytes() == Path(other).read_bytes()


def blobs(rows: int = 150, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """Three classes that lie well apart."""
    random = np.random.default_rng(seed)
    classes = random.permutation(rows) % 3
    values = random.normal(size=(rows, 3)) + 7 * np.eye(3)[classes]
    return pd.DataFrame(values.round(3), columns=["heat", "flow", "load"]), classes


def tones(pitches: np.ndarray, seed: int = 0) -> np.ndarray:
    """Windows of two channels and 64 rows, with this many cycles in each."""
    random = np.random.default_rng(seed)
    phases = random.uniform(0, 2 * np.pi, size=(len(pitches), 2, 1))
    waves = np.sin(2 * np.pi * pitches[:, None, None] * np.arange(64) / 64 + phases)
    loudness = random.uniform(0.5, 2, size=(len(pitches), 1, 1))
    return (loudness * waves + 0.2 * random.normal(size=waves.shape)).round(3)


def write_recordings(windows: np.ndarray, labels: np.ndarray) -> None:
    """A folder for each label, and a file for each window."""
    for take, (window, label) in enumerate(zip(windows, labels, strict=True)):
        folder = Path("recordings", str(label))
        folder.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(window.T, columns=["ax", "ay"]).to_csv(folder / f"take-{take:03}.csv", index=False)
