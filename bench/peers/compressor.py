"""Tunes xz as the tutorial does, with `rotund tune` and with Optuna's TPE.

compressor.py PATH_TO_ROTUND [FILE ...]
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import median

import optuna

EXAMPLES = Path(__file__).parents[2] / "examples"
SPACE, SIZE = EXAMPLES / "xz/space.toml", EXAMPLES / "xz/size.sh"
OPTIONS = "lc={lc},lp={lp},pb={pb},mf={finder},mode={mode},nice={nice},depth={depth}"
PARAMETERS = tomllib.loads(SPACE.read_text())["parameters"]
TODAY = {name: keys["value"] for name, keys in PARAMETERS.items()}
BUDGET, SEEDS = 100, range(1000, 1010)


@cache
def size(file, **settings):
    return int(subprocess.check_output([SIZE, file, OPTIONS.format(**settings)]))


def by_rotund(program, file, seed):
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "xz.db")
        flags = ["--space", SPACE, "--budget", str(BUDGET), "--seed", str(seed)]
        command = [program, "tune", study, *flags, "--", SIZE, file, OPTIONS]
        subprocess.run(command, capture_output=True, check=True)
        status = json.loads(subprocess.check_output([program, "status", study, "--json"]))
    return size(file, **status["parameters"])


def by_tpe(file, seed):
    """It starts from today's settings too, and wastes no run on breaking the constraint."""

    def objective(trial):
        settings = {}
        for name, keys in PARAMETERS.items():
            if "choices" in keys:
                settings[name] = trial.suggest_categorical(name, keys["choices"])
                continue
            most = 4 - settings["lc"] if name == "lp" else keys["max"]
            settings[name] = trial.suggest_int(name, keys["min"], most, log=keys.get("log", False))
        return size(file, **settings)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(TODAY)
    study.optimize(objective, n_trials=BUDGET)
    return study.best_value


def main(program, *files):
    print("| File | xz's defaults | rotund | Optuna's TPE |\n|---|--:|--:|--:|")
    with ProcessPoolExecutor() as pool:
        for file in files or [EXAMPLES / "digits.csv"]:
            cells = [Path(file).name, f"{size(file, **TODAY):,}"]
            for tuner in (partial(by_rotund, program, file), partial(by_tpe, file)):
                sizes = list(pool.map(tuner, SEEDS))
                cells.append(f"{median(sizes):,.0f} ({min(sizes):,.0f} to {max(sizes):,.0f})")
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
