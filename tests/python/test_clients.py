"""Python and the command line with a URL in place of a file."""

import copy
import dataclasses
import json
import multiprocessing
import pickle
import signal
import threading
import time
import uuid

import numpy as np
import pytest
from postgres import PASSWORD
from server_support import SPACE, TOKEN, Relay, bowl, wait_until

import rotund

PARAMETERS = {name: rotund.Parameter(**keys) for name, keys in SPACE["parameters"].items()}
TOML = "[parameters.x]\nvalue = 0.9\nmin = 0\nmax = 1\n"


@pytest.fixture(params=["http", "postgres"])
def url(request):
    if request.param == "http":
        return request.getfixturevalue("server").study_url("s")
    return f"{request.getfixturevalue('postgres').url}?study={uuid.uuid4()}"


def play(study, rounds, guards=None):
    asks = []
    for _ in range(rounds):
        asks.append(ask := study.ask(worker="a"))
        study.tell(ask.id, bowl(ask.parameters) + ask.id % 7 / 20, guards)
    return [repr(ask) for ask in asks]


def test_a_url_behaves_as_a_file_does(url, tmp_path):
    def story(**place):
        guards = {"e": rotund.Guard(max=1)}
        study = rotund.Study(
            parameters=PARAMETERS, control=0.2, guards=guards, seed=2**63 + 1, **place
        )
        other = rotund.Study(**place)
        seen = [repr(study.status()), play(study, 60, {"e": 0.5})]
        study.fail(study.ask().id)
        study.abandon(study.ask(key="k").id)
        study.correct(3, 0.125)
        study.add({"x": 1, "k": 9, "codec": "lz4"}, None)
        study.enqueue({"k": 7})
        study.confirm(limit=60)
        seen += play(other, 80, {"e": True})
        extra = {"y": rotund.Parameter(1.0, min=1, max=9, log=True, when={"codec": "zstd"})}
        study.change(
            extra | PARAMETERS | {"codec": rotund.Parameter("lz4", choices=["zstd", "lz4"])}
        )
        seen += [
            play(other, 9, {"e": 0}),
            repr(other.ask(key="k")),
            other.parameters,
            other.dimension,
        ]
        study.pause()
        seen += [
            repr(study.ask_many(2)),
            str(status := other.status()),
            repr(dataclasses.asdict(status)),
        ]
        other.write_report(tmp_path / "report.html")
        seen.append((tmp_path / "report.html").read_text().partition("</h1>")[2])
        return [*seen, study.to_frame().drop(columns="asked_at").to_csv()]

    assert story(url=url) == story(path=tmp_path / "s.db")


def test_refusals_keep_their_codes(url):
    with pytest.raises(rotund.FileError) as missing:
        rotund.Study(url=url)
    study = rotund.Study(parameters=PARAMETERS, url=url)
    study.tell(study.ask().id, 1)
    codes = [missing.value.code]
    for refused in (
        lambda: study.tell(0, 2),
        lambda: study.tell(1, 2),
        lambda: study.tell(0, np.nan),
        lambda: study.enqueue({"x": np.nan}),
        lambda: rotund.Study(parameters=PARAMETERS, seed=1, url=url),
    ):
        with pytest.raises(rotund.Error) as error:
            refused()
        codes.append(error.value.code)
        assert PASSWORD not in str(error.value)
    assert codes == ["not_found", "conflict", "not_found", "invalid", "invalid", "conflict"]


def test_a_pickle_holds_no_secret(url, monkeypatch):
    study = rotund.Study(parameters=PARAMETERS, path=url, token=TOKEN)
    shown = pickle.dumps(study) + repr(study).encode() + study.url.encode()
    assert TOKEN.encode() not in shown and PASSWORD.encode() not in shown and study.path is None
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert [each.ask().id for each in (study, copy.deepcopy(study), study)] == [0, 1, 2]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forks_and_threads_share_a_study(url):
    study = rotund.Study(parameters=PARAMETERS, url=url)
    play(study, 1)
    kinds = [multiprocessing.get_context("fork").Process] * 2 + [threading.Thread] * 2
    workers = [kind(target=play, args=(study, 20)) for kind in kinds]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert (study.status().asked, study.status().told) == (81, 81)


def test_runners_share_one_budget_and_wait_out_a_pause(url, cli):
    cli("new", url, "--space", cli.write("space.toml", TOML))
    assert "exists already" in cli.refusal("new", url, "--space", "space.toml")
    cli("pause", url)
    cli("tell", url, json.loads(cli("ask", url))["id"], 1)  # this uses up no budget
    command = [
        "tune",
        url,
        "--budget",
        45,
        "--jobs",
        2,
        "--",
        "awk",
        "BEGIN { print ({x} - 0.3)^2 }",
    ]
    runners = [cli.start(*command) for _ in range(3)]
    assert all("paused" in runner.stderr.readline() for runner in runners)
    cli("resume", url)
    assert [runner.wait() for runner in runners] == [0, 0, 0]
    status = cli.json("status", url)
    assert (status["asked"], status["told"]) == (46, 46)
    assert status["parameters"]["x"] == pytest.approx(0.3, abs=0.02)


def test_the_asks_of_a_killed_runner_are_given_up_and_no_others(url, cli):
    cli.write("space.toml", TOML)
    waits = "while [ ! -e go ]; do sleep 0.1; done; echo {x}"
    tune = ["tune", url, "--space", "space.toml", "--budget", 4, "--", "sh", "-c"]
    cli("new", url, "--space", "space.toml")
    killed, patient = cli.start(*tune, waits), cli.start(*tune, waits)
    try:
        wait_until(lambda: cli.json("status", url)["pending"] == 2)
        killed.send_signal(signal.SIGKILL)
        last = cli.start(*tune, "echo {x}")
        wait_until(lambda: cli.json("status", url)["told"] == 3, seconds=120)
    finally:
        cli.write("go", "")
    assert (patient.wait(), last.wait()) == (0, 0)
    status = cli.json("status", url)
    assert (status["told"], status["abandoned"], status["pending"]) == (4, 1, 0)


@pytest.mark.parametrize("lost", ["request", "reply"])
def test_a_lost_message_applies_nothing_twice(url, lost):
    port = int(url.rpartition(":")[2].partition("/")[0])
    with Relay(port) as relay:
        study = rotund.Study(parameters=PARAMETERS, url=url.replace(f":{port}/", f":{relay.port}/"))
        results = []
        for call in (
            study.ask,
            lambda: study.tell(0, 1),
            lambda: study.add({"x": 0, "k": 1, "codec": "lz4"}, 2),
            lambda: study.enqueue({"x": 0.125}),
            lambda: study.ask_many(2),
        ):
            relay.lose(lost, b"POST" if url.startswith("http") else b"COMMIT\0")
            results.append(call())
    assert (relay.sprung, results[0].id, results[2]) == (5, 0, 1)
    assert [ask.parameters["x"] == 0.125 for ask in results[4]] == [True, False]
    status = rotund.Study(url=url).status()
    assert (status.asked, status.told) == (4, 2)


def test_a_client_waits_for_its_server_to_come_back(server):
    study = rotund.Study(parameters=PARAMETERS, url=server.study_url("s"))
    ask = study.ask()
    server.kill()
    restart = threading.Timer(0.5, server.start)
    restart.start()
    study.tell(ask.id, 1)
    restart.join()
    assert study.status().told == 1


def test_an_outage_times_no_run_out_and_ctrl_c_still_stops_tune(server, cli):
    url = server.study_url("s")
    talks = "touch begun; sleep 4; seq 100000; echo {x}"
    tune = ["tune", url, "--space", cli.write("space.toml", TOML), "--timeout", 7, "--budget"]
    runner = cli.start(*tune, 1, "--", "sh", "-c", talks)
    wait_until((cli.folder / "begun").exists)
    server.kill()
    time.sleep(8)
    server.start()
    assert runner.wait() == 0
    assert [server.call("s", "status")[key] for key in ("told", "failed")] == [1, 0]
    runner = cli.start(*tune, 9, "--jobs", 3, "--", "sh", "-c", "sleep 600; echo {x}")
    wait_until(lambda: server.call("s", "status")["pending"] == 3)
    server.kill()
    runner.send_signal(signal.SIGINT)
    assert runner.wait(timeout=50) == 130


def test_new_knows_its_own_study_after_a_lost_reply_and_import_comes_in_parts(server, cli):
    with Relay(server.port) as relay:
        relay.lose("reply", b"POST")
        cli(
            "new",
            f"http://127.0.0.1:{relay.port}/v1/studies/s",
            "--space",
            cli.write("space.toml", TOML + "[parameters.y]\nvalue = 1"),
        )
    rows = "".join(f"{k / 12_000},{k % 7}\n" for k in range(12_000))
    cli("import", server.study_url("s"), cli.write("rows.csv", "x,loss\n" + rows))
    assert (relay.sprung, server.call("s", "status")["told"]) == (1, 12_000)


def test_a_url_in_the_wrong_place_shows_no_password(cli):
    url = f"postgresql://me:{'secret' * 20}@127.0.0.1/x?study=s&password=secret"
    cli("new", "s.db", "--space", cli.write("space.toml", TOML))
    for arguments in (
        [url],
        ["serve", url],
        ["import", "s.db", url],
        ["status", "jdbc:" + url],
        ["status", "password=secret host=127.0.0.1"],
    ):
        assert "secret" not in cli.refusal(*arguments)


def test_a_client_sends_the_tables_of_its_set_along(server, cli):
    url = server.study_url("s")
    cli("new", url, "--set", "ellipsoid:matrix=" + cli.write("a.csv", "4,0\n0,4\n"))
    asks = [cli("ask", url, "--key", "k") for _ in range(2)]
    assert asks[0] == asks[1] and np.hypot(*json.loads(asks[0])["action"]) <= 0.5


def test_bad_addresses_and_tokens_are_named_and_not_repeated(server, cli, monkeypatch):
    url = server.create("s")
    for words, address in [
        ("names no study", server.url),
        ("no user, password", url.replace("//", "//me:secret@")),
        ("no user, password", url + "?token=secret"),
        ("starts with http://", "mysql://me:secret@127.0.0.1/x"),
        ("starts with http://", "postgresql:/me:secret@127.0.0.1/x"),
        ("starts with http://", "host=127.0.0.1 password=secret"),
        ("%40", "postgresql://me:a@secret@127.0.0.1/x?study=s"),
        ("malformed", "postgresql://me:secret%zz@127.0.0.1/x?study=s"),
    ]:
        message = cli.refusal("status", address)
        assert words in message and "secret" not in message
    for token, words in [("", "set ROTUND_TOKEN"), ("secret", "wrong"), ("a\nsecret", "printable")]:
        monkeypatch.setenv("ROTUND_TOKEN", token)
        message = cli.refusal("status", url)
        assert words in message and "secret" not in message
    assert rotund.Study(url=url, token=TOKEN).ask().id == 0
