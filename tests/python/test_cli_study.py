import contextlib
import io
import json
import os
import random
import resource
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from make_studies import AFTER, BEFORE, go_on, loss_of

SET = ("--set", "lp:n=3")
SPACE = """
[parameters.x]
value = 1
radius = 2
[parameters.count]
value = 10
radius = 5
step = 1
"""


def history(cli, study="s.db"):
    return pd.read_csv(io.StringIO(cli("export", study)))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"op":"tell","id":0,"loss":NaN}', "finite"),
        ('{"op":"tell","id":0,"loss":Infinity}', "finite"),
        ('{"op":"tell","id":0,"loss":1e999}', "finite"),
        ('{"op":"tell","id":0,"loss":"0.1"}', "not string"),
        ('{"op":"tell","id":0,"loss":null}', "not null"),
        ('{"op":"tell","id":0,"loss":true}', "not boolean"),
        ('{"op":"tell","id":0}', 'needs "loss"'),
        ('{"op":"tell","id":0.5,"loss":1}', "whole number"),
        ('{"op":"tell","id":999,"loss":1}', "unknown id"),
        ('{"op":"tell","id":0,"loss":1,"loss":2}', "twice"),
        ('{"op":"tell","tells":[{"id":0,"loss":1},{"id":5,"loss":1}]}', "unknown id"),
        ('{"op":"ask","cuont":2}', "unknown key"),
        ('{"op":"ask","count":1e12}', "limit"),
        ('{"op":"ask","count":0}', "count=0"),
        ('{"op":"guess"}', "unknown op"),
        ("[1]", "JSON object"),
        ("ask", "not valid JSON"),
        pytest.param("[" * 1_000_000, "nested", id="deep"),
        pytest.param('{"op":"' + "a" * 70_000_000 + '"}', "limit", id="long"),
        pytest.param("[" + "0," * 20_000_000 + "0]", "limit", id="many"),
    ],
)
def test_a_bad_request_changes_nothing(cli, line, words):
    server, twin = cli.serve(*SET, limits={resource.RLIMIT_AS: 1 << 30}), cli.serve(*SET)
    assert server.call("ask") == twin.call("ask")
    error = server.send(line)["error"]
    assert words in error
    assert len(error) < 200
    assert server.call("tell", id=0, loss=0.1) == twin.call("tell", id=0, loss=0.1) == {"ok": True}
    assert server.play(6) == twin.play(6)


def test_the_protocol_takes_untidy_lines_and_batches(cli):
    server = cli.serve(*SET)
    assert server.send('\ufeff {"op":"ask"}\r')["id"] == 0
    assert server.send('\r\n\n# a note\n{ "Op" : "ASK" }')["id"] == 1
    asks = server.call("ask", count=64)["asks"]
    assert [ask["id"] for ask in asks] == list(range(2, 66))
    server.call("tell", tells=[{"id": ask["id"], "loss": 1} for ask in reversed(asks)])
    server.call("abandon", id=0)
    status = server.call("status")
    assert (status["asked"], status["told"], status["pending"]) == (66, 64, 1)


@pytest.mark.parametrize("learner", ["auto", "bmd"])
def test_a_new_process_goes_on_as_an_unbroken_one(cli, learner):
    flags = (*SET, "--learner", learner)
    unbroken, first = cli.serve(*flags), cli.serve(*flags, "--study", "s.db")
    assert first.play(50) == unbroken.play(50)
    assert first.call("ask") == unbroken.call("ask")
    first.process.kill()
    second = cli.serve(*flags, "--study", "s.db")
    for server in (unbroken, second):
        server.call("tell", id=50, loss=0.3)
    assert second.play(50) == unbroken.play(50)


def test_stored_studies_resume_whole(cli, root):
    folders = list((root / "tests/fixtures").glob("studies-format-*"))
    assert folders
    for folder in folders:
        for name, expected in json.loads((folder / "following.json").read_text()).items():
            actions = np.array(go_on(cli.program, folder / f"{name}.db", cli.folder))
            np.testing.assert_allclose(actions[:, :6], expected, atol=1e-8, err_msg=name)
            assert list(history(cli, f"{name}.db").loss) == [*map(loss_of, range(BEFORE + AFTER))]


def test_two_hundred_kills_lose_nothing_that_was_acknowledged(cli):
    moments = random.Random(0)
    asked, told = {}, {}
    for life in range(200):
        server = cli.serve(*SET, "--study", "s.db")
        if life > 5:  # the first few are killed while the file is being created
            server.call("status")
        killer = threading.Timer(moments.uniform(0, 0.012), server.process.kill)
        killer.start()
        with contextlib.suppress(BrokenPipeError, json.JSONDecodeError):
            while True:
                for ask in server.call("ask", count=2)["asks"]:
                    assert ask["id"] not in asked
                    asked[ask["id"]] = ask["action"][0]
                    server.call("tell", id=ask["id"], loss=ask["action"][1])
                    told[ask["id"]] = ask["action"][1]
        killer.join()
        assert server.process.wait() == -signal.SIGKILL
        with contextlib.suppress(BrokenPipeError):
            server.process.communicate()
    kept = history(cli).set_index("id")
    assert len(told) > 20
    assert kept.x0[list(asked)].to_dict() == asked
    assert kept.loss[list(told)].to_dict() == told
    assert cli.json("status", "s.db")["told"] == (kept.state == "told").sum()


def test_eight_processes_lose_and_duplicate_nothing(cli):
    servers = [cli.serve(*SET, "--study", "s.db") for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        played = [action for part in pool.map(lambda s: s.play(40), servers) for action in part]
    kept = history(cli)
    assert list(kept.id) == list(range(320))
    assert sorted(kept[["x0", "x1", "x2"]].to_numpy().tolist()) == sorted(played)
    assert list(kept.loss) == list(kept.x0 / 2)
    assert cli.json("status", "s.db")["told"] == 320


def test_a_full_disk_loses_nothing(cli):
    server = cli.serve(*SET, "--study", "s.db", limits={resource.RLIMIT_FSIZE: 200_000})
    twin = cli.serve(*SET)
    for k in range(1000):
        request = {"op": "tell", "id": k // 2, "loss": k % 7} if k % 2 else {"op": "ask"}
        reply = server.send(json.dumps(request))
        if "error" in reply:
            break
        assert reply == twin.call(**request)
    assert "free space" in reply["error"]
    assert server.call("status") == twin.call("status")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert server.call(**request) == twin.call(**request)
    server.process.kill()
    assert cli.serve("--study", "s.db").call("status") == twin.call("status")


def test_commands_from_new_to_export(cli):
    cli("new", "s.db", "--space", cli.write("p.toml", SPACE), "--maximize")
    assert "exists already" in cli.refusal("new", "s.db", "--space", "p.toml")
    asks = [json.loads(line) for line in cli("ask", "s.db", "--count", 4).splitlines()]
    assert all(isinstance(ask["parameters"]["count"], int) for ask in asks)
    for k, loss in enumerate(["-0.5", "-.5e1"]):
        cli("tell", "s.db", k, loss)
    cli("abandon", "s.db", 2)
    for loss in ("nan", "inf", "1e999", "1,5"):
        assert "number" in cli.refusal("tell", "s.db", 3, loss)
    assert "abandoned" in cli.refusal("tell", "s.db", 2, 1)
    kept = history(cli)
    assert list(kept.state) == ["told", "told", "abandoned", "pending"]
    assert list(kept.loss[:2]) == [-0.5, -5]
    assert list(kept.x) == [ask["parameters"]["x"] for ask in asks]
    assert "too few results" in cli("status", "s.db")
    assert "overwrite" in cli.refusal("status", "s.db", "--report", "s.db")


def test_expiry_outlives_the_process(cli):
    cli("new", "s.db", *SET, "--expire-after", 0.01)
    cli("ask", "s.db")
    time.sleep(0.05)
    assert "expired" in cli.refusal("tell", "s.db", 0, 1)
    assert list(history(cli).state) == ["expired"]
    assert json.loads(cli("ask", "s.db"))["id"] == 1


def test_tune_finds_the_optimum_and_status_says_so(cli):
    cli("new", "s.db", "--space", cli.write("p.toml", SPACE))
    program = 'BEGIN { print "working"; print ({x} - 9)^2 + ({count} - 10)^2 / 100; print "" }'
    out = cli("tune", "s.db", "--budget", 150, "--jobs", 3, "--", "awk", program)
    assert "has improved" in out
    assert "presses against" in out
    status = cli.json("status", "s.db", "--report", "r.html")
    assert (status["asked"], status["told"]) == (150, 150)
    assert status["parameters"]["x"] > 2.8
    assert cli.read("r.html").count("<figure") == 3


def test_tune_abandons_runs_that_fail(cli):
    cli("new", "s.db", *SET)
    script = """echo >> runs; case $(wc -l < runs) in
        2) exit 3;; 3) echo nan;; 4) echo done;; 5) kill $$;; 6) sleep 60;; *) echo {x0};; esac"""
    flags = ["--budget", 4, "--timeout", 2, "--", "sh", "-c", script]
    _, err = cli.finish("tune", "s.db", *flags, status=0)
    for words in ("status 3", "'nan'", "'done'", "signal 15", "time-out", "does not use {x1}"):
        assert words in err
    assert list(history(cli).state) == ["told"] + 5 * ["abandoned"] + 3 * ["told"]
    assert "in a row" in cli.refusal("tune", "s.db", "--", "false")
    assert "cannot run" in cli.refusal("tune", "s.db", "--", "./absent")
    assert cli.json("status", "s.db")["pending"] == 0


def test_tune_resumes_after_ctrl_c(cli):
    cli("new", "s.db", *SET)
    script = "echo >> runs; [ $(wc -l < runs) = 4 ] && echo $$ > stuck && exec sleep 60; echo 1"
    command = ["tune", "s.db", "--budget", 6, "--", "sh", "-c", script]
    process = cli.start(*command)
    stuck = cli.folder / "stuck"
    while not (stuck.exists() and stuck.read_text()):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int(stuck.read_text()), 0)
    cli(*command)
    assert list(history(cli).state) == 3 * ["told"] + ["abandoned"] + 3 * ["told"]


def test_names_stay_text(cli):
    names = ["</script>", "=1+1", "$(touch made)"]
    space = "".join(f"[parameters.'{name}']\nvalue = 1\nradius = 1\n" for name in names)
    cli("new", "s.db", "--space", cli.write("p.toml", space))
    echo = "import sys; open('seen', 'w').write(repr(sys.argv[1:])); print(1)"
    arguments = ["{$(touch made)}", "$(touch made)", "[a,b]", "{other}", "--", "-.5"]
    cli("tune", "s.db", "--budget", 1, "--", sys.executable, "-c", echo, *arguments)
    kept = history(cli)
    assert list(kept.columns[-3:]) == ["</script>", "'=1+1", "$(touch made)"]
    assert cli.read("seen") == repr([repr(float(kept.iloc[0, -1])), *arguments[1:]])
    assert not (cli.folder / "made").exists()
    cli("status", "s.db", "--report", "r.html")
    page = cli.read("r.html")
    assert page.count("</script>") == page.count("<script")
