import copy
import dataclasses
import gc
import inspect
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from python_support import Ball, bowl, play, random_table

import rotund
from rotund._catalogue import KINDS

MATRIX = np.array([[2, 1 / 3], [1 / 3, 2]])
BUILT_IN = {
    "lp:n=3,p=1.5,radius=2": rotund.LpBall(3, p=1.5, radius=2),
    "lp:n=2,stretch=[1,2],shift=0.5": rotund.LpBall(2, stretch=(1, 2), shift=0.5),
    f"ellipsoid:matrix={MATRIX.tolist()}": rotund.Ellipsoid(MATRIX),
    "ellipsoid:axes=[1,2,3],rotate=4": rotund.Ellipsoid(axes=np.arange(1, 4), rotate=4),
    "schatten:rows=2,cols=3,p=1.5": rotund.SchattenBall(2, 3, p=1.5),
    "group:groups=2,size=3,inner=3": rotund.GroupBall(2, 3, inner=3),
    "elastic-net:n=4": rotund.ElasticNetBall(4),
    "simplex:n=3": rotund.Simplex(3),
    "finite:actions=[[1,0],[0,1],[-1,-1]]": rotund.FiniteSet([[1, 0], [0, 1], [-1, -1]]),
}


@pytest.mark.parametrize("spec", BUILT_IN)
def test_a_set_object_is_its_spec(spec):
    chosen = BUILT_IN[spec]
    assert rotund.Study(chosen, "lin-ts").set == rotund.Study(spec, "lin-ts").set
    assert rotund.check_set(chosen) == []
    direction = np.arange(1, chosen.dimension + 1)
    value, maximiser = pickle.loads(pickle.dumps(chosen)).support(direction)
    assert value == pytest.approx(direction @ maximiser)


def test_the_classes_have_the_catalogues_keys_defaults_and_help():
    classes = {chosen._kind: type(chosen) for chosen in BUILT_IN.values()}
    assert classes.keys() == KINDS["sets"].keys()
    for kind, entry in KINDS["sets"].items():
        parameters = inspect.signature(classes[kind]).parameters
        assert parameters.keys() == {key["name"] for key in entry["keys"]}
        for key in entry["keys"]:
            default = parameters[key["name"]].default
            assert default in (None, inspect.Parameter.empty) or str(default) == key["default"]
            assert key["help"][1:] in classes[kind].__doc__


def test_a_built_in_set_can_be_called(tmp_path):
    ball = rotund.LpBall(2, p=np.inf)
    assert ball.support([3, -4])[0] == 7
    assert ball.gauge([0.5, -0.25]) == 0.5
    assert not ball.constants().curved
    file = tmp_path / 'a,"b".csv'
    np.savetxt(file, MATRIX, delimiter=",")
    assert rotund.Ellipsoid(file).gauge([1, 0]) == pytest.approx(2**0.5)
    for vector in ([1, 2, 3], [1, np.nan], [[1, 2]]):
        with pytest.raises(rotund.Error):
            ball.support(vector)
    with pytest.raises(rotund.Error, match=r"p=0\.5"):
        rotund.Study(rotund.LpBall(2, p=0.5))


def test_a_finite_set_chooses_columns_in_memory_as_in_a_file():
    table = random_table(30, 3)
    frame = pd.DataFrame(table, columns=list("abc")).reset_index()
    expected = rotund.FiniteSet(table[:, 1:]).spec
    assert rotund.FiniteSet(frame, columns="b,c").spec == expected
    assert rotund.FiniteSet(table, columns="2..").spec == expected
    with pytest.raises(rotund.Error, match=r"actions: column 1.*index"):
        rotund.FiniteSet(frame)


def test_a_rotations_seed_keeps_every_digit():
    assert rotund.Ellipsoid(axes=[1, 2], rotate=2**53 + 1).spec.endswith(f"rotate={2**53 + 1}")


def test_describe_gives_the_command_lines_numbers(cli):
    described = rotund.describe(rotund.LpBall(10, p=1.5), rounds=10**6, signal=0.3)
    flags = "--set", "lp:n=10,p=1.5,radius=1", "--rounds", "1e6", "--signal", "0.3"
    assert dataclasses.asdict(described) == cli.json("describe", *flags)
    assert rotund.catalogue("bmd") == cli("list", "bmd")


def test_a_custom_ball_plays_as_the_built_in_one():
    assert rotund.check_set(Ball(4)) == []
    assert rotund.describe(Ball(4)).bound == rotund.describe("lp:n=4").bound
    custom, built_in = (play(rotund.Study(each, "bmd"), 300) for each in (Ball(4), "lp:n=4"))
    assert np.allclose(custom, built_in, rtol=0, atol=1e-9)


def test_a_custom_set_runs_on_any_number_of_threads():
    one, two = (rotund.run(Ball(4), random_table(), threads=threads) for threads in (1, 2))
    assert [each.regret for each in one] == [each.regret for each in two]
    assert one.best_fixed_loss == pytest.approx(-np.linalg.norm(random_table().sum(axis=0)))


def test_support_alone_is_enough_for_the_default_learner():
    class Least(rotund.ActionSet):
        def support(self, direction):
            length = np.linalg.norm(direction)
            return length, list(direction / length)

    study = rotund.Study(Least(3))
    play(study, 2000)
    assert study.status().recommendation == pytest.approx([0.2] * 3, abs=0.01)
    with pytest.raises(rotund.Error, match="probe"):
        rotund.Study(Least(3), "bmd")


def test_check_set_finds_a_wrong_support_function():
    class Overstated(rotund.LpBall):
        def support(self, direction):
            value, maximiser = super().support(direction)
            return 2 * value, maximiser

    assert "H(d) must equal <d, V(d)>" in rotund.check_set(Overstated(3))[0]


def test_a_set_may_keep_and_change_its_arguments():
    class Hoarder(Ball):
        def support(self, direction):
            answer = super().support(direction)
            direction[:] = 7
            kept.append(direction)
            return answer

    kept = []
    assert play(rotund.Study(Hoarder(3)), 30) == play(rotund.Study(Ball(3)), 30)
    assert np.all(np.array(kept) == 7)


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (None, TypeError, "pair"),
        (np.ones(2), TypeError, "pair"),
        ((np.ones(3), 1.0), TypeError, "value"),
        ((1.0, np.ones(4)), rotund.Error, r"\(4,\), not \(3,\)"),
        ((1.0, np.ones((3, 1))), rotund.Error, "shape"),
        ((1.0, "abc"), TypeError, "real numbers"),
        ((np.nan, np.ones(3)), rotund.Error, "positive value"),
        ((1.0, np.full(3, np.inf)), rotund.Error, "not finite"),
    ],
)
def test_a_wrong_answer_is_refused(answer, error, words):
    class Wrong(Ball):
        def support(self, direction):
            return answer

    with pytest.raises(error, match=words):
        rotund.Study(Wrong(3))
    with pytest.raises(error, match=words):
        rotund.run(Wrong(3), "fixed", threads=2)


def test_a_malformed_class_is_refused():
    class Uninitialised(Ball):
        def __init__(self):
            pass

    class Untyped(Ball):
        def constants(self):
            return {"probe_radius": 1}

    for chosen, words in [(Uninitialised(), "super"), (Untyped(2), "SetConstants")]:
        with pytest.raises(TypeError, match=words):
            rotund.Study(chosen)
    with pytest.raises(TypeError, match="abstract"):
        rotund.ActionSet(3)
    with pytest.raises(rotund.Error, match="dimension"):
        rotund.Study(Ball(0))


class Fragile(Ball):
    calls_left = np.inf

    def support(self, direction):
        self.calls_left -= 1
        if self.calls_left == 0:
            raise ZeroDivisionError("from the set")
        return super().support(direction)


def test_a_sets_exception_leaves_a_run_from_any_thread():
    chosen = Fragile(3)
    chosen.calls_left = 500
    with pytest.raises(ZeroDivisionError, match="from the set"):
        rotund.run(chosen, "fixed", threads=2)


def test_a_set_that_uses_its_own_study_is_refused():
    class Reentrant(Ball):
        study = None

        def support(self, direction):
            if self.study:
                self.study.status()
            return super().support(direction)

    chosen = Reentrant(3)
    chosen.study = rotund.Study(chosen)
    with pytest.raises(rotund.Error, match="wait for itself"):
        play(chosen.study, 3)


def test_threads_share_a_study_of_a_custom_set():
    study = rotund.Study(Ball(3))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (play(study, 300), copy.copy(study)), range(4)))
    assert study.status().told == 1200


def test_a_study_keeps_its_set_and_a_cycle_of_them_is_collected():
    study = rotund.Study(Ball(3))
    gc.collect()
    assert len(play(study, 3)) == 3
    study.set.study = study
    watcher = weakref.ref(study.set)
    del study
    gc.collect()
    assert watcher() is None


def test_a_durable_study_of_a_custom_set_resumes_with_that_set(tmp_path):
    with rotund.Study(Ball(3), path=tmp_path / "study.db") as study:
        actions = play(study, 10)
        actions += play(copy.deepcopy(study), 10)
    with pytest.raises(rotund.Error, match="custom set"):
        rotund.Study(path=study.path)
    actions += play(rotund.Study(Ball(3), path=study.path), 10)
    assert actions == play(rotund.Study(Ball(3)), 30)


@pytest.mark.parametrize("durable", [False, True])
def test_a_sets_exception_leaves_a_study_as_it_was(tmp_path, durable):
    chosen = Fragile(3)
    study = rotund.Study(chosen, path=tmp_path / "study.db" if durable else None)
    failures = []

    def retried(call, *arguments):
        chosen.calls_left = 2
        try:
            return call(*arguments)
        except ZeroDivisionError:
            failures.append(call.__name__)
            return call(*arguments)

    for action in play(rotund.Study(Ball(3)), 60):
        ask = retried(study.ask)
        assert ask.action.tolist() == action
        retried(study.tell, ask.id, bowl(ask.action))
    assert len(failures) >= 20
