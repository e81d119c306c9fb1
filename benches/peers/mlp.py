"""Mean test accuracy of scikit-learn's MLP over the folder that benches/accuracy.py takes.

python3 benches/peers/mlp.py FOLDER
"""

import statistics
import sys
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEEDS = 5


def read(path: Path) -> tuple[Any, Any]:
    cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=1)
    return cells[:, :-1].astype(float), cells[:, -1]


def accuracy(train: Path, test: Path, seed: int) -> float:
    model = make_pipeline(StandardScaler(), MLPClassifier((64,), max_iter=500, random_state=seed))
    return 100 * float(model.fit(*read(train)).score(*read(test)))


def main() -> None:
    means: list[float] = []
    for train in sorted(Path(sys.argv[1]).glob("*.train.csv")):
        name = train.name.removesuffix(".train.csv")
        test = train.with_name(f"{name}.test.csv")
        means.append(statistics.fmean(accuracy(train, test, seed) for seed in range(SEEDS)))
        print(f"{name:12} {means[-1]:6.2f}", flush=True)
    print(f"{'mean':12} {statistics.fmean(means):6.2f}")


if __name__ == "__main__":
    main()
