import itertools
import pickle
import signal
import threading

import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
from python_support import finish, random_table, start_python

import rotund

TABLE = random_table()
FRAME = pd.DataFrame(TABLE, columns=list("abcd"))
ENDLESS = {"losses": "noisy", "learners": "auto", "rounds": 10**12}


def numbers(result):
    return [(each.regret, each.mean_action.tolist()) for each in result]


def on(losses, **options):
    return numbers(rotund.run("lp:p=2", losses, **options))


def assert_agree(result, printed):
    for name, value in printed.items():
        if name not in ("learners", "losses", "columns"):
            assert getattr(result, name) == value
    for mine, theirs in zip(result.learners, printed["learners"], strict=True):
        for name, value in theirs.items():
            found = getattr(mine, name)
            assert np.array_equal(vars(found) if isinstance(value, dict) else found, value), name


def test_a_generator_gives_the_command_lines_numbers(cli):
    result = rotund.run(
        "lp:n=6,p=1.5", "noisy:norm=0.4", rounds=2e3, seed=5, noise=0.1, offset=0.2, delay=3
    )
    flags = "--rounds 2000 --seed 5 --noise 0.1 --offset 0.2 --delay 3 --curve curve.csv"
    printed = cli.json("run", "--set", "lp:n=6,p=1.5", "--losses", "noisy:norm=0.4", *flags.split())
    assert_agree(result, printed)
    curve = pd.read_csv(cli.folder / "curve.csv", dtype=str)
    for column in ("round", "regret_mean", "regret_p05", "regret_p95"):
        assert result.to_frame(curves=True)[column].tolist() == list(map(float, curve[column]))


def test_a_table_gives_the_command_lines_numbers(cli, tmp_path):
    FRAME.to_csv(tmp_path / "table.csv", index=False)
    flags = "--set lp:p=3,radius=1 --losses table.csv --maximize --order resample --columns b..d"
    printed = cli.json("run", *flags.split(), "--rounds", 999)
    options = {"maximize": True, "order": "resample", "rounds": 999}
    for losses, columns in [
        (tmp_path / "table.csv", "b..d"),
        (FRAME, ["b", "c", "d"]),
        (FRAME, "b.."),
        (TABLE, "2..4"),
    ]:
        assert_agree(rotund.run(rotund.LpBall(p=3), losses, columns=columns, **options), printed)


def test_tables_are_taken_as_they_come(tmp_path):
    table = TABLE.astype(np.float32).astype(np.float64)
    expected = on(table)
    frozen = table.copy()
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"x" + table.tobytes(), offset=1).reshape(table.shape)
    np.save(tmp_path / "table.npy", table)

    def one_buffer():
        row = np.empty(4)
        for row[:] in table:
            yield row

    for losses in (
        table.tolist(),
        table.astype(np.float32),
        table.astype(">f8"),
        table.astype(object),
        np.asfortranarray(table),
        np.repeat(table, 2, axis=1)[:, ::2],
        table[::-1].copy()[::-1],
        frozen,
        unaligned,
        np.load(tmp_path / "table.npy", mmap_mode="r"),
        str(tmp_path / "table.npy"),
        pd.DataFrame(table),
        pd.DataFrame(table).astype("Float64"),
        one_buffer(),
    ):
        assert on(losses) == expected
    assert on(itertools.cycle(table), rounds=len(table)) == expected
    assert on(table > 0) == on((table > 0).astype(float))
    assert on(table[:, 0]) == on(table[:, :1])


def test_missing_values_are_refused_or_skipped():
    holed = TABLE.copy()
    holed[2, 1] = np.nan
    masked = np.ma.masked_array(TABLE, np.isnan(holed))
    for losses in (holed, masked, pd.DataFrame(holed).astype("Float64")):
        with pytest.raises(rotund.Error, match="row 3, column 2"):
            on(losses)
        result = rotund.run("lp", losses, missing="skip")
        assert result.skipped_rows == 1
        assert numbers(result) == on(np.delete(TABLE, 2, axis=0))


def test_a_frames_index_and_text_columns_are_not_taken_for_losses():
    with pytest.raises(rotund.Error, match=r"index.*columns='2\.\.'"):
        on(FRAME.reset_index())
    with pytest.raises(rotund.Error, match="column 'name' holds"):
        on(FRAME.assign(name="x"))
    with pytest.raises(rotund.Error, match="no column 'e'"):
        on(FRAME, columns=["e"])
    awkward = FRAME.set_axis(['a,"b"', "c..d", "e", "f"], axis=1)
    assert rotund.run("lp", awkward, columns=["c..d", 'a,"b"']).columns == ("c..d", 'a,"b"')


def test_an_index_is_refused_without_a_header_and_among_a_frames_tuples():
    for losses in (pd.DataFrame(np.c_[np.arange(len(TABLE)), TABLE]), FRAME.itertuples()):
        with pytest.raises(rotund.Error, match=r"^losses: column 1.* looks like an index"):
            on(losses)
    dated = FRAME.set_axis(pd.date_range("2020", periods=len(FRAME)))
    assert on(FRAME.itertuples(), columns="a..") == on(dated) == on(TABLE)
    with pytest.raises(rotund.Error, match="column 'index' holds datetime"):
        on(dated.reset_index())


def test_columns_are_found_by_numbers_and_padded_names_as_labels():
    assert on(FRAME.set_axis([2, 3, 1, 9], axis=1), columns=["2"]) == on(TABLE[:, 0])
    assert on(FRAME.add_prefix(" "), columns=[" b", "c"]) == on(TABLE[:, 1:3])


def test_a_text_file_is_read_and_its_faults_are_placed(tmp_path):
    file = tmp_path / "table.csv"
    file.write_bytes(b"a,b\r\n-1e-3,.2\r\n\r\n")
    assert rotund.run("lp", file, learners="auto").rounds == 1
    file.write_bytes(b"a,b\r\n-1e-3,.2\r\n1,x\r\n")
    with pytest.raises(rotund.Error, match=r"line 3, column 2 \(b\)"):
        on(file)
    file.write_bytes(b"a,b\n1,2\n3,\n")
    with pytest.raises(rotund.Error, match="with missing='skip'"):
        on(file)
    file.write_bytes(b"title\n1,5;2,5\n3,5;1,0\n")
    layout = {"skip_lines": 1, "header": False, "delimiter": ";", "decimal": "comma"}
    assert on(file, **layout, rounds=99) == on([[1.5, 2.5], [3.5, 1]], rounds=99)


def test_threads_never_change_a_result():
    assert on(TABLE, threads=1) == on(TABLE, threads=4)


def test_a_result_has_frames_a_plot_and_a_notebook_view(tmp_path):
    hostile = tmp_path / "<b>$x^$.npy"
    np.save(hostile, TABLE)
    result = rotund.run("lp", hostile, report=tmp_path / "report.html")
    frame, curves = result.to_frame(), result.to_frame(curves=True)
    assert frame["learner"].tolist() == [each.label for each in result]
    assert frame["regret_mean"].tolist() == [each.regret.mean for each in result]
    assert curves.groupby("learner", sort=False).last()["regret_p95"].tolist() == [
        each.regret.p95 for each in result
    ]
    figure = matplotlib.figure.Figure()
    axes = result.plot(figure.subplots())
    figure.savefig(tmp_path / "plot.png")
    assert np.array_equal(axes.lines[0].get_ydata(), result[0].curve.mean)
    assert "<td>bmd</td>" in result._repr_html_() and "<b>" not in result._repr_html_()
    assert "doing nothing" in repr(result)
    assert "bmd" in (tmp_path / "report.html").read_text()
    assert numbers(pickle.loads(pickle.dumps(result))) == numbers(result)


def test_a_learner_is_found_under_the_name_that_it_was_given():
    result = rotund.run("lp", TABLE, learners=["auto", "bmd:eta=0.01", "bmd:eta=0.1"])
    assert result["auto"] is result[0]
    assert result["bmd:eta=0.1"] is result[result[2].learner] is result[-1]
    assert "auto" in result and result[1] in result and "bmd" not in result
    with pytest.raises(KeyError, match="'auto'"):
        result["bmd"]


def test_other_threads_run_meanwhile_and_progress_can_stop_a_run():
    shares, ticked = [], threading.Event()

    def watch(share):
        shares.append(share)
        if len(shares) == 1:
            threading.Timer(0.05, ticked.set).start()
        if ticked.is_set() and len(shares) > 2:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        rotund.run("lp:n=5", **ENDLESS, progress=watch)
    assert shares == sorted(shares) and 0 < shares[-1] < 1


@pytest.mark.parametrize("chosen", ["'lp:n=5'", "Ball(5)"])
def test_a_long_run_shows_progress_and_answers_ctrl_c(chosen):
    process = start_python(f"""
        import rotund
        from python_support import Ball
        try:
            rotund.run({chosen}, **{ENDLESS})
        except KeyboardInterrupt:
            print("interrupted")
    """)
    shown = process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert finish(process)[0] == "interrupted\n"
    assert "% done" in shown


@pytest.mark.parametrize("chosen", ["'lp:n=5'", "Ball(5)"])
def test_python_exits_cleanly_while_a_daemon_thread_runs(chosen):
    process = start_python(f"""
        import rotund, threading, time
        from python_support import Ball
        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)
        started, lingering = threading.Event(), Slow()
        options = {ENDLESS} | dict(threads=2, progress=lambda _: started.set())
        threading.Thread(target=rotund.run, args=[{chosen}], kwargs=options, daemon=True).start()
        started.wait()
    """)
    assert finish(process) == ("", "")


@pytest.mark.parametrize(
    ("losses", "options", "error", "words"),
    [
        ([], {}, rotund.Error, "no rows"),
        (iter([]), {}, rotund.Error, "no rows"),
        (FRAME[:0], {}, rotund.Error, "no rows"),
        ([[1, 2], [3]], {}, rotund.Error, "equal length"),
        (iter([[1, 2], [3]]), {}, rotund.Error, "row 2"),
        (np.ones((2, 2, 2)), {}, rotund.Error, "shape"),
        ([["1", "2"]], {}, TypeError, "real numbers"),
        (TABLE * 1j, {}, TypeError, "complex"),
        ({"a": [1]}, {}, TypeError, "dict"),
        (None, {}, TypeError, "a table"),
        ([[np.inf, 1]], {"missing": "skip"}, rotund.Error, "not finite"),
        ([[np.nan, 1]], {"missing": "skip"}, rotund.Error, "every row"),
        ("absent.csv", {}, OSError, "absent.csv"),
        (TABLE, {"rounds": 0}, rotund.Error, "rounds"),
        (TABLE, {"rounds": 10**30}, rotund.Error, "rounds"),
        (TABLE, {"replicates": "3"}, TypeError, "replicates"),
        (TABLE, {"threads": -1}, rotund.Error, "threads"),
        (TABLE, {"noise": np.nan}, rotund.Error, "noise"),
        (TABLE, {"learners": []}, rotund.Error, "learners"),
        (TABLE, {"order": "shuffle"}, rotund.Error, "resample"),
        (TABLE, {"columns": [0]}, TypeError, "name"),
        (TABLE, {"columns": 3}, TypeError, "columns must be"),
        (TABLE, {"header": True}, rotund.Error, "text files"),
        (TABLE, {"learner": "bmd"}, TypeError, "learner"),
        (TABLE, {"progress": "yes"}, TypeError, "progress"),
        (TABLE, {"report": "/no/such/folder/report.html"}, OSError, "folder"),
    ],
)
def test_bad_arguments_are_named(losses, options, error, words):
    with pytest.raises(error, match=words):
        on(losses, **options)


def test_an_endless_iterator_meets_a_named_limit(monkeypatch):
    monkeypatch.setattr("rotund._tables._MOST_DRAWN_NUMBERS", 1000)
    with pytest.raises(rotund.Error, match="limit of 250 rows"):
        on(itertools.cycle(TABLE))
