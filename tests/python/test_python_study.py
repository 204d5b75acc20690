import copy
import json
import multiprocessing
import pickle
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from make_studies import asked_before, left_open, loss_of
from python_support import Ball, bowl, play, python

import rotund
from rotund import Parameter, Study

SET = "lp:n=5,p=1.5"
PARAMETERS = {
    "rate": Parameter(0.01, 10, log=True),
    "workers": Parameter(8, 6, min=4, step=1),
    "share": Parameter(0.5, 1, min=0, max=1),
}
SPACE = """
goal = "maximize"
seed = 4
[parameters]
rate = { value = 0.01, radius = 10, log = true }
workers = { value = 8, radius = 6, min = 4, step = 1 }
share = { value = 0.5, radius = 1, min = 0, max = 1 }
"""


@pytest.fixture(params=["memory", "file"])
def path(request, tmp_path):
    return tmp_path / "study.db" if request.param == "file" else None


def test_a_study_finds_the_bottom_of_a_bowl():
    study = Study("lp:n=10,p=2", learner="auto", seed=0)
    play(study, 3000)
    status = study.status()
    assert status.recommendation == pytest.approx(np.full(10, 0.2), abs=0.01)
    assert (status.asked, status.told, status.pending) == (3000, 3000, 0)
    assert status.trend.verdict == "improved"
    assert "No gain is proven" in str(status)


def test_an_ask_is_the_users_to_keep_change_and_send():
    study, twin = Study(SET), Study(SET)
    first = study.ask()
    kept = first.action.copy()
    study.ask().action[:] = 7
    assert (first.id, first.explore, first.parameters) == (0, True, {})
    assert first.action.dtype == np.float64
    assert np.array_equal(first.action, kept)
    assert np.array_equal(pickle.loads(pickle.dumps(first)).action, kept)
    assert np.array_equal(study.ask().action, twin.ask_many(3)[2].action)


@pytest.mark.parametrize("learner", ["auto", "bmd", "spsa"])
def test_the_command_line_plays_the_same_actions(cli, learner):
    server = cli.serve("--set", SET, "--learner", learner, "--seed", 7)
    assert play(Study(SET, learner, seed=7), 200, lambda a: a[0] / 2) == server.play(200)


def test_python_and_the_command_line_resume_each_other(cli, tmp_path):
    def loss(action):
        return action[0] / 2

    with Study(SET, seed=3, path=tmp_path / "a.db") as study:
        actions = play(study, 20, loss)
    actions += cli.serve("--study", "a.db").play(20)
    with Study(path=tmp_path / "a.db") as study:
        actions += play(study, 20, loss)
    assert actions == play(Study(SET, seed=3), 60, loss)

    cli("new", "b.db", "--space", cli.write("space.toml", SPACE))
    ask = json.loads(cli("ask", "b.db"))
    with Study(parameters=PARAMETERS, path=tmp_path / "b.db") as study:
        study.tell(ask["id"], 1.5)
        assert study.maximize
        assert study.status().parameters == cli.json("status", "b.db")["parameters"]
    assert Study.from_space(tmp_path / "space.toml").ask().parameters == ask["parameters"]


def test_named_parameters_keep_their_types_and_bounds():
    study = Study(parameters=PARAMETERS)
    assert study.parameters == PARAMETERS
    for _ in range(2000):
        ask = study.ask()
        rate, workers, share = ask.parameters.values()
        assert list(ask.parameters.values()) == ask.action.tolist()
        assert isinstance(workers, int)
        assert workers >= 4 and 0 <= share <= 1
        study.tell(ask.id, np.log10(rate / 0.02) ** 2 - share)
    status = study.status()
    assert status.parameters["rate"] == pytest.approx(0.02, rel=0.2)
    assert "share" in status.at_bounds


def test_batches_equal_single_calls_and_are_all_or_none(path):
    batched, single = Study(SET, path=path), Study(SET)
    for _ in range(5):
        asks = batched.ask_many(6)
        assert [a.action.tolist() for a in asks] == [single.ask().action.tolist() for _ in asks]
        ids, losses = np.array([a.id for a in asks]), [bowl(a.action) for a in asks]
        with pytest.raises(rotund.Error, match="finite"):
            batched.tell_many(ids, [*losses[:-1], np.nan])
        with pytest.raises(rotund.Error, match="6 ids, but 5 losses"):
            batched.tell_many(ids, losses[:-1])
        assert batched.status().pending == 6
        batched.tell_many(ids, iter(losses))
        for id, loss in zip(ids, losses, strict=True):
            single.tell(id=id, loss=loss)


@pytest.mark.parametrize("learner", ["auto", "bmd"])
def test_a_new_process_goes_on_as_an_unbroken_run(path, tmp_path, learner):
    study, unbroken = Study(SET, learner, path=path), Study(SET, learner)
    for each in (study, unbroken):
        play(each, 50)
        assert each.ask().id == 50
    (tmp_path / "saved").write_bytes(pickle.dumps(study))
    study.close()
    code = """
        import pickle, sys
        from python_support import play
        study = pickle.load(open(sys.argv[1], "rb"))
        study.tell(50, 0.25)
        print(play(study, 50))
    """
    unbroken.tell(50, 0.25)
    assert json.loads(python(code, tmp_path / "saved")) == play(unbroken, 50)


@pytest.mark.parametrize("tells", [0, 1, 5000])
@pytest.mark.parametrize(
    "arguments", [{"set": SET}, {"set": SET, "learner": "bmd"}, {"set": Ball(3)}]
)
def test_copies_make_the_same_next_asks(tells, arguments):
    study = Study(**arguments)
    play(study, tells)
    protocols = range(pickle.HIGHEST_PROTOCOL + 1)
    copies = [pickle.loads(pickle.dumps(study, protocol)) for protocol in protocols]
    copies += [copy.deepcopy(study), copy.copy(study)]
    expected = play(study, 10)
    assert [play(each, 10) for each in copies] == [expected] * len(copies)


def test_a_durable_study_pickles_as_a_handle_to_its_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = Study(parameters=PARAMETERS, path="study.db")
    saved = pickle.dumps(study)
    monkeypatch.chdir(tmp_path.parent)
    with pickle.loads(saved) as handle:
        study.tell(handle.ask().id, 1)
        assert handle.status().told == 1
    study.close()
    study.path.unlink()
    with pytest.raises(rotund.FileError, match="moved or removed"):
        pickle.loads(saved)
    assert not study.path.exists()


def test_a_damaged_pickle_is_refused():
    study = Study(SET)
    play(study, 10)
    saved = bytearray(pickle.dumps(study))
    saved[len(saved) // 2] ^= 1
    with pytest.raises(rotund.Error, match="damaged"):
        pickle.loads(saved)


def test_a_study_of_the_first_format_resumes_whole(root, tmp_path):
    folder = root / "tests/fixtures/studies-format-1"
    with Study(path=shutil.copy(folder / "triples.db", tmp_path)) as study:
        study.tell(left_open("triples"), loss_of(left_open("triples")))
        assert study.to_frame()["loss"].tolist() == [*map(loss_of, range(asked_before("triples")))]
        for expected in json.loads((folder / "following.json").read_text())["triples"]:
            ask = study.ask()
            assert ask.action == pytest.approx(expected)
            study.tell(ask.id, loss_of(ask.id))


def test_files_that_cannot_be_resumed_are_refused_and_untouched(tmp_path):
    with Study(SET, path=tmp_path / "future.db") as study:
        play(study, 5)
    whole = (tmp_path / "future.db").read_bytes()
    (tmp_path / "short.db").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "other.db").write_text("a,b\n" * 100)
    with closing(sqlite3.connect(tmp_path / "future.db")) as database:
        database.execute("PRAGMA user_version = 99")
    for name, words in [("future", "99"), ("short", "cut short"), ("other", "not a rotund study")]:
        file = tmp_path / f"{name}.db"
        before = file.read_bytes()
        with pytest.raises(rotund.Error, match=words):
            Study(SET, path=file)
        assert file.read_bytes() == before
    with pytest.raises(OSError, match=r"absent\.db"):
        Study(path=tmp_path / "absent.db")


def test_resuming_with_other_options_is_refused(tmp_path):
    Study(SET, seed=1, path=tmp_path / "study.db").close()
    with pytest.raises(rotund.Error, match="the seed 1"):
        Study(SET, seed=2, path=tmp_path / "study.db")


def test_a_bad_loss_is_refused_and_changes_nothing(path):
    study, twin = Study(SET, path=path), Study(SET)
    id = study.ask().id
    for loss in (np.nan, np.inf, -1e999):
        with pytest.raises(ValueError, match="finite"):
            study.tell(id, loss)
    for loss in ("0.1", np.str_("0.1"), None, [0.1], 1j, np.ones(2)):
        with pytest.raises(TypeError):
            study.tell(id, loss)
    with pytest.raises(TypeError):
        study.tell(id)
    study.tell(id, 0.1)
    twin.tell(twin.ask().id, 0.1)
    assert play(study, 10) == play(twin, 10)


def test_any_real_number_is_a_loss():
    study = Study(SET)
    for loss in (1, True, np.float32(0.5), np.int8(2), np.array(0.5), np.True_):
        study.tell(np.int64(study.ask().id), loss)
    assert study.status().told == 6


def test_repeated_conflicting_and_unknown_tells(path):
    study = Study(SET, path=path)
    study.ask_many(4)
    study.tell(3, 0.2)
    study.tell(3, 0.2)
    with pytest.raises(rotund.Error, match="conflict"):
        study.tell(3, 0.5)
    for id in (999, -1):
        with pytest.raises(rotund.Error, match="unknown id"):
            study.tell(id, 0.5)
    with pytest.raises(rotund.Error, match="out of range"):
        study.tell(2**70, 0.5)
    with pytest.raises(TypeError, match="the id must be an integer, not Ask"):
        study.tell(study.ask(), 0.5)
    assert study.status().told == 1


def test_abandoned_and_expired_asks_take_no_loss(path):
    study = Study(SET, expire_after=0.5, path=path)
    study.abandon(study.ask().id)
    with pytest.raises(rotund.Error, match="abandoned"):
        study.tell(0, 0.1)
    study.ask()
    time.sleep(0.6)
    with pytest.raises(rotund.Error, match="expired"):
        study.tell(1, 0.1)
    assert study.ask().id == 2
    status = study.status()
    assert (status.abandoned, status.expired) == (1, 1)


def test_asking_without_telling_meets_a_named_limit():
    study = Study("lp:n=1000")
    with pytest.raises(rotund.Error, match="limit at n=1000 is 20,000"):
        for _ in range(1_000_000):
            study.ask()
    for count in (0, -1, 10**12):
        with pytest.raises(rotund.Error, match="count"):
            Study(SET).ask_many(count)


def test_seeds_repeat_and_studies_keep_to_themselves():
    before = np.random.get_state()[1].copy()
    first, second, other = Study(SET, seed=0), Study(SET, seed=0), Study(SET, seed=2**64 - 1)
    interleaved = [(play(first, 1)[0], play(other, 1)[0]) for _ in range(100)]
    assert [mine for mine, _ in interleaved] == play(second, 100)
    assert any(mine != theirs for mine, theirs in interleaved)
    assert np.array_equal(np.random.get_state()[1], before)


def test_the_default_learner_ignores_scale_offset_and_sign():
    v = np.linspace(-1, 1, 5)
    rewarded = play(Study("lp:n=5", maximize=True), 1000, lambda a: 100 + 5 * (v @ a))
    penalised = play(Study("lp:n=5"), 1000, lambda a: -(v @ a))
    assert np.allclose(rewarded, penalised, rtol=0, atol=1e-8)


def test_bmd_refuses_a_loss_outside_its_range():
    study = Study(SET, "bmd")
    with pytest.raises(rotund.Error, match=r"\[-1, 1\].*low=.*auto"):
        study.tell(study.ask().id, 250)


def test_threads_share_a_study(path):
    study = Study(SET, path=path)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: play(study, 25), range(4)))
    assert study.status().told == 100


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_keeps_its_tells_when_the_parent_closes(tmp_path):
    context = multiprocessing.get_context("fork")
    study, meeting = Study(SET, path=tmp_path / "study.db"), context.Barrier(2, timeout=60)

    def child():
        play(study, 5)
        meeting.wait()
        meeting.wait()
        play(study, 5)

    play(study, 5)
    process = context.Process(target=child)
    process.start()
    meeting.wait()
    play(study, 5)
    study.close()
    meeting.wait()
    process.join()
    assert Study(path=study.path).status().told == 20


def test_a_closed_study_refuses_calls(path):
    with Study(SET, path=path) as study:
        study.ask()
    study.close()
    assert study.closed and "closed" in repr(study)
    for call in (study.ask, study.status, lambda: study.tell(0, 1), lambda: study.ask_many(2)):
        with pytest.raises(rotund.Error, match="closed"):
            call()


def test_history_matches_the_command_line(cli, tmp_path):
    with Study(parameters=PARAMETERS, path=tmp_path / "study.db") as study:
        actions = play(study, 9)
        study.export_csv(tmp_path / "history.csv")
        study.write_report(tmp_path / "report.html")
        assert study.to_frame()[list(PARAMETERS)].to_numpy().tolist() == actions
        with pytest.raises(rotund.Error):
            study.export_csv(study.path)
    assert cli.read("history.csv") == cli("export", "study.db")
    assert "workers" in cli.read("report.html")
    with pytest.raises(rotund.Error, match="no history"):
        Study(SET).to_frame()


def test_names_are_whole_in_a_frame_and_stay_text_in_exports(tmp_path):
    names = ["</script><b>", "=1+1", "-x", "loss"]
    parameters = dict.fromkeys(names, Parameter(1, 1))
    with Study(parameters=parameters, path=tmp_path / "study.db") as study:
        play(study, 9)
        assert list(study.to_frame())[-4:] == [*names[:3], "parameter loss"]
        study.export_csv(tmp_path / "history.csv")
        study.write_report(tmp_path / "report.html")
    assert ",'=1+1,'-x," in (tmp_path / "history.csv").read_text()
    assert names[0] not in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({}, rotund.Error, "no set"),
        ({"set": "lp"}, rotund.Error, "needs n="),
        ({"set": "lp:n=3\0"}, rotund.Error, "null"),
        ({"set": "lp:n=\udcff"}, rotund.Error, "n="),
        ({"set": 3}, TypeError, "the set must be"),
        ({"set": rotund.LpBall}, TypeError, "the set must be"),
        ({"set": SET, "learner": "bdm"}, rotund.Error, "bdm"),
        ({"set": SET, "learner": None}, TypeError, "learner must be a string"),
        ({"set": SET, "seed": -1}, rotund.Error, "seed=-1"),
        ({"set": SET, "seed": 0.5}, rotund.Error, "whole"),
        ({"set": SET, "maximize": "no"}, TypeError, "True or False"),
        ({"set": SET, "path": ""}, rotund.Error, "empty path"),
        ({"set": SET, "path": "/no/such/folder/study.db"}, OSError, "folder"),
        ({"parameters": {"a": (0, 1)}}, TypeError, "parameter a must be a Parameter"),
        ({"parameters": {"a": Parameter(0, -1)}}, rotund.Error, "parameter a: radius"),
    ],
)
def test_bad_arguments_are_named(arguments, error, words):
    with pytest.raises(error, match=words):
        Study(**arguments)


@pytest.mark.filterwarnings("ignore:nanobind:RuntimeWarning")
def test_a_study_that_was_never_or_twice_initialised_raises():
    with pytest.raises(TypeError):
        Study.__new__(Study).ask()
    study = Study(SET)
    with pytest.raises(TypeError):
        study.__init__("lp:n=9")
    assert len(study.ask().action) == 5


def test_losses_without_an_order_or_with_an_imaginary_part_are_refused():
    study = rotund.Study("lp:n=2")
    ids = [ask.id for ask in study.ask_many(2)]
    for losses in [{0: 0.5, 1: 0.25}, {0.5, 0.25}, np.array([0.5, 1j], np.complex64)]:
        with pytest.raises(TypeError):
            study.tell_many(ids, losses)
    assert study.status().told == 0


def test_keys_in_memory_survive_pickling_and_the_oldest_make_way():
    study = Study("lp:n=2")
    first = study.ask(key="first")
    twin = pickle.loads(pickle.dumps(study))
    assert repr(twin.ask(key="first")) == repr(first)
    for key in range(10_000):
        study.ask(key=key)
    assert (study.ask(key=0).id, study.ask(key="first").id) == (1, 10_001)
