"""What the tests of verdicts, the tolerance and guards share."""

import numpy as np

import rotund
from rotund import Parameter as P


def cube(dimension):
    return {f"x{i}": P(0, min=-1, max=1) for i in range(dimension)}


def balls(dimension):
    return {f"x{i}": P(0, 1) for i in range(dimension)}


def measure(study, rounds, loss, seed=0, workers=(None,)):
    """Tells `loss(ask, rng)`: a number, one with guards, or the name of what to do instead."""
    rng, asks = np.random.default_rng(seed), []
    for t in range(rounds):
        asks.append(ask := study.ask(worker=workers[t % len(workers)]))
        result = loss(ask, rng)
        if isinstance(result, str):
            getattr(study, result)(ask.id)
        elif result is not None:
            study.tell(ask.id, *(result if isinstance(result, tuple) else (result,)))
    return asks


def on_trial(seed=0, limit=None, precision=None, **options):
    """A study that is confirming x0 = 0.5."""
    study = rotund.Study(parameters=balls(1), learner="triples", seed=seed, **options)
    study.confirm({"x0": 0.5}, limit=limit, precision=precision)
    return study


def noisy_bowl(ask, rng):
    return np.sum((ask.action - 0.4) ** 2) + 0.1 * rng.normal()
