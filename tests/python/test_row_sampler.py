"""`RowSampler`, in training loops of the tests' own."""

import copy
import pickle
import runpy

import conic
import numpy as np
import pytest

import rotund

GROUPS = np.repeat(["large", "middling", "small"], [900, 80, 20])
LOSSES = np.random.default_rng(1).exponential(size=1000) + np.repeat([0, 0.3, 1], [900, 80, 20])


def play(sampler, rounds):
    """Returns the last batch."""
    for _ in range(rounds):
        batch = sampler.ask(20)
        sampler.tell(batch, LOSSES[batch.rows])
    return batch


@pytest.mark.parametrize("ambiguity", ["auto", "chi2:rho=1", "cvar:alpha=0.3"])
@pytest.mark.parametrize("kind", ["auto", "namkoong-duchi"])
def test_with_groups_it_learns_their_worst_case_and_weighs_without_bias(ambiguity, kind):
    sampler = rotund.RowSampler(1000, ambiguity, groups=GROUPS, kind=kind)
    play(sampler, 2000)
    means, shares = conic.units(1000, GROUPS)
    worst = conic.worst_mean(means @ LOSSES, ambiguity.replace("auto", "simplex"), shares)
    learnt = sampler.row_weights() @ LOSSES
    assert learnt == pytest.approx(worst, abs=0.2 * (worst - LOSSES.mean()))
    batch = sampler.ask(200_000)
    terms = batch.weights * LOSSES[batch.rows]
    assert terms.mean() == pytest.approx(learnt, abs=4 * terms.std() / 200_000**0.5)


@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
@pytest.mark.parametrize(
    ("ambiguity", "kind"),
    [
        ("chi2:rho=1", "bmd"),
        ("cressie-read:k=3,rho=1", "bmd"),
        ("chi2:rho=1", "namkoong-duchi"),
        ("cvar:alpha=0.2", "exp3"),
        ("chi2:rho=0", "auto"),
    ],
)
def test_a_saved_sampler_goes_on_exactly(groups, ambiguity, kind, tmp_path):
    sampler = rotund.RowSampler(1000, ambiguity, groups=groups, kind=kind, seed=3)
    play(sampler, 133)
    sampler.ask(7)
    sampler.save(tmp_path / "sampler")
    twins = [pickle.loads(pickle.dumps(sampler)), rotund.RowSampler.load(tmp_path / "sampler")]
    expected = play(sampler, 200)
    for twin in twins:
        batch = play(twin, 200)
        assert np.array_equal(batch.rows, expected.rows)
        assert np.array_equal(batch.weights, expected.weights)


def test_a_damaged_or_foreign_file_is_refused(tmp_path):
    path = tmp_path / "sampler"
    rotund.RowSampler(50).save(path)
    whole = path.read_bytes()
    for content in (b"", b"a,b\n1,2\n", whole[:-9], whole[:99] + b"?" + whole[100:]):
        path.write_bytes(content)
        with pytest.raises(rotund.Error, match=r"not a saved row sampler|damaged"):
            rotund.RowSampler.load(path)


def test_an_even_sampler_loads_though_it_keeps_nothing_for_each_row():
    sampler = rotund.RowSampler(100_000, "cvar:alpha=1")
    twin = pickle.loads(pickle.dumps(sampler))
    assert np.array_equal(twin.ask(20).rows, sampler.ask(20).rows)


def test_the_sampler_learns_the_worst_case_and_refuses_misuse():
    losses = np.random.default_rng(0).exponential(size=300)
    sampler = rotund.RowSampler(300, "chi2:rho=1", kind="bmd")
    for _ in range(500):
        batch = sampler.ask(50)
        sampler.tell(batch, losses[batch.rows])
    assert sampler.row_weights() @ losses == pytest.approx(
        conic.worst_mean(losses, "chi2:rho=1"), rel=0.03
    )
    with pytest.raises(rotund.Error, match="told already"):
        sampler.tell(batch, losses[batch.rows])
    with pytest.raises(rotund.Error, match="not their mean"):
        sampler.tell(sampler.ask(50), 0.5)
    with pytest.raises(TypeError, match="what ask"):
        sampler.tell(batch.rows, losses[batch.rows])
    with pytest.raises(TypeError, match="RowBatch cannot be pickled"):
        copy.deepcopy(batch)


def test_the_example_network_has_a_lower_tail_loss(root):
    losses_under = runpy.run_path(root / "examples" / "robust_network.py")["held_out_losses"]

    def tail(ambiguity):
        return np.mean([losses_under(ambiguity, seed)[:80] for seed in range(4)])

    plain = tail("chi2:rho=0")
    assert tail("chi2:rho=10") < plain / 2
    assert tail("cvar:alpha=0.02") < plain / 2


@pytest.mark.parametrize("kind", ["bmd", "exp3", "namkoong-duchi"])
def test_samplers_of_the_first_format_go_on(root, kind):
    """Each was saved after 500 rounds of `play`, with the groups and its kind's ambiguity set."""
    loaded = rotund.RowSampler.load(root / f"tests/fixtures/samplers-1/{kind}.bin")
    means, shares = conic.units(1000, GROUPS)
    ambiguity = "cvar:alpha=0.3" if kind == "exp3" else "chi2:rho=1"
    worst = conic.worst_mean(means @ LOSSES, ambiguity, shares)
    for rounds in (1, 100):
        play(loaded, rounds)
        assert loaded.row_weights() @ LOSSES == pytest.approx(
            worst, abs=0.4 * (worst - LOSSES.mean())
        )
