import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from postgres import Postgres
from selenium import webdriver
from server_support import TOKEN, HttpServer

ROOT = Path(__file__).resolve().parents[2]


def pytest_configure():
    """`nohup` and `&` leave signals ignored, which children inherit. A handler they do not."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def rotund_path():
    return Path(os.environ.get("ROTUND_PROGRAM", ROOT / "build/rotund"))


def limited(limits):
    def apply():
        for which, most in limits.items():
            resource.setrlimit(which, (most, resource.RLIM_INFINITY))

    return apply if limits else None


class Server:
    """A client of `rotund serve`."""

    def __init__(self, process):
        self.process = process

    def send(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def call(self, op, **fields):
        reply = self.send(json.dumps({"op": op, **fields}))
        assert "error" not in reply, reply
        return reply

    def play(self, rounds):
        actions = []
        for _ in range(rounds):
            ask = self.call("ask")
            self.call("tell", id=ask["id"], loss=ask["action"][0] / 2)
            actions.append(ask["action"])
        return actions


class Cli:
    """Runs the program in a test's own folder."""

    def __init__(self, program, folder):
        self.program, self.folder, self.started = program, folder, []

    def start(self, *arguments, limits=None):
        process = subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=limited(limits),
        )
        self.started.append(process)
        return process

    def finish(self, *arguments, status, limits=None):
        process = self.start(*arguments, limits=limits)
        out, err = process.communicate(timeout=300)
        assert process.returncode == status, err
        return out, err

    def __call__(self, *arguments, limits=None):
        return self.finish(*arguments, status=0, limits=limits)[0]

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def refusal(self, *arguments, limits=None):
        out, err = self.finish(*arguments, status=2, limits=limits)
        assert out == ""
        return err

    def serve(self, *flags, limits=None):
        return Server(self.start("serve", *flags, limits=limits))

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def read(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def cli(rotund_path, tmp_path):
    runner = Cli(rotund_path, tmp_path)
    yield runner
    for process in runner.started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def server(rotund_path, tmp_path, monkeypatch):
    """Over a folder. Clients find its token."""
    monkeypatch.setenv("ROTUND_TOKEN", TOKEN)
    with HttpServer(rotund_path, "serve", "--studies", tmp_path / "studies") as running:
        yield running


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "headless",
        "no-sandbox",
        "disable-dev-shm-usage",
        "disable-background-networking",
    ):
        options.add_argument("--" + flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver
