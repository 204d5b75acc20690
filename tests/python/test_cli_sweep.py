import fcntl
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

GRID = """
sets = ["lp:p=2", "lp:p=1.5"]
learners = ["bmd", "auto"]
losses = ["noisy:norm=0.5"]
n = [4, 8]
rounds = [1000, 4000, 16000]
replicates = 3
"""


@pytest.fixture
def unbroken(cli):
    cli("sweep", cli.write("g.toml", GRID), "--out", "whole.csv", "--threads", 1)
    return cli.read("whole.csv")


def test_a_row_is_the_run_of_its_cell(cli, unbroken):
    row = pd.read_csv(cli.folder / "whole.csv").iloc[-1]
    flags = ["--set", "lp:p=1.5,n=8", "--losses", row.losses, "--learner", row.learner]
    result = cli.json("run", *flags, "--rounds", 16000, "--replicates", 3)
    assert row.regret_mean == result["learners"][0]["regret"]["mean"]
    assert unbroken.count("\n") == 25


def test_shards_give_the_unbroken_rows(cli, unbroken):
    for shard in range(3):
        cli("sweep", "g.toml", "--out", f"{shard}.csv", "--shard", f"{shard}/3", "--threads", 4)
    cli.write("joined.csv", "".join(cli.read(f"{shard}.csv") for shard in range(3)))
    assert cli.read("joined.csv").count("\n") == 27
    cli("sweep", "g.toml", "--out", "joined.csv")
    assert cli.read("joined.csv") == unbroken
    jobs = [
        cli.start("sweep", "g.toml", "--out", "one.csv", "--shard", f"{k}/3") for k in (1, 2, 3)
    ]
    assert [job.wait() for job in jobs] == [0, 0, 0]
    assert cli.read("one.csv") == unbroken


@pytest.mark.parametrize("kept", [1, 9, 17, 40, -3])
@pytest.mark.parametrize("after", ["a row", "a header"])
def test_the_cell_of_a_torn_row_runs_again(cli, unbroken, kept, after):
    header, first, torn, *rest = unbroken.splitlines(keepends=True)
    rest = [header, *rest] if after == "a header" else rest
    cli.write("r.csv", header + first + torn[:kept] + "".join(rest))
    cli("sweep", "g.toml", "--out", "r.csv")
    assert cli.read("r.csv") == unbroken


def test_shards_lock_their_file_and_cut_off_what_a_dead_one_left(cli, unbroken):
    header, first, *_ = unbroken.splitlines(keepends=True)
    with (cli.folder / "r.csv").open("w") as out:
        fcntl.lockf(out, fcntl.LOCK_EX)  # the kind of lock that NFS carries between machines
        shard = cli.start("sweep", "g.toml", "--out", "r.csv")
        time.sleep(1)
        assert shard.poll() is None and Path(out.name).stat().st_size == 0
        out.write(header + first[:-5])
    assert shard.wait() == 0
    assert cli.read("r.csv") == unbroken


def test_a_killed_sweep_resumes_without_redoing_a_cell(cli, unbroken):
    process = cli.start("sweep", "g.toml", "--out", "r.csv", "--threads", 1)
    out = cli.folder / "r.csv"
    while not (out.exists() and out.read_text().count("\n") > 3):
        time.sleep(0.001)
    process.kill()
    process.wait()
    # A row that is redone would lose this mark, and a row that is cut off must be redone.
    cli.write("r.csv", out.read_text().replace("bmd:eta", "MARK", 1)[:-9])
    cli("sweep", "g.toml", "--out", "r.csv")
    assert out.read_text() == unbroken.replace("bmd:eta", "MARK", 1)


def test_rows_of_another_sweep_are_never_lost(cli, unbroken):
    cli.write("h.toml", GRID + "seed = 1")
    assert "no cell of the sweep" in cli.refusal("sweep", "h.toml", "--out", "whole.csv")
    assert cli.read("whole.csv") == unbroken
    assert "not the output" in cli.refusal("sweep", "g.toml", "--out", "h.toml")
    cli("sweep", cli.write("h.toml", GRID.replace("[4, 8]", "[2, 4, 8]")), "--out", "whole.csv")
    assert set(unbroken.splitlines()) < set(cli.read("whole.csv").splitlines())


def test_stored_output_still_resumes(cli, root):
    stored = (root / "tests/fixtures/sweep-1.csv").read_text()
    cli("sweep", root / "tests/fixtures/sweep-1.toml", "--out", cli.write("r.csv", stored))
    assert cli.read("r.csv") == stored


def test_exponents_match_numpy_and_reach_the_report(cli, unbroken):
    out = cli("sweep", "g.toml", "--out", "whole.csv", "--report", "r.html")
    line = pd.read_csv(cli.folder / "whole.csv").head(3)
    slope = np.polyfit(np.log(line.rounds), np.log(line.regret_mean), 1)[0]
    assert f"{slope:.3f}" in out.splitlines()[3]
    assert f"bmd (slope {slope:.2f})" in cli.read("r.html")
    assert cli.read("whole.csv") == unbroken


def test_grids_tables_and_untidy_files(cli):
    (cli.folder / "sub").mkdir()
    cli.write("sub/t.csv", "day;a;b\n1;0,5;2\n2;1;NA\n3;-1;1\n")
    cli.write("sub/m.csv", "2,1\n1,2\n")
    text = """\ufeff# Two grids
        Learners = "BMD"
        ROUNDS = +1E2
        [[grid]]
        name = "=1+1"
        sets = "ellipsoid:matrix=m.csv"
        losses = "t.csv"
        columns = "A..B"
        missing = "skip"
        [[grid]]
        sets = "lp:n=2"
        losses = "fixed"
        noise = [0, 0.5]
    """
    cli("sweep", cli.write("sub/g.toml", text.replace("\n", "\r\n")), "--out", "r.csv")
    rows = pd.read_csv(cli.folder / "r.csv")
    assert rows.grid[0] == "'=1+1"
    assert list(rows.noise) == [0, 0, 0.5]
    total = 50 * np.array([-0.5, 3])
    assert rows.do_nothing_regret[0] == pytest.approx(
        np.sqrt(total @ np.linalg.solve([[2, 1], [1, 2]], total))
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("learners", "learner"), "line 3: unknown key 'learner'"),
        (('"auto"', '"exp3"'), "exp3 needs the simplex"),
        (("[4, 8]", "[]"), "empty list"),
        (("[4, 8]", "[4.5]"), "whole number"),
        (("[4, 8]", str(list(range(1, 20_000)))), "limit of 100,000 cells"),
    ],
)
def test_a_bad_grid_is_refused_before_any_cell_runs(cli, change, words):
    assert words in cli.refusal(
        "sweep", cli.write("g.toml", GRID.replace(*change)), "--out", "r.csv"
    )
    assert not (cli.folder / "r.csv").exists()
