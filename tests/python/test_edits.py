"""Adding, enqueueing, correcting and changing, with the history kept."""

import json
import os
import pickle
import random
import shutil
import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest
from python_support import ROOT, play

import rotund
from rotund import Parameter as P

SPACE = {"x": P(0.0, min=-1, max=1), "c": P("a", choices=["a", "b"])}
SPACE_FILE = """[parameters]
x = { value = 0, min = -1, max = 1 }
c = { value = "a", choices = ["a", "b"] }
"""
OLD_STUDY = ROOT / "tests/fixtures/studies-format-1/triples.db"


@pytest.fixture(params=["memory", "file"])
def study(request, tmp_path):
    path = tmp_path / "s.db" if request.param == "file" else None
    return rotund.Study(parameters=SPACE, aim="final", path=path)


def format_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_measurements_from_elsewhere_guide_the_next_asks(study):
    for x in np.linspace(-1, 1, 9):
        for c in "ab":
            study.add({"x": x, "c": c}, (x - 0.63) ** 2 + (c == "a"))
    assert study.status().parameters == {"x": 0.75, "c": "b"}
    play(study, 6, lambda action: (action[0] - 0.63) ** 2 + (action[1] == 0))
    assert study.status().parameters == {"x": pytest.approx(0.63, abs=0.01), "c": "b"}


def test_noisy_measurements_are_not_taken_at_face_value(study):
    rng = np.random.default_rng(0)
    for x in rng.uniform(-1, 1, 150):
        study.add({"x": x, "c": "a"}, (x - 0.3) ** 2 + 0.3 * rng.normal())
    status = study.status()
    assert status.best_seen.loss < -0.4
    assert status.expected_loss == pytest.approx(0, abs=0.15)
    assert status.parameters["x"] == pytest.approx(0.3, abs=0.2)


def test_enqueued_settings_come_next_and_in_order(study):
    study.enqueue({"x": 0.5, "c": "b"})
    study.enqueue({"x": -1})
    asks = study.ask_many(2)
    assert [ask.parameters for ask in asks] == [{"x": 0.5, "c": "b"}, {"x": -1, "c": "a"}]
    study.tell(1, -5)
    assert study.status().parameters == asks[1].parameters


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"x": 2, "c": "a"}, "outside"),
        ({"x": 0, "c": "z"}, "one of a, b"),
        ({"y": 0}, "no parameter"),
    ],
)
def test_illegal_settings_are_refused_and_change_nothing(study, settings, cause):
    for call in (study.enqueue, lambda values: study.add(values, 1)):
        with pytest.raises(rotund.Error, match=cause):
            call(settings)
    assert study.ask().parameters == {"x": 0, "c": "a"}


def test_a_corrected_loss_leaves_no_trace_in_the_advice(study):
    play(study, 20)
    before = study.status()
    study.enqueue({"x": -1})
    ask = study.ask()
    study.tell(ask.id, -1e6)
    assert study.status().parameters["x"] == -1
    study.correct(ask.id, 1)
    after = study.status()
    assert (after.parameters, after.best_seen.id) == (before.parameters, before.best_seen.id)
    assert study.to_frame().loss[ask.id] == 1
    with pytest.raises(rotund.Error, match="no loss to correct"):
        study.correct(study.ask().id, 1)


def test_a_failure_is_final_and_counted(study):
    ask = study.ask()
    for _ in range(2):
        study.fail(ask.id)
    with pytest.raises(rotund.Error, match="failed"):
        study.tell(ask.id, 1)
    assert (study.status().failed, study.status().pending) == (1, 0)
    assert list(study.to_frame().state) == ["failed"]


def test_a_change_of_space_keeps_the_history_and_the_open_asks(study):
    play(study, 25, lambda action: (action[0] - 2) ** 2)
    late = study.ask()
    study.change(parameters={"y": P(1, min=0, max=3, step=1), "x": P(0.0, min=-1, max=3)})
    assert study.status().parameters == {"y": 1, "x": 1}
    study.tell(late.id, (late.parameters["x"] - 2) ** 2)
    play(study, 25, lambda action: (action[1] - 2) ** 2 + action[0] - 1)
    assert study.status().parameters == {"y": 0, "x": pytest.approx(2, abs=0.05)}
    frame = pickle.loads(pickle.dumps(study)).to_frame()
    assert (frame.c.count(), frame.y.count(), frame.x.count(), study.dimension) == (26, 25, 51, 2)


def test_a_narrower_space_is_never_left(study):
    play(study, 25, lambda action: -action[0])
    study.change(constraints=["x <= 0.25"])
    assert study.status().parameters["x"] <= 0.25
    assert max(x for x, _ in play(study, 15, lambda action: -action[0])) == pytest.approx(0.25)


def test_other_handles_see_a_change(tmp_path):
    first = rotund.Study(parameters=SPACE, path=tmp_path / "s.db")
    second, pickled = rotund.Study(path=first.path), pickle.dumps(first)
    play(second, 3)
    first.change(parameters=SPACE | {"z": P(min=0, max=1)})
    if (child := os.fork()) == 0:
        os._exit(int("z" not in second.ask().parameters))
    assert os.waitpid(child, 0)[1] == 0
    for other in (second, pickle.loads(pickled)):
        assert list(other.ask().parameters) == list(other.parameters) == ["x", "c", "z"]


def test_a_new_learner_starts_from_what_the_old_one_learnt():
    rng = np.random.default_rng(0)
    study = rotund.Study(parameters={f"x{i}": P(0, 2) for i in range(10)}, learner="triples")

    def noisy(action):
        return np.sum((action - 0.4) ** 2) + 0.5 * rng.normal()

    play(study, 20_000, noisy)
    learnt = study.status().recommendation
    study.change(learner="auto")
    assert study.learner == "hybrid"
    assert study.status().recommendation == pytest.approx(learnt)
    play(study, 500, noisy)
    assert np.sum((study.status().recommendation - 0.4) ** 2) < 1.5 * np.sum((learnt - 0.4) ** 2)


def test_the_commands_and_the_protocol_edit_alike(cli):
    cli("new", "s.db", "--space", cli.write("space.toml", SPACE_FILE))
    cli("add", "s.db", 3, "x=0.5", "c=b")
    cli("correct", "s.db", 0, 2)
    cli("enqueue", "s.db", "c=b")
    assert json.loads(cli("ask", "s.db"))["parameters"] == {"x": 0, "c": "b"}
    cli("fail", "s.db", 1)
    cli("change", "s.db", "--aim", "final")
    server = cli.serve("--space", "space.toml")
    server.call("add", parameters={"x": 0.5, "c": "b"}, loss=3)
    server.call("correct", id=0, loss=2)
    server.call("enqueue", parameters={"c": "b"})
    server.call("fail", id=server.call("ask")["id"])
    server.call("change", space={"aim": "final"})
    status = server.call("status")
    assert status == cli.json("status", "s.db")
    assert (status["failed"], status["best_seen"]["loss"]) == (1, 2)


@pytest.mark.parametrize(
    "text",
    [
        "x,c,ms\n0.5,b,1.5\n-1,a,4\n",
        "Last week\n\nnote;MS;C;X\r\nok;1,5;b;0,5\r\n;;;\r\nslow;4;a;-1\r\n",
    ],
)
def test_a_table_is_imported_as_it_was_saved(cli, text):
    cli("new", "s.db", "--space", cli.write("space.toml", SPACE_FILE))
    cli("import", "s.db", cli.write("runs.csv", text), "--loss", "ms")
    cli("new", "twin.db", "--space", "space.toml")
    cli("import", "twin.db", cli.write("export.csv", cli("export", "s.db")))
    for name in ("s.db", "twin.db"):
        status = cli.json("status", name)
        assert status["told"] == 2
        assert (status["parameters"], status["expected_loss"]) == ({"x": 0.5, "c": "b"}, 1.5)


def test_an_import_is_all_or_none(cli):
    cli("new", "s.db", "--space", cli.write("space.toml", SPACE_FILE))
    cli.write("runs.csv", "x,c,loss\n0,a,1\n7,a,2\n")
    assert "--outside skip" in cli.refusal("import", "s.db", "runs.csv")
    assert cli.json("status", "s.db")["asked"] == 0
    assert "skipped 1" in cli("import", "s.db", "runs.csv", "--outside", "skip")


def test_an_old_study_keeps_its_format_until_it_needs_the_new_one(cli, tmp_path):
    path = shutil.copy(OLD_STUDY, tmp_path / "s.db")
    cli("tell", "s.db", json.loads(cli("ask", "s.db"))["id"], 1)
    cli("correct", "s.db", 0, 2)
    cli.refusal("enqueue", "s.db", "hot=-1")
    assert format_of(path) == 1
    cli("fail", "s.db", 37)
    assert format_of(path) == 2


def test_an_upgrade_is_whole_or_not_at_all_wherever_it_is_killed(cli, tmp_path):
    shutil.copy(OLD_STUDY, tmp_path / "whole.db")
    history, moments = cli("export", "whole.db"), random.Random(0)
    change = {"op": "change", "space": {"learner": "auto"}}
    server = cli.serve("--study", "whole.db")
    server.call("status")
    began = time.perf_counter()
    server.call(**change)
    took = time.perf_counter() - began
    for life in range(60):
        path = shutil.copy(OLD_STUDY, tmp_path / f"{life}.db")
        server = cli.serve("--study", path)
        server.call("status")
        print(json.dumps(change), file=server.process.stdin, flush=True)
        time.sleep(moments.uniform(0, 1.2 * took))
        server.process.kill()
        server.process.communicate()
        learner = cli.json("status", path)["learner"]
        assert (learner, format_of(path)) in (("triples", 1), ("hybrid", 2))
        assert cli("export", path) == history
        cli("tell", path, 37, 1)


def test_a_copy_into_a_new_folder_keeps_its_name(cli):
    cli("new", "s.db", "--set", "lp:n=2")
    cli("ask", "s.db")
    cli("copy", "s.db", "studies/")
    assert rotund.Study(path=cli.folder / "studies/s.db").status().asked == 1
