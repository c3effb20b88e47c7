import math

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rational.brute_force import lives, weighted_need
from scipy import integrate, special, stats

from recovery import InputError
from recovery.rational import (
    BURRELL,
    LANGUAGE,
    Environment,
    burrell_need,
    chains,
    history_log_odds,
    quadrature,
    revivals,
)

BUSY = Environment(shape=1.5, scale=0.3, decay=0.3, revival_interval=12)
NO_REVIVALS = Environment(revival_interval=math.inf)
ACCURACY = 0.015
"""Of the log odds, as the manual states it."""


def need(*arguments):
    return special.expit(history_log_odds(*arguments))


def assert_frequency(happened, chances):
    assert len(happened) > 1000
    error = np.sqrt(np.sum(chances * (1 - chances)))
    assert abs(happened.sum() - chances.sum()) < 4 * error


def test_burrell_matches_the_simulated_gamma_poisson_process():
    environment = Environment(shape=0.8, scale=0.4, decay=0, revival_interval=math.inf)
    uses, counts, needed = lives(environment, 6, 300_000, np.random.default_rng(1))
    for count in range(7):
        chances = need(uses[counts == count], 6, environment)
        assert_frequency(needed[counts == count], chances)
        assert chances == pytest.approx(float(burrell_need(count, 6, environment)), rel=1e-5)


def test_burrell_is_the_posterior_mean_of_the_chance_of_a_use():
    posterior = stats.gamma(0.164 + 3, scale=1 / (1 / 0.139 + 40))
    expected = posterior.expect(lambda rate: 1 - np.exp(-rate))
    assert need([5, 6, 30], 40, BURRELL) == pytest.approx(expected, rel=1e-7)
    assert float(jax.jit(burrell_need)(3, 40)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("interval", [12, math.inf])
def test_the_extension_matches_lives_selected_by_their_history(interval):
    environment = Environment(BUSY.shape, BUSY.scale, BUSY.decay, interval)
    uses, counts, needed = lives(environment, 14, 400_000, np.random.default_rng(2))
    for count in range(4):
        last = uses[:, count - 1] if count else np.zeros(len(uses))
        for early, late in [(0, 4), (4, 11), (11, 14)][: 3 if count else 1]:
            chosen = (counts == count) & (early <= last) & (last < late)
            assert_frequency(needed[chosen], need(uses[chosen], 14, environment))


@pytest.mark.parametrize(
    ("uses", "age", "environment"),
    [
        ([], 0.5, LANGUAGE),
        ([], 2000, LANGUAGE),
        ([1, 2], 102, LANGUAGE),
        ([30, 60], 160, LANGUAGE),
        ([100, 110], 500, LANGUAGE),
        ([2, 3, 50, 51, 55, 120, 121, 200], 240, LANGUAGE),
        (list(range(1, 21)), 60, LANGUAGE),
        (list(range(4, 201, 4)), 230, LANGUAGE),
        ([1, 9, 10], 40, BUSY),
        ([5, 20], 300, Environment(revival_interval=3000)),
    ],
)
def test_the_extension_matches_simulation_weighted_by_an_exact_history(uses, age, environment):
    expected, error = weighted_need(uses, age, environment, 400_000, np.random.default_rng(3))
    assert error < 0.03 * expected
    assert abs(need(uses, age, environment) - expected) < 4 * error + ACCURACY * expected


@pytest.mark.parametrize(
    ("count", "environment"),
    [(6, LANGUAGE), (10, LANGUAGE), (9, BUSY), (7, Environment(2, 2, 0.003, 1000))],
)
def test_more_nodes_and_longer_chains_change_little(count, environment, monkeypatch):
    # Bursts and clusters are the hard cases, and simulation is too noisy for them.
    rng = np.random.default_rng(5)
    ages, widths = rng.uniform(64, 255, 48), 10 ** rng.uniform(-3, 0, (48, 1))
    starts = rng.choice([0, 1, 0.3], (48, 1)) * (
        rng.random((48, count)) < rng.uniform(0, 2, (48, 1))
    )
    uses = (starts * (1 - widths) + widths * rng.random((48, count))) * ages[:, None]
    usual = history_log_odds(uses, ages, environment)
    monkeypatch.setattr(quadrature, "_STEP", 1)
    monkeypatch.setattr(quadrature, "_NEGLIGIBLE", 15)
    monkeypatch.setattr(chains, "_TERMS", np.array([48]))
    monkeypatch.setattr(revivals, "_nodes", revivals._nodes.__wrapped__)
    finer = history_log_odds(uses, ages, environment)
    assert 0 < np.abs(usual - finer).max() < ACCURACY


def test_decay_without_revivals_matches_quadrature():
    def likelihood(age):
        def given_decay(decay):
            exposure = 1 / 0.139 + (1 - np.exp(-decay * age)) / decay
            return np.exp(-decay / 0.035 - decay * (4 + 20)) * exposure ** -(0.164 + 2)

        return integrate.quad(given_decay, 0, 2, points=[0.001, 0.01, 0.1], epsrel=1e-12)[0]

    expected = 1 - likelihood(501) / likelihood(500)
    assert need([4, 20], 500, NO_REVIVALS) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("near", "limit"),
    [
        (Environment(decay=1e-9), BURRELL),
        (Environment(decay=1e-9, revival_interval=math.inf), BURRELL),
        (Environment(revival_interval=1e9), NO_REVIVALS),
    ],
)
def test_the_three_methods_meet_at_their_borders(near, limit):
    uses, ages = [3, 40], [40, 60, 250]
    expected = history_log_odds(uses, ages, limit)
    assert history_log_odds(uses, ages, near) == pytest.approx(expected, abs=ACCURACY)


@pytest.mark.parametrize("count", [2, 20])
def test_long_after_a_burst_need_falls_as_one_over_the_age(count):
    # Over many revivals the decay averages out, which leaves Burrell's (nu + n) / t.
    age = np.array([1e8, 1e11])
    assert need(np.arange(count), age) * age == pytest.approx(0.164 + count, rel=0.03)


@pytest.mark.parametrize("count", [20, 50])
def test_after_a_long_burst_and_a_silence_need_is_the_chance_of_a_revival(count):
    # The memory is surely desirable, and surely decayed: the next revival will bring a use.
    assert need(np.linspace(1, 20, count), 700) == pytest.approx(1 / 333, rel=ACCURACY)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.floats(0, 1e4), max_size=4),
    st.floats(0, 1e6),
    st.sampled_from([LANGUAGE, BURRELL, NO_REVIVALS]),
)
def test_silence_lowers_the_odds_and_a_use_raises_them(uses, lag, environment):
    age = max(uses, default=0) + lag
    now, later = history_log_odds(uses, [age, 2 * age + 5], environment)
    assert -np.inf < later < now < history_log_odds([*uses, age], age, environment)


def test_a_history_does_not_depend_on_its_order_padding_or_company():
    rng = np.random.default_rng(4)
    uses = np.where(rng.random((600, 3)) < 0.3, np.nan, rng.uniform(0, 100, (600, 3)))
    ages = 100 + rng.exponential(300, 600)
    together = history_log_odds(uses, ages)
    alone = [
        history_log_odds(np.sort(u[u >= 0]), age) for u, age in zip(uses[:30], ages, strict=False)
    ]
    assert together[:30] == pytest.approx(np.array(alone), abs=1e-4)


def test_histories_broadcast_with_ages():
    assert history_log_odds([[[1]], [[2]]], [3, 4, 5]).shape == (2, 3)
    assert history_log_odds(np.empty((0, 2)), 5).shape == (0,)
    assert not jax.config.jax_enable_x64


@pytest.mark.parametrize(
    ("uses", "age", "message"),
    [
        ([5], 4, "a use at time 5 lies outside"),
        ([-1], 4, "a use at time -1"),
        ([], -1, "an age must lie"),
        ([], math.nan, "an age must lie"),
        (range(51), 60, "51 uses"),
    ],
)
def test_impossible_histories_are_refused(uses, age, message):
    with pytest.raises(InputError, match=message):
        history_log_odds(uses, age)
