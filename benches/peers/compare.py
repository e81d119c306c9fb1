"""Times mfld and its peers in turns, and prints the ratios. Start it with `run`, which sets everything up."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "target/release/examples"
# Each peer's library, and a folder to put first on its path.
PEERS = {
    "NumPy, MKL": ("numpy", ""),
    "NumPy, OpenBLAS": ("numpy", f"{sys.prefix}/openblas"),
    "PyTorch": ("torch", ""),
    "JAX": ("jax", ""),
}
TURN_SECONDS = 0.1

Size = tuple[int, int, int]
PAPER: Size = (300, 2000, 1000)
SIZES: list[Size] = [PAPER, (64, 256, 512), (32, 64, 128)]


class Runner:
    """A process that takes steps when asked, confined to as many cores as it has threads."""

    def __init__(self, stack: ExitStack, command: list[str], threads: int, path: str = "") -> None:
        limits = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        cores = sorted(os.sched_getaffinity(0))[:threads]
        process = subprocess.Popen(
            ["taskset", "--cpu-list", ",".join(map(str, cores)), *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | limits | {"PYTHONPATH": path},
        )
        self.process = stack.enter_context(process)
        self.facts = self.answer()
        self.turns: list[float] = []

    def answer(self) -> Any:
        assert self.process.stdout
        return json.loads(self.process.stdout.readline() or sys.exit(f"{self.process.args!r} failed"))

    def take_turn(self) -> None:
        print(TURN_SECONDS, file=self.process.stdin, flush=True)
        self.turns.append(statistics.median(self.answer()))

    def milliseconds(self) -> float:
        """The best turn: other load only ever adds time."""
        return 1e3 * min(self.turns)


def ours(stack: ExitStack, size: Size, storage: str, threads: int, *options: str) -> Runner:
    command = [str(EXAMPLES / "full_batch"), *map(str, size), "--threads", str(threads), *options]
    return Runner(stack, command + ["--signs"] * (storage == "signs"), threads)


def take_turns(runners: list[Runner], turns: int) -> None:
    for _ in range(turns):
        for runner in runners:
            runner.take_turn()


def compare(size: Size, threads: int, turns: int, peak: float) -> None:
    with ExitStack() as stack:
        mfld: dict[str, Runner] = {}
        folders = {storage: stack.enter_context(tempfile.TemporaryDirectory()) for storage in ("dense", "signs")}
        for storage, folder in folders.items():
            mfld[storage] = ours(stack, size, storage, threads, "--record", folder)
        # The peers take turns at checking our two kinds of step.
        peers: dict[str, Runner] = {}
        for (name, (library, path)), folder in zip(PEERS.items(), [*folders.values()] * 2, strict=True):
            arguments = [library, folder, str(threads), json.dumps(mfld["dense"].facts)]
            peers[name] = Runner(stack, [sys.executable, str(HERE / "peer.py"), *arguments], threads, path)
        take_turns([*mfld.values(), *peers.values()], turns)

    inputs, particles, rows = size
    print(f"\nd = {inputs}, N = {particles}, n = {rows}, threads = {threads}")
    if peak:
        print(f"  {'FMA limit':16} {2e3 * inputs * particles * rows / peak / threads:9.4f} ms  for the products alone")
    for name, peer in peers.items():
        print(f"  {name:16} {peer.milliseconds():9.4f} ms  {peer.facts['version']}")
    best = min(peer.milliseconds() for peer in peers.values())
    for storage, runner in mfld.items():
        time = runner.milliseconds()
        print(
            f"  {'mfld, ' + storage:16} {time:9.4f} ms  {best / time:.2f} times the best peer ({runner.facts['backend']})"
        )


def scaling(turns: int) -> None:
    inputs, particles, rows = PAPER
    cases = {
        "2 threads": (PAPER, 2),
        "10 times n": ((inputs, particles, 10 * rows), 1),
        "10 times N": ((inputs, 10 * particles, rows), 1),
    }
    for storage in ("dense", "signs"):
        with ExitStack() as stack:
            base = ours(stack, PAPER, storage, 1)
            others = {name: ours(stack, size, storage, threads) for name, (size, threads) in cases.items()}
            take_turns([base, *others.values()], turns)
        print(f"\nmfld, {storage}, against {base.milliseconds():.2f} ms for the paper's size on one thread")
        for name, runner in others.items():
            time, memory = (
                runner.milliseconds() / base.milliseconds(),
                runner.facts["arena_bytes"] / base.facts["arena_bytes"],
            )
            print(f"  {name:16} {time:6.2f} times the time, {memory:5.2f} times the memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1, help="for mfld and for each peer")
    parser.add_argument("--turns", type=int, default=20, help="how often each is timed")
    parser.add_argument("--only", choices=["peers", "scaling"])
    args = parser.parse_args()

    if args.only != "scaling":
        peak = float(subprocess.run([EXAMPLES / "fma_peak"], capture_output=True, check=True).stdout)
        print(f"FMA peak: {2 * peak / 1e9:.1f} GFLOP/s on one core")
        for size in SIZES:
            compare(size, args.threads, args.turns, peak)
    if args.only != "peers":
        scaling(args.turns)


if __name__ == "__main__":
    main()
