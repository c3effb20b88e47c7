"""Copies of one problem get the same bits in every lane, or results would depend on the batch."""

import jax
import numpy as np
import pytest
from by_hand import HOUR

from recovery.counts import Counts
from recovery.curves import BUILT_IN, Task
from recovery.fitting.hierarchical import sampler
from recovery.fitting.ml import search
from recovery.priors import Priors

CURVES = ["exponential", "power", "pareto"]


def copies(count):
    correct = np.random.default_rng(0).binomial(10, 0.2 + 0.7 / (1 + HOUR) ** 0.5, (12, len(HOUR)))
    correct = np.tile(correct, (count, 1, 1))
    return Counts(np.tile(HOUR, (12, 1)), correct, np.full_like(correct, 10))


def check_lanes_agree(tree):
    for array in jax.tree.leaves(tree):
        np.testing.assert_array_equal(array, np.broadcast_to(array[..., :1], array.shape))


@pytest.mark.parametrize("name", CURVES)
def test_chains(name):
    curve, keys = BUILT_IN[name], np.ones((64, 2), np.uint32)
    prior, short = Priors().for_curve(curve, (1, 60)), sampler.ATTEMPTS[0]._replace(draws=100)
    fit = sampler.fit_population(curve, copies(64), Task(0.1), prior, keys, attempts=(short,))
    check_lanes_agree((fit.deviances, fit.mu, fit.people))


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_descents(name, precision):
    curve, lanes = BUILT_IN[name], 2048
    cells = search.Cells(*np.array(search.as_cells(copies(1), np.zeros(lanes, int)), precision))
    descent = search.Search(curve, search.search_box(curve, (1, 60)), Task(0.1))
    check_lanes_agree(descent.advance(6, search.begin(np.full((3, lanes), 0.5, precision)), cells))
