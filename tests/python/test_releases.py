"""What earlier releases stored still opens, and what their manuals showed still runs."""

import copy
import json
import pickle
import shutil

import pytest
from make_release import contents
from manual import code_of, has_commands, run_commands, run_python
from python_support import RELEASES, ROOT, python

PAGES = sorted(page for release in RELEASES for page in release.glob("manual/*.md"))
EXAMPLES = sorted(path for release in RELEASES for path in release.glob("examples/python/*.py"))


def short(path):
    return str(path.relative_to(ROOT / "tests/fixtures"))


def assert_kept(now, then, place):
    """Later releases may add fields."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_kept(now[name], value, f"{place}.{name}")
    elif isinstance(then, list):
        for k, (ours, theirs) in enumerate(zip(now, then, strict=True)):
            assert_kept(ours, theirs, f"{place}[{k}]")
    else:
        expected = pytest.approx(then, nan_ok=True) if isinstance(then, float) else then
        assert now == expected, place


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("release", RELEASES, ids=short)
def test_pickles_open_whole(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(release / "durable.db", tmp_path)
    loaded = pickle.loads((release / "objects.pickle").read_bytes())
    for thing in loaded.values():  # these read every field, new ones too
        assert repr(thing) and str(thing)
    again = pickle.loads(pickle.dumps(copy.deepcopy(loaded)))
    assert_kept(contents(again), json.loads((release / "objects.json").read_text()), "pickle")


@pytest.mark.parametrize("page", [*filter(has_commands, PAGES)], ids=short)
def test_released_commands_work(page, rotund_path, tmp_path):
    shutil.copytree(page.parents[1] / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/digits.csv", tmp_path / "examples")
    run_commands(page, rotund_path, tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if code_of(page, "python")], ids=short)
def test_released_python_works(page, tmp_path):
    assert run_python(page, tmp_path)


@pytest.mark.parametrize("example", EXAMPLES, ids=short)
def test_released_examples_work(example, tmp_path):
    assert python(example.read_text(), cwd=tmp_path)
