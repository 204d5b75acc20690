"""What the tests of the Python package share."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

import rotund

ROOT = Path(__file__).resolve().parents[2]
RELEASES = sorted(ROOT.glob("tests/fixtures/release-*"))
ENVIRONMENT = os.environ | {
    "PYTHONPATH": os.pathsep.join(
        [str(Path(rotund.__file__).parents[1]), str(Path(__file__).parent)]
    ),
    "MPLBACKEND": "agg",
}


def start_python(code, *arguments, cwd=None):
    return subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)],
        env=ENVIRONMENT,
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process, timeout=120):
    """Its output and its errors, once it has exited cleanly."""
    try:
        out, err = process.communicate(timeout=timeout)
    finally:
        process.kill()
    assert process.returncode == 0, err
    return out, err


def python(code, *arguments, cwd=None):
    """What `code` prints in a new interpreter."""
    return finish(start_python(code, *arguments, cwd=cwd))[0]


def bowl(action):
    return float(np.sum((action - 0.2) ** 2)) / 10


def play(study, rounds, loss=bowl):
    actions = []
    for _ in range(rounds):
        ask = study.ask()
        study.tell(ask.id, loss(ask.action))
        actions.append(ask.action.tolist())
    return actions


def random_table(rows=300, columns=4):
    return np.random.default_rng(1).normal(0.2, 1, (rows, columns))


class Ball(rotund.ActionSet):
    """The Euclidean ball, as a user would write it."""

    def support(self, direction):
        length = np.linalg.norm(direction)
        return length, direction / length

    def gauge(self, point):
        return np.linalg.norm(point)

    def constants(self):
        return rotund.SetConstants(probe_radius=1, alpha=1, inner_radius=1, outer_radius=1)
