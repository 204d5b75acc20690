"""Problems whose best settings break a guard."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import rotund
from rotund import Guard, Parameter


@dataclass(frozen=True)
class Problem:
    """`truth` gives the mean loss and guards of some settings, and `measure` adds the noise."""

    parameters: dict[str, Parameter]
    guards: dict[str, Guard]
    truth: Callable
    # The least loss within the guards, from a closed form.
    best: float
    budget: int
    noise: float = 0.0
    measure: Callable = lambda mean, rng: mean

    def sample(self, settings, rng):
        loss, guards = self.truth(settings)
        measured = {name: self.measure(mean, rng) for name, mean in guards.items()}
        return loss + self.noise * rng.normal(), measured

    def judge(self, settings):
        """Whether they are within 5% of each limit or inside it, and their share of the gain."""
        loss, guards = self.truth(settings)
        today = self.truth({name: each.value for name, each in self.parameters.items()})[0]
        kept = all(
            guards[name] <= 1.05 * guard.max
            if guard.min is None
            else guards[name] >= 0.95 * guard.min
            for name, guard in self.guards.items()
        )
        return kept, (today - loss) / (today - self.best)


def cube(dimension):
    return {f"x{i}": Parameter(0, min=-1, max=1) for i in range(dimension)}


def point(settings):
    return np.array([value for name, value in settings.items() if name != "codec"])


def time_out(settings):
    return settings["timeout"], {"errors": math.exp(-settings["timeout"] / 50)}


def bowl_and_plane(settings):
    x = point(settings)
    return np.sum((x - 0.6) ** 2), {"memory": 1 + x.mean()}


def slope_and_ball(settings):
    x = point(settings)
    return -x.sum(), {"power": 1 + x @ x}


def two_guards(settings):
    x = point(settings)
    return np.sum((x - 0.7) ** 2), {"cpu": 1 + x[0] + x[1], "recall": 1 - x[2]}


def codecs(settings):
    speed, size = {"plain": (0, 0), "fast": (-0.6, 0.1), "reckless": (-1.0, 1.5)}[settings["codec"]]
    x = point(settings)
    return speed + np.sum((x - 0.6) ** 2), {"size": 1 + size + 0.5 * x.sum()}


def gaussian(deviation):
    return lambda mean, rng: mean + deviation * rng.normal()


TIME_OUT = {"timeout": Parameter(600, min=0.2, max=1000)}
CODECS = {"codec": Parameter("plain", choices=["plain", "fast", "reckless"])} | cube(2)
PROBLEMS = {
    "Time-out, error rate of 500 requests": Problem(
        TIME_OUT,
        {"errors": Guard(max=0.01)},
        time_out,
        50 * math.log(100),
        150,
        10,
        lambda mean, rng: rng.binomial(500, mean) / 500,
    ),
    "Time-out, one request a result": Problem(
        TIME_OUT,
        {"errors": Guard(max=0.02)},
        time_out,
        50 * math.log(50),
        5000,
        30,
        lambda mean, rng: float(rng.random() < mean),
    ),
    "Bowl and plane, 4 numbers, no noise": Problem(
        cube(4), {"memory": Guard(max=1.3)}, bowl_and_plane, 0.36, 60
    ),
    "Bowl and plane, 8 numbers": Problem(
        cube(8), {"memory": Guard(max=1.3)}, bowl_and_plane, 0.72, 2000, 0.3, gaussian(0.2)
    ),
    "Slope and ball, 5 numbers": Problem(
        cube(5), {"power": Guard(max=1.8)}, slope_and_ball, -2, 1000, 0.2, gaussian(0.1)
    ),
    "A max and a min, 4 numbers": Problem(
        cube(4),
        {"cpu": Guard(max=1.6), "recall": Guard(min=0.7)},
        two_guards,
        0.48,
        200,
        0.05,
        gaussian(0.03),
    ),
    "A choice and 2 numbers": Problem(
        CODECS, {"size": Guard(max=1.4)}, codecs, -0.42, 500, 0.1, gaussian(0.05)
    ),
}


def judge_rotund(seed, name, **options):
    problem, rng = PROBLEMS[name], np.random.default_rng(seed)
    options = {"budget": problem.budget} | options
    study = rotund.Study(parameters=problem.parameters, guards=problem.guards, seed=seed, **options)
    for _ in range(problem.budget):
        ask = study.ask()
        study.tell(ask.id, *problem.sample(ask.parameters, rng))
    return problem.judge(study.status().parameters)


def judge_optuna(seed, name, sampler):
    """It starts from today's settings too, and recommends its best trial within the guards."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    problem, rng = PROBLEMS[name], np.random.default_rng(seed)

    def objective(trial):
        settings = {
            name: trial.suggest_categorical(name, each.choices)
            if each.choices
            else trial.suggest_float(name, each.min, each.max)
            for name, each in problem.parameters.items()
        }
        loss, values = problem.sample(settings, rng)
        excesses = [
            values[name] - guard.max if guard.min is None else guard.min - values[name]
            for name, guard in problem.guards.items()
        ]
        trial.set_user_attr("excesses", excesses)
        return loss

    made = getattr(optuna.samplers, sampler)(
        seed=seed, constraints_func=lambda trial: trial.user_attrs["excesses"]
    )
    study = optuna.create_study(sampler=made)
    study.enqueue_trial({name: each.value for name, each in problem.parameters.items()})
    study.optimize(objective, problem.budget)
    best = min(study.trials, key=lambda trial: (max(0, *trial.user_attrs["excesses"]), trial.value))
    return problem.judge(best.params)
