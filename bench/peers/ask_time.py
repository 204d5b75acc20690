"""The time of an ask on 20 ranges at 200 results, against Optuna's GP and TPE samplers."""

import time
import warnings
from statistics import fmean

import numpy as np
import optuna

import rotund

NAMES = [f"x{i}" for i in range(20)]
# The mean is over enough asks to take in rotund's occasional refits.
TIMED = range(185, 215)
BUDGET = 300


def loss_of(settings, noise, rng):
    x = np.array([settings[name] for name in NAMES])
    return float(np.linspace(0.2, 2, len(x)) @ (x - 0.3) ** 2 + noise * rng.normal())


def rotund_seconds(noise):
    """Also returns the results before the timed ones, so that all have the same to work with."""
    ranges = dict.fromkeys(NAMES, rotund.Parameter(min=-1, max=1))
    study, rng = rotund.Study(parameters=ranges, budget=BUDGET), np.random.default_rng(0)
    results, seconds = [], []
    for _ in range(TIMED.stop):
        began = time.perf_counter()
        ask = study.ask()
        seconds.append(time.perf_counter() - began)
        results.append((ask.parameters, loss_of(ask.parameters, noise, rng)))
        study.tell(ask.id, results[-1][1])
    return fmean(seconds[TIMED.start :]), results[: TIMED.start - 1]


def optuna_seconds(sampler, results, noise):
    box = dict.fromkeys(NAMES, optuna.distributions.FloatDistribution(-1, 1))
    study, rng = optuna.create_study(sampler=sampler), np.random.default_rng(0)
    for settings, loss in results:
        study.add_trial(optuna.trial.create_trial(params=settings, distributions=box, value=loss))
    seconds = []
    for _ in range(len(results), TIMED.stop):
        began = time.perf_counter()
        trial = study.ask(box)
        seconds.append(time.perf_counter() - began)
        study.tell(trial, loss_of(trial.params, noise, rng))
    return fmean(seconds[1:])  # the first pays for imports


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    print("| Noise | rotund | Optuna's TPE | Optuna's GP |\n|---|--:|--:|--:|")
    for noise in (0, 0.1):
        ours, results = rotund_seconds(noise)
        samplers = optuna.samplers.TPESampler(seed=0), optuna.samplers.GPSampler(seed=0)
        theirs = [optuna_seconds(sampler, results, noise) for sampler in samplers]
        cells = " | ".join(f"{1000 * each:.1f} ms ({each / ours:.1f}×)" for each in theirs)
        print(f"| {noise} | {1000 * ours:.2f} ms | {cells} |")
