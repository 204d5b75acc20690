"""Studies whose true gain is known, under drift and noise, with late and lost results."""

import heapq
import math

import numpy as np

import rotund

DRIFTS = {
    "trend": lambda t, rng: -t / 200,
    "cycle": lambda t, rng: 3 * np.sin(t / 80),
    "step": lambda t, rng: -5.0 * (t > 300),
    "walk": lambda t, rng: np.cumsum(rng.normal(0, 0.1, len(t))),
}
NOISES = {
    "normal": lambda size, rng: rng.normal(size=size),
    "skewed": lambda size, rng: (rng.lognormal(size=size) - 1.649) / 2.161,
    "heavy": lambda size, rng: rng.standard_t(2, size),
    "rare": None,
}
RARE = 0.02


class Metric:
    """The loss of ask t under today's settings, and under others that gain `effect` deviations."""

    def __init__(self, drift, noise, effect, rounds, rng):
        level = DRIFTS[drift](np.arange(rounds), rng)
        if noise == "rare":  # the drift moves the rate of events, between 1% and 3%
            rate, draws = RARE * (1 + np.tanh(level / 3) / 2), rng.random(rounds)
            self.gain = effect * RARE
            self.losses = (
                (1.0 * (draws < rate)).tolist(),
                (1.0 * (draws < rate - self.gain)).tolist(),
            )
        else:
            today = level + NOISES[noise](rounds, rng)
            self.gain = effect
            self.losses = today.tolist(), (today - effect).tolist()


def results(study, metric, rng, *, late):
    """Plays the metric's asks, and yields the share of them that was tuned after each result.

    With `late`, a result takes about ten asks, and bad ones longer. A tenth never come, and
    only half of those are abandoned.
    """
    rounds = len(metric.losses[0])
    waits, fates = rng.exponential(10, rounds), rng.random(rounds)
    usual = np.median(metric.losses[0])
    due, tuned = [], 0
    for t in range(rounds):
        ask = study.ask()
        tuned += not ask.control
        loss = metric.losses[not ask.control][t]
        if not late:
            due.append((t, ask.id, loss))
        elif fates[t] > 0.1:
            heapq.heappush(due, (t + waits[t] * (2 if loss > usual else 1), ask.id, loss))
        elif fates[t] > 0.05:
            study.abandon(ask.id)
        while due and due[0][0] <= t:
            study.tell(*heapq.heappop(due)[1:])
            yield tuned / (t + 1)


def new_study(seed, learner, **options):
    return rotund.Study(
        parameters={"x": rotund.Parameter(0, 1)}, learner=learner, seed=seed, **options
    )


def confirmation(seed, drift, noise, effect, *, late=False, rounds=1000, limit=None):
    """Returns the verdict, and the true gain. The study itself looks after every result."""
    rng = np.random.default_rng(seed)
    metric, study = Metric(drift, noise, effect, rounds, rng), new_study(seed, "triples")
    study.confirm({"x": 0.5}, limit=limit)
    for count, _ in enumerate(results(study, metric, rng, late=late)):
        if count % 100 == 0 and study.status().verdict.state != "running":
            break
    return study.status().verdict, metric.gain


def always_covers(seed, drift, noise, effect, *, late=False, rounds=500, learner="triples"):
    """Whether `so_far` holds the true gain at every look. Without an effect, that is no claim."""
    rng = np.random.default_rng(seed)
    metric, study = Metric(drift, noise, effect, rounds, rng), new_study(seed, learner, control=0.1)
    for share in results(study, metric, rng, late=late):
        so_far = study.status().so_far
        if not so_far.low <= share * metric.gain <= so_far.high:
            return False
    return True


def claims_falsely(seed, drift, noise, *, late=False):
    return confirmation(seed, drift, noise, 0, late=late)[0].state in ("better", "worse")


def verdict_covers(seed, drift, noise, effect, *, late=False):
    verdict, gain = confirmation(seed, drift, noise, effect, late=late, rounds=2000)
    return verdict.low <= gain <= verdict.high


def results_to_confirm(seed, drift):
    verdict, _ = confirmation(seed, drift, "normal", 0.3, rounds=4000)
    return verdict.results if verdict.state == "better" else math.inf


def confirms_within(seed, effect, limit):
    verdict, _ = confirmation(seed, "walk", "normal", effect, rounds=limit, limit=limit)
    return verdict.state == "better"


def passes_a_guard(seed, room, limit):
    """Whether a large gain is confirmed where the guard's true mean is `room` deviations inside."""
    rng = np.random.default_rng(seed)
    study = new_study(seed, "triples", guards={"heat": rotund.Guard(max=room)})
    study.confirm({"x": 0.5}, limit=limit)
    while study.status().verdict.state == "running":
        ask = study.ask()
        heat = rng.normal() + (room - 5 if ask.control else 0)
        study.tell(ask.id, rng.normal() + (8 if ask.control else 0), {"heat": heat})
    return study.status().verdict.state == "better"
