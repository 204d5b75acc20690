import json
import resource
import sys
import time

import numpy as np
import pytest
from cli_support import SET, SPACE, history
from make_studies import AFTER, asked_before, go_on, loss_of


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
            actions = [row[:6] for row in go_on(cli.program, folder / f"{name}.db", cli.folder)]
            if expected is not None:
                np.testing.assert_allclose(actions, expected, atol=1e-8, err_msg=name)
            told = range(asked_before(name) + AFTER)
            assert list(history(cli, f"{name}.db").loss) == [*map(loss_of, told)]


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
    assert "No gain is proven" in cli("status", "s.db")
    assert "overwrite" in cli.refusal("status", "s.db", "--report", "s.db")


def test_expiry_outlives_the_process(cli):
    cli("new", "s.db", *SET, "--expire-after", 0.01)
    cli("ask", "s.db")
    time.sleep(0.05)
    assert "expired" in cli.refusal("tell", "s.db", 0, 1)
    assert list(history(cli).state) == ["expired"]
    assert json.loads(cli("ask", "s.db"))["id"] == 1


def test_names_stay_text(cli):
    names = ["</script>", "=1+1", "$(touch made)"]
    space = "".join(f"[parameters.'{name}']\nvalue = 1\nradius = 1\n" for name in names)
    cli("new", "s.db", "--space", cli.write("p.toml", space))
    echo = "import sys; open('seen', 'w').write(repr(sys.argv[1:])); print(1)"
    arguments = ["{$(touch made)}", "$(touch made)", "[a,b]", "{other}", "--", "-.5"]
    cli("tune", "s.db", "--budget", 1, "--", sys.executable, "-c", echo, *arguments)
    kept = history(cli)
    assert list(kept.columns[-3:]) == ["</script>", "'=1+1", "$(touch made)"]
    assert cli.read("seen") == repr(["1", *arguments[1:]])
    assert not (cli.folder / "made").exists()
    cli("status", "s.db", "--report", "r.html")
    page = cli.read("r.html")
    assert page.count("</script>") == page.count("<script")


@pytest.mark.parametrize("name", [" =1+2", "\u00a0@SUM(1)", "  -x", "\uff1d1+2"])
def test_an_exported_name_is_text_behind_blanks_too(cli, name):
    space = f"[parameters.'{name}']\nvalue = 1\nradius = 1\n"
    cli("new", "s.db", "--space", cli.write("p.toml", space))
    assert cli("export", "s.db").endswith(f",'{name}\n")


@pytest.mark.parametrize(
    "value", ["'''it's'''", '"""a"b"""', "'''a''''", '"""a\\""""', "'''\n''''", "'#'"]
)
def test_a_deep_key_after_any_string_is_refused(cli, value):
    cli.write("p.toml", "x={y=" + value + "," + "a." * 1_000_000 + "a=1}")
    assert "nested" in cli.refusal("new", "s.db", "--space", "p.toml")


def test_the_protocol_gives_each_error_a_code(cli):
    server = cli.serve(*SET)
    server.play(1)
    requests = ['{"op":"tell","id":0,"loss":7}', '{"op":"abandon","id":5}', "{"]
    codes = [server.send(request)["code"] for request in requests]
    assert codes == ["conflict", "not_found", "invalid"]
