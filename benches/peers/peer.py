"""One peer's full-batch MFLD step with the paper's neuron, in f32.

    peer.py LIBRARY FOLDER THREADS CONSTANTS

It first checks its step against the one that mfld recorded in FOLDER. It then answers timing requests as
examples/full_batch.rs does.

Each peer folds the bias into the inputs, takes the gradient by hand, and allocates nothing in the loop.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import threadpoolctl

Array = Any


@dataclass
class Case:
    inputs: Array  # n × (d + 1), ending in a column of ones
    labels: Array  # 0 or 1
    weights: Array  # N × (d + 1)
    heads: Array  # N
    keep: float  # 1 − 2·η·λ·λ₁
    rate: float  # η·R/(3·n)
    gain: float  # R/(3·N)
    sigma: float  # √(2·λ·η)
    steps_per_call: int  # for a peer that can loop without Python


@dataclass
class Peer:
    step: Callable[[], None]
    particles: Callable[[], Array]
    version: str
    steps_per_call: int = 1


def numpy_peer(case: Case, _threads: int) -> Peer:
    z, y = case.inputs, case.labels
    # One buffer, so that one call draws all the noise.
    x = np.concatenate([case.weights.ravel(), case.heads])
    w, c = x[: case.weights.size].reshape(case.weights.shape), x[case.weights.size :]
    hidden, scaled = np.empty((len(z), len(w)), np.float32), np.empty_like(z)
    gradient, noise, ones = np.empty_like(w), np.empty_like(x), np.ones(len(w), np.float32)
    generator = np.random.Generator(np.random.SFC64(0))

    def step() -> None:
        np.tanh(np.matmul(z, w.T, out=hidden), out=hidden)
        head = np.tanh(c)
        residual = case.rate * (1 / (1 + np.exp(-case.gain * (hidden @ ones + 2 * head.sum()))) - y)
        # Σ r·(1 − h²)·z = Σ r·z − Σ h²·(r·z), which saves two passes over the activations.
        np.multiply(z, residual[:, None], out=scaled)
        np.matmul(np.square(hidden, out=hidden).T, scaled, out=gradient)
        np.subtract(gradient, residual @ z, out=gradient)
        np.multiply(generator.standard_normal(dtype=np.float32, out=noise), case.sigma, out=noise)
        np.add(np.multiply(x, case.keep, out=x), noise, out=x)
        np.add(w, gradient, out=w)
        np.subtract(c, 2 * residual.sum() * (1 - head * head), out=c)

    blas = ", ".join(
        f"{pool['internal_api']} {pool.get('architecture', '')}".strip()
        for pool in threadpoolctl.threadpool_info()
        if pool["user_api"] == "blas"
    )
    return Peer(step, lambda: np.column_stack([w, c]), f"{np.__version__} ({blas})")


def torch_peer(case: Case, threads: int) -> Peer:
    import torch

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    z, y = torch.tensor(case.inputs), torch.tensor(case.labels)
    x = torch.tensor(np.concatenate([case.weights.ravel(), case.heads]))
    w, c = x[: case.weights.size].view(case.weights.shape), x[case.weights.size :]
    hidden, scaled, noise = torch.empty(len(z), len(w)), torch.empty_like(z), torch.empty_like(x)

    def step() -> None:
        torch.mm(z, w.T, out=hidden).tanh_()
        head = c.tanh()
        residual = hidden.sum(1).add_(head.sum(), alpha=2).mul_(case.gain).sigmoid_().sub_(y).mul_(case.rate)
        torch.mul(z, residual[:, None], out=scaled)
        w.addmm_(hidden.square_().T, scaled, beta=case.keep).sub_(scaled.sum(0))
        c.mul_(case.keep).addcmul_(head.square_().sub_(1), residual.sum(), value=2)
        x.add_(noise.normal_(), alpha=case.sigma)

    return Peer(step, lambda: torch.column_stack([w, c]).numpy(), torch.__version__)


def jax_peer(case: Case, _threads: int) -> Peer:
    import jax
    import jax.numpy as jnp

    def advance(state: tuple[Array, Array, Array], z: Array, y: Array) -> tuple[Array, Array, Array]:
        w, c, key = state
        key, weight_key, head_key = jax.random.split(key, 3)
        hidden, head = jnp.tanh(z @ w.T), jnp.tanh(c)
        residual = case.rate * (jax.nn.sigmoid(case.gain * (hidden.sum(1) + 2 * head.sum())) - y)
        gradient = (1 - hidden * hidden).T @ (z * residual[:, None])
        w = case.keep * w - gradient + case.sigma * jax.random.normal(weight_key, w.shape)
        c = case.keep * c - 2 * residual.sum() * (1 - head * head) + case.sigma * jax.random.normal(head_key, c.shape)
        return w, c, key

    # Small steps are run many to a call, so that dispatch is not what is timed.
    count = case.steps_per_call

    def advance_many(state: tuple[Array, Array, Array], z: Array, y: Array) -> Array:
        return jax.lax.fori_loop(0, count, lambda _, state: advance(state, z, y), state)

    compiled = jax.jit(advance_many, donate_argnums=0)
    z, y = jnp.array(case.inputs), jnp.array(case.labels)
    state = (jnp.array(case.weights), jnp.array(case.heads), jax.random.key(0))

    def step() -> None:
        nonlocal state
        state = compiled(state, z, y)
        state[0].block_until_ready()

    return Peer(step, lambda: np.column_stack(state[:2]), jax.__version__, count)


PEERS: dict[str, Callable[[Case, int], Peer]] = {"numpy": numpy_peer, "torch": torch_peer, "jax": jax_peer}


def check(make: Callable[[float], Peer], sigma: float, read: Callable[[str], Array]) -> None:
    """The noise cannot be the same numbers, so the step is compared without it, and the noise by its size."""
    quiet, noisy = make(0.0), make(sigma)
    quiet.step()
    noisy.step()
    assert quiet.particles().dtype == np.float32
    moved = np.abs(read("after-without-noise") - read("before")).max()
    difference = np.abs(quiet.particles() - read("after-without-noise")).max()
    assert difference < 1e-3 * moved, f"the steps differ by {difference}, where ours moves by {moved}"
    for noise in (noisy.particles() - quiet.particles(), read("after") - read("after-without-noise")):
        assert abs(noise.std() / sigma - 1) < 4 / math.sqrt(noise.size), f"the noise is {noise.std()}, not {sigma}"


def main() -> None:
    library, folder, threads, constants = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), json.loads(sys.argv[4])
    labels = np.fromfile(folder / "labels", np.uint8).astype(np.float32)
    inputs = np.fromfile(folder / "inputs", np.float32).reshape(len(labels), -1)
    eta, temperature, scale = constants["eta"], constants["temperature"], constants["scale"]
    sigma = math.sqrt(2 * temperature * eta)

    def read(name: str) -> Array:
        return np.fromfile(folder / name, np.float32).reshape(-1, inputs.shape[1] + 2)

    def make(noise: float, steps_per_call: int = 1) -> Peer:
        start = read("before")
        case = Case(
            inputs=np.column_stack([inputs, np.ones_like(labels)]),
            labels=labels,
            weights=start[:, :-1].copy(),
            heads=start[:, -1].copy(),
            keep=1 - 2 * eta * temperature * constants["decay"],
            rate=eta * scale / (3 * len(labels)),
            gain=scale / (3 * len(start)),
            sigma=noise,
            steps_per_call=steps_per_call,
        )
        return PEERS[library](case, threads)

    check(make, sigma, read)
    peer = make(sigma, max(1, 10**8 // (read("before").size * len(labels))))
    peer.step()
    print(json.dumps({"version": peer.version}), flush=True)
    for line in sys.stdin:
        end = time.perf_counter() + float(line)
        times: list[float] = []
        while not times or time.perf_counter() < end:
            start = time.perf_counter()
            peer.step()
            times.append((time.perf_counter() - start) / peer.steps_per_call)
        print(json.dumps(times), flush=True)


if __name__ == "__main__":
    main()
