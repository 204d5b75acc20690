"""Confirmations, controls, guards and workers in every front end, and across restarts."""

import json
import pickle
import re

import numpy as np
import pytest
from cli_support import history
from safety_support import cube, measure, noisy_bowl, on_trial

import rotund

SPACE = """
control = 0.2
[guards.errors]
max = 0.5
[parameters.x]
value = 0
min = -1
max = 1
"""
PLAIN = SPACE[SPACE.index("[parameters") :]


def test_the_recommendation_is_frozen_and_the_coin_is_fair():
    study = rotund.Study(parameters=cube(2))
    measure(study, 200, noisy_bowl)
    frozen = study.status().parameters
    study.confirm(precision=0.02)
    asks = measure(study, 400, noisy_bowl)
    assert (study.status().verdict.state, study.status().parameters) == ("running", frozen)
    assert all(ask.parameters == ({"x0": 0, "x1": 0} if ask.control else frozen) for ask in asks)
    assert np.mean([ask.control for ask in asks]) == pytest.approx(0.5, abs=0.08)
    study.confirm()  # as a retry would
    later = measure(study, 2000, noisy_bowl)
    verdict = study.status().verdict
    assert verdict.state == "better" and 0.03 < verdict.high - verdict.low <= 0.04
    assert len({tuple(ask.action) for ask in later[-50:]}) > 20  # tuning has gone on


def test_a_confirmation_ends_at_its_limit_or_when_told_to():
    study = on_trial(limit=50)
    assert (
        sum(
            ask.control or ask.action[0] == 0.5
            for ask in measure(study, 80, lambda _, rng: rng.normal())
        )
        == 50
    )
    assert (study.status().verdict.state, study.status().verdict.results) == ("unclear", 50)
    study.confirm({"x0": 0.25})
    measure(study, 5, lambda _, rng: rng.normal())
    with pytest.raises(rotund.Error, match="other settings are being confirmed"):
        study.confirm({"x0": 0.5})
    study.confirm(limit=1)
    assert study.status().verdict.state == "unclear"


def test_refuted_settings_are_not_recommended():
    study = rotund.Study(parameters=cube(2))
    measure(study, 200, noisy_bowl)
    study.confirm()
    while study.status().verdict.state == "running":
        measure(study, 1, lambda ask, _: ask.action.sum() + np.sin(ask.id) / 10)
    assert study.status().verdict.state == "worse" and not study.status().recommendation.any()


def test_a_verdict_follows_corrections():
    study = on_trial()
    asks = measure(study, 100, lambda ask, rng: 0.1 * rng.normal() - ask.action[0])
    assert study.status().verdict.state == "better"
    for ask in asks:
        study.correct(ask.id, np.sin(ask.id**2))
    assert study.status().verdict.state == "unclear"


def test_a_change_of_space_ends_a_confirmation():
    study = on_trial()
    open_ask = measure(study, 6, lambda ask, rng: rng.normal() if ask.id < 5 else None)[-1]
    study.change(cube(3), learner="auto")
    study.tell(open_ask.id, 0)
    assert (study.status().verdict.state, study.status().verdict.parameters) == (
        "unclear",
        {"x0": 0.5},
    )
    assert len(study.ask().action) == 3


def test_a_verdict_is_outdated_by_a_new_space_and_by_nothing_else():
    study = on_trial()
    measure(study, 60, lambda ask, rng: rng.normal() - 20 * ask.action[0])
    study.change(aim="final")
    assert not study.status().verdict.outdated and "Confirmed:" in str(study.status())
    study.change({"x0": rotund.Parameter(0.5, 1)})
    verdict, text = study.status().verdict, str(study.status())
    assert (verdict.state, verdict.outdated) == ("better", True)
    assert "Confirmed:" not in text and "a confirmation found a gain of" in text
    study.confirm({"x0": 0.9})
    assert not study.status().verdict.outdated


@pytest.mark.parametrize("seed", range(3))
def test_what_mattered_still_does_once_it_is_deployed(seed):
    study = rotund.Study(parameters=cube(4), budget=60, seed=seed)
    measure(study, 60, noisy_bowl, seed)
    before = study.status()
    study.change({k: rotund.Parameter(v, min=-1, max=1) for k, v in before.parameters.items()})
    assert before.matter and set(before.matter) <= set(study.status().matter)


@pytest.mark.parametrize("learner", ["auto", "triples"])
def test_a_restart_changes_nothing(learner, tmp_path):
    def played(reopen, **place):
        space = {name: rotund.Parameter(0, 1) for name in "ab"}
        study = rotund.Study(
            parameters=space,
            learner=learner,
            tolerance=0.1,
            guards={"heat": rotund.Guard(max=0.2)},
            **place,
        )
        rng, seen, waiting = np.random.default_rng(0), [], []
        for t in range(600):
            if t == 480:
                study.confirm()
            waiting.append(study.ask(worker=t % 3))
            seen.append(list(waiting[-1].action))
            if t > 3 and (ask := waiting.pop(rng.integers(4))).id % 50:
                study.tell(
                    ask.id,
                    noisy_bowl(ask, rng) + ask.id % 3,
                    {"heat": ask.action[0] + 0.1 * rng.normal()},
                )
            if t % 23 == 0:
                study = reopen(study)
        return seen, str(study.status()), study.to_frame().drop(columns="asked_at").to_csv()

    unbroken = played(lambda study: study)
    assert "Confirmed" in unbroken[1]
    assert played(lambda study: pickle.loads(pickle.dumps(study))) == unbroken
    assert played(lambda study: rotund.Study(path=study.path), path=tmp_path / "s.db") == unbroken


def test_the_protocol_and_the_commands(cli):
    server, rng = (
        cli.serve("--study", "s.db", "--space", cli.write("p.toml", SPACE)),
        np.random.default_rng(0),
    )
    assert server.call("status")["so_far"]["low"] is None

    def play(rounds):
        for t in range(rounds):
            ask = server.call("ask", worker="=" + "ab"[t % 2])
            x = ask["parameters"]["x"]
            assert x == 0 or not ask["control"]
            server.call(
                "tell",
                id=ask["id"],
                loss=10 - x + t % 2 + 0.05 * rng.normal(),
                guards={"errors": x},
            )

    play(150)
    assert "is running" in cli("confirm", "s.db", "--limit", 100)
    play(60)
    status = cli.json("status", "s.db", "--report", "r.html")
    assert status == server.call("status")
    assert status["verdict"]["state"] == "better" and status["so_far"]["low"] > 0
    assert status["verdict"]["parameters"]["x"] == pytest.approx(0.47, abs=0.04)
    page = cli.read("r.html")
    assert re.search(r"</h1>\s*<p class=.lead.>Confirmed: the new settings are better", page)
    assert re.findall("<h2>(.*?)</h2>", page) == [
        "The gain",
        "Guards",
        "What each parameter does",
        "Workers and failures",
        "Over time",
    ]
    assert "Share of the asks that were tuned" in page and "x: matters" in page

    ask = json.loads(cli("ask", "s.db", "--worker", "c"))
    assert "needs a value for the guard errors" in cli.refusal("tell", "s.db", ask["id"], 1)
    assert "not a number" in cli.refusal("tell", "s.db", ask["id"], 1, "--guard", "errors=x")
    cli("tell", "s.db", ask["id"], 1, "--guard", "errors=0.25")
    cli("add", "s.db", 2, "x=0.5", "--guard", "errors=0.5")
    rows = history(cli)
    assert list(rows.columns[5:]) == ["x", "control", "worker", "errors"]
    assert list(rows.worker[:2]) == ["'=a", "'=b"] and list(rows.errors[-2:]) == [0.25, 0.5]
    cli("new", "t.db", "--space", "p.toml")
    cli("import", "t.db", cli.write("h.csv", cli("export", "s.db")))
    assert list(history(cli, "t.db").errors) == list(rows.errors)
    assert "must be an object" in server.send('{"op":"tell","id":0,"loss":1,"guards":[1]}')["error"]


def tuned(cli, space, program, *flags):
    out = cli("tune", "s.db", "--space", cli.write("p.toml", space), *flags, "--", "awk", program)
    return out, cli.json("status", "s.db")["verdict"]


# Noise that depends only on how many runs there have been.
NOISE = 'while ((getline line < "runs") > 0) n++; print "" >> "runs"; e = 0.05 * sin(n * n);'


def test_tune_confirms_a_program_without_noise_in_three_runs(cli):
    out, verdict = tuned(cli, PLAIN, "BEGIN { print 5 + ({x} - 0.5)^2 }", "--budget", 40)
    assert (verdict["state"], verdict["results"], verdict["low"]) == ("better", 3, verdict["high"])
    assert verdict["gain"] == pytest.approx(0.25, abs=1e-3)
    assert "4.76% of today's 5.25" in out
    assert list(history(cli).control[-4:]) == [False, True, False, True]


@pytest.mark.parametrize("jobs", [1, 3])
def test_tune_spends_the_end_of_its_budget_on_a_verdict(cli, jobs):
    _, verdict = tuned(
        cli,
        PLAIN,
        f"BEGIN {{ {NOISE} print e + ({{x}} - 0.8)^2 }}",
        "--budget",
        100,
        "--jobs",
        jobs,
    )
    assert verdict["state"] == "better" and verdict["low"] < 0.63 < verdict["high"]
    rows = history(cli)
    assert len(rows) == 100 and not rows.control[:75].any()


def test_tune_says_where_the_program_goes(cli):
    assert "put it after --" in cli.refusal("tune", "s.db", "python3", "measure.py")


def test_tune_can_do_without_a_verdict(cli):
    assert (
        tuned(cli, PLAIN, "BEGIN { print ({x} - 0.5)^2 }", "--budget", 30, "--confirm", 0)[1][
            "state"
        ]
        == "none"
    )


@pytest.mark.parametrize(
    "shape",
    [
        '{"loss": %g, "Errors": %g, "note": "ok"}',
        '{"guards": {}, "loss": %g, "errors": %g}',
        '{"loss": %g, "guards": {"errors": %g}}',
    ],
)
def test_tune_reads_guards_from_a_last_line_of_json(cli, shape):
    program = f"BEGIN {{ printf {json.dumps(shape)}, -({{x}}), {{x}} }}"
    _, verdict = tuned(cli, SPACE.replace("control = 0.2", ""), program, "--budget", 40)
    assert verdict["state"] == "better" and 0.45 < verdict["parameters"]["x"] <= 0.500001


def test_tune_says_how_to_print_guards(cli):
    refusal = cli.refusal(
        "tune", "s.db", "--space", cli.write("p.toml", SPACE), "--", "echo", "{x}"
    )
    assert '{"loss": 1.5, "errors": 0}' in refusal


def test_a_repeat_that_is_never_told_does_not_keep_the_verdict_waiting():
    study = rotund.Study(parameters={"x": rotund.Parameter(0.9, min=0, max=1)})

    def play(rounds):
        for _ in range(rounds):
            ask = study.ask()
            study.tell(ask.id, (ask.parameters["x"] - 0.3) ** 2)

    play(30)
    study.confirm(limit=3)
    study.ask()
    play(200)
    assert study.status().verdict.state == "unclear"


def test_a_pause_hands_out_todays_settings_and_teaches_nothing():
    paused, plain = (rotund.Study(parameters=cube(2), learner="hybrid") for _ in range(2))
    for study in (paused, plain):
        measure(study, 30, noisy_bowl)
    paused.pause()
    paused = pickle.loads(pickle.dumps(paused))
    for ask in paused.ask_many(50):
        assert ask.control and ask.parameters == {"x0": 0, "x1": 0}
        paused.tell(ask.id, 1000)
    assert paused.status().paused and "paused" in str(paused.status())
    assert paused.status().parameters == plain.status().parameters
    paused.resume()
    assert paused.ask().parameters == plain.ask().parameters
    with pytest.raises(rotund.Error, match="a pause needs today's settings"):
        rotund.Study(parameters={"x": rotund.Parameter(min=0, max=1)}).pause()
