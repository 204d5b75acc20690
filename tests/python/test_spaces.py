"""Every kind of parameter, in every front end: legal, and in its own type."""

import csv
import io
import json
import math
import pickle

import numpy as np
import pytest

import rotund
from rotund import Parameter as P

MIXED = {
    "lc": P(3, min=0, max=4, step=1),
    "lp": P(0, min=0, max=4, step=1),
    "share": P(0.5, min=0, max=1, step=0.05),
    "rate": P(min=1e-5, max=1, log=True),
    "codec": P("lz4", choices=["lz4", "zstd"]),
    "window": P(choices=[1024, 2048, 4096], when={"codec": ["zstd"]}),
    "fast": P(False, choices=[False, True]),
    "threads": P(4),
    "near": P(10.0, 2.0),
}
MIXED_FILE = """
constraints = ["lc + lp <= 4"]
[parameters]
lc = { value = 3, min = 0, max = 4, step = 1 }
lp = { value = 0, min = 0, max = 4, step = 1 }
share = { value = 0.5, min = 0, max = 1, step = 0.05 }
rate = { min = 1e-5, max = 1, log = true }
codec = { value = "lz4", choices = ["lz4", "zstd"] }
window = { choices = [1024, 2048, 4096], when = { codec = ["zstd"] } }
fast = { value = false, choices = [false, true] }
threads = { value = 4 }
near = { value = 10, radius = 2 }
"""
TYPES = {"lc": int, "lp": int, "share": float, "rate": float, "codec": str, "window": int}
TYPES |= {"fast": bool, "threads": int, "near": float}


def mixed_loss(p):
    return (p["share"] - 0.3) ** 2 - p["lc"] - 2 * p["lp"] - p.get("window", 0) / 2048 + p["fast"]


def mixed_study(rounds=0, **options):
    study = rotund.Study(parameters=MIXED, constraints=["lc + lp <= 4"], aim="final", **options)
    for _ in range(rounds):
        ask = study.ask()
        study.tell(ask.id, mixed_loss(ask.parameters))
    return study


def test_a_mixed_space_is_solved_in_its_own_types():
    study = mixed_study(80, budget=80)
    best = study.status().parameters
    assert {name: type(value) for name, value in best.items()} == TYPES
    assert (best["lp"], best["window"], best["share"], best["fast"]) == (4, 4096, 0.3, False)
    assert study.parameters == MIXED


def test_frames_and_exports_keep_types_and_gaps(tmp_path):
    study = mixed_study(30)
    frame = study.to_frame()
    assert [frame[name].dtype.kind for name in ("lc", "share", "fast", "window")] == [*"ifbi"]
    assert (frame.window.isna() == (frame.codec == "lz4")).all()
    study.export_csv(tmp_path / "out.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))
    assert [rows[0][name] for name in ("lc", "codec", "window", "fast")] == [
        "3",
        "lz4",
        "",
        "false",
    ]
    assert all(len(row["share"]) <= 4 for row in rows)
    study.write_report(tmp_path / "out.html")
    assert "codec" in (tmp_path / "out.html").read_text()


def test_the_protocol_asks_what_python_asks(cli):
    server = cli.serve("--space", cli.write("space.toml", MIXED_FILE), "--aim", "final")
    study = mixed_study()
    for _ in range(20):
        theirs, ours = server.call("ask"), study.ask()
        assert theirs["parameters"] == ours.parameters
        assert all(type(theirs["parameters"][name]) is TYPES[name] for name in ("lc", "fast"))
        server.call("tell", id=ours.id, loss=mixed_loss(ours.parameters))
        study.tell(ours.id, mixed_loss(ours.parameters))
    status = server.call("status")
    assert status["best_seen"]["parameters"] == study.status().best_seen.parameters
    assert status["best_seen"]["loss"] == status["expected_loss"]


def random_space(rng):
    """Parameters, constraints as text, and a check of both that shares no code with rotund."""
    parameters, rules = {}, []
    for k in range(rng.integers(1, 8)):
        low = round(rng.uniform(0.1, 5), 1)
        high, step = low + 4, float(rng.choice([0.1, 0.25, 2]))
        parents = [name for name, p in parameters.items() if p.choices]
        parent = str(rng.choice(parents)) if parents and rng.random() < 0.3 else None
        kind = [
            {"min": low, "max": high, "log": bool(rng.integers(2))},
            {"value": low + 1, "min": low, "max": high},
            {"value": low, "min": low, "max": high, "step": step},
            {"value": low, "radius": 2.0, "min": low - 0.05},
            {"value": 8, "radius": 3, "step": 1},
            {"choices": ["a", "b", "c"]},
            {"value": 2, "choices": [8, 1, 2, 64]},
        ][rng.integers(7)]
        when = parent and {parent: parameters[parent].choices[:2]}
        parameters[f"p{k}"] = P(**kind, when=when)
    valued = [name for name, p in parameters.items() if p.value is not None]
    for _ in range(rng.integers(3) if valued else 0):
        factors = {name: int(rng.choice([-2, 1, 3])) for name in valued}
        today = sum(factor * parameters[name].value for name, factor in factors.items())
        rules.append((factors, today + rng.uniform(0.01, 2)))

    def check(settings):
        squares = 0
        for name, p in parameters.items():
            active = all(settings.get(other) in values for other, values in (p.when or {}).items())
            assert (name in settings) == active
            x = settings.get(name)
            if active and p.choices:
                assert x in p.choices
            elif active:
                assert (p.min or -math.inf) <= x <= (p.max or math.inf)
                steps = (x - p.value) / p.step if p.step else 0
                assert steps == pytest.approx(round(steps), abs=1e-9)
                squares += ((x - p.value) / p.radius) ** 2 if p.radius else 0
        assert squares <= 1 + 1e-9
        for factors, limit in rules:
            if factors.keys() <= settings.keys():
                assert sum(f * settings[name] for name, f in factors.items()) <= limit + 1e-9

    texts = [" + ".join(f"{f}*{n}" for n, f in fs.items()) + f" <= {limit}" for fs, limit in rules]
    return parameters, texts, check


@pytest.mark.parametrize("seed", range(40))
def test_no_ask_or_recommendation_is_illegal(seed):
    rng = np.random.default_rng(seed)
    parameters, constraints, check = random_space(rng)
    aim = ["live", "final"][seed % 2]
    study = rotund.Study(parameters=parameters, constraints=constraints, aim=aim, seed=seed)
    pull = rng.normal(size=len(parameters))
    for _ in range(120):
        for ask in study.ask_many(int(rng.integers(1, 12)))[::-1]:
            check(ask.parameters)
            luck, loss = rng.random(), np.nansum(pull * ask.action) + rng.normal()
            if luck < 0.1:
                (study.fail if luck < 0.05 else study.abandon)(ask.id)
            elif luck < 0.97:
                study.tell(ask.id, loss)
        if rng.random() < 0.1:
            check(study.status().parameters)


@pytest.mark.parametrize("seed", range(30))
def test_without_noise_no_recommendation_is_worse_than_a_result_seen(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 6)
    low, high, centre = -rng.exponential(size=n), rng.exponential(size=n), rng.normal(size=n)
    radius = 1.0 if seed % 2 else None
    parameters = {f"x{i}": P(0.0, radius, min=low[i], max=high[i]) for i in range(n)}
    study = rotund.Study(parameters=parameters, aim=["live", "final"][seed // 2 % 2], seed=seed)
    weights, least = rng.exponential(size=n), math.inf
    for round in range(int(rng.choice([5, 40, 500], p=[0.4, 0.5, 0.1]))):
        ask = study.ask()
        assert round > 0 or not ask.action.any()
        least = min(least, loss := weights @ (ask.action - centre) ** 2)
        study.tell(ask.id, loss)
        assert weights @ (study.status().recommendation - centre) ** 2 == least


def test_an_equality_holds_and_is_searched_along():
    parameters = {name: P(min=0, max=1) for name in "abc"}
    study = rotund.Study(parameters=parameters, constraints=["a + b + c == 1"], budget=50)
    for _ in range(50):
        ask = study.ask()
        assert ask.action.sum() == pytest.approx(1, abs=1e-11)
        study.tell(ask.id, np.sum((ask.action - [0.8, 0.5, 0.1]) ** 2))
    assert study.status().recommendation == pytest.approx([0.65, 0.35, 0], abs=0.02)


@pytest.mark.parametrize("fixed", [P(7), P(7, step=2), P(7.5), P(7, step=0.5)])
def test_a_fixed_number_stands_in_the_action(fixed):
    study = rotund.Study(parameters={"x": P(min=0, max=1), "fixed": fixed})
    for _ in range(5):
        ask = study.ask()
        assert ask.action[1] == ask.parameters["fixed"] == fixed.value


def test_a_fixed_integer_keeps_all_its_digits():
    study = rotund.Study(parameters={"x": P(min=0, max=1), "seed": P(2**62 + 1)})
    assert study.ask().parameters["seed"] == 2**62 + 1


@pytest.mark.parametrize(
    ("parameter", "constraint", "cause"),
    [
        (P(min=0), None, "both min and max"),
        (P(5, min=0, max=1), None, "between"),
        (P(min=0, max=1, log=True), None, "log scale"),
        (P("c", choices=["a", "b"]), None, "one of the choices"),
        (P(choices=[1, 1]), None, "twice"),
        (P(choices=[1, 2], when={"y": [1]}), None, "y"),
        (P(3), None, "every parameter is fixed"),
        (P(min=0, max=1), "x * x <= 1", "linear"),
        (P(min=0, max=1), "z <= 1", "z"),
        (P(min=0, max=1), "x >= 2", "no legal start"),
        (P(choices=["a", "b"]), "x <= 1", "not numbers"),
    ],
)
def test_a_bad_space_is_refused_with_its_cause(parameter, constraint, cause):
    with pytest.raises(rotund.Error, match=cause):
        rotund.Study(parameters={"x": parameter}, constraints=constraint)


@pytest.mark.parametrize(
    "text",
    [
        "name,value,min,max\nmargin,100,0,200\nshare,0.5,0,1\n",
        "Tuning run\n\nParameter;Start;MIN;MAX\r\nmargin;100;0;200\r\n;;;\r\nshare;0,5;0;1\r\n",
        "margin, int, 100, 0, 200, 10, 0.002\nshare, float, 0.5, 0, 1, 0.05, 0.002\n",
        "\ufeffmargin\t100\t0\t200\t10\t0.002\nshare\t0.5\t0\t1\t0.05\t0.002\n",
    ],
)
def test_a_table_of_parameters_is_a_space(text, tmp_path):
    (tmp_path / "spsa.csv").write_text(text, newline="")
    expected = {"margin": P(100, min=0, max=200, step=1), "share": P(0.5, min=0, max=1)}
    assert rotund.Study.from_space(tmp_path / "spsa.csv").parameters == expected


def test_tune_is_the_whole_job_in_one_command(cli):
    cli.write("space.toml", MIXED_FILE)
    script = 'echo "$@" >> calls; case $3 in true) exit 1;; esac; echo $((-$1))'
    job = ["tune", "s.db", "--space", "space.toml", "--budget", 25, "--", "sh", "-c", script, "sh"]
    for _ in range(2):
        cli(*job, "{lp}", "{codec}", "{fast}", "--window={window}")
    status = cli.json("status", "s.db")
    assert (status["told"], status["parameters"]["lp"]) == (25, 4)
    calls = cli.read("calls").splitlines()
    assert calls[0] == "0 lz4 false"
    assert status["failed"] == sum("true" in call for call in calls) == len(calls) - 25
    assert all(("zstd" in call) == ("--window=" in call) for call in calls)


def test_memory_keeps_a_bounded_history():
    study = rotund.Study(parameters={"x": P(min=0, max=1)})
    for ask in study.ask_many(200) + study.ask_many(10_000):
        study.tell(ask.id, ask.id)
    frame = pickle.loads(pickle.dumps(study)).to_frame()
    assert list(frame.index) == list(frame.loss) == list(range(200, 10_200))
    assert json.dumps(study.status().best_seen.parameters) == '{"x": 0.5}'


def test_a_table_without_names_is_not_named_after_its_values(tmp_path):
    (tmp_path / "space.csv").write_text("value,min,max\n120,50,300\n")
    with pytest.raises(ValueError, match="needs name"):
        rotund.Study.from_space(tmp_path / "space.csv")
