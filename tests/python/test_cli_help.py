"""The examples in the help, and completion in real shells."""

import os
import re
import signal
import subprocess
import sys

import pexpect
import pytest
from python_support import ROOT

FILES = {
    "space.toml": "parameters.threads = { value = 4, min = 1, max = 32, step = 1 }",
    "measure": "#!/bin/sh\necho $((100 / $2 + $2))",
    "trials.csv": "threads,latency\n2,50.1\n",
    "grid.toml": 'sets = "lp:n=2"\nlearners = "bmd"\nlosses = "fixed"\nrounds = 100',
}


@pytest.fixture
def environment(rotund_path):
    return os.environ | {"PATH": f"{rotund_path.parent}:{os.defpath}", "TERM": "dumb"}


def test_the_example_of_each_command_works_after_those_before_it(cli, environment):
    for name, text in FILES.items():
        (cli.folder / cli.write(name, text)).chmod(0o755)
    cli.write(
        "loans.csv",
        subprocess.check_output([sys.executable, ROOT / "examples/loans.py"], text=True),
    )
    names = re.findall(r"^  ([a-z]+) ", cli("--help"), re.MULTILINE)
    assert len(names) > 25
    for name in names:
        example = cli(name, "--help").rpartition("Example:")[2].strip()
        assert example.startswith(f"rotund {name} ")
        if "--http 8080" not in example:
            subprocess.run(["bash", "-c", example], cwd=cli.folder, env=environment, check=True)
            continue
        server = cli.start(*example.replace("8080", "0").split()[1:])
        assert server.stdout.readline().startswith("http://127.0.0.1:")
        server.send_signal(signal.SIGTERM)
        assert server.wait(30) == 0


@pytest.mark.parametrize(
    ("shell", "set_up"),
    [("bash --norc", ":"), ("zsh -f", "autoload -U compinit; compinit -uD")],
    ids=["bash", "zsh"],
)
def test_a_shell_completes_commands_flags_words_and_files(shell, set_up, environment, tmp_path):
    (tmp_path / "live.db").touch()
    terminal = pexpect.spawn(shell, cwd=tmp_path, env=environment, encoding="utf-8", timeout=60)
    terminal.sendline(f'{set_up}; eval "$(rotund completion {shell.split()[0]})"')
    terminal.sendline('rotund() { echo "<$*>"; }; rotund ready')
    terminal.expect_exact("<ready>")
    for typed, completed in [
        ("conf\t", "confirm"),
        ("status li\t--rep\t", r"status live\.db --report=?"),
        ("fit --loss hi\t", "fit --loss hinge"),
        ("new --space li\t", r"new --space live\.db"),
        ("run --learner tsal\t", "run --learner tsallis-inf"),
        ("completion z\t", "completion zsh"),
    ]:
        terminal.sendline(f"rotund {typed}")
        terminal.expect(r"<(\w[^<>]*)>")
        assert re.fullmatch(completed, terminal.match[1])
    terminal.close()
