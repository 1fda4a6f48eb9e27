"""Where an operation has a quick way for some sizes, it gives what the plain way does."""

from importlib import import_module

import numpy as np
import pytest

import gpr
from gpr.processing import fk, lazy, process
from gpr.processing.engine.operators import ZeroPhaseFilter, bandpass_response, filtered


def noise(samples, traces):
    return np.asfortranarray(np.random.default_rng(0).standard_normal((samples, traces), np.float32))


@pytest.mark.parametrize("samples", [11, 193, 256, 381, 500, 1021, 1031])
def test_a_filter_is_the_same_at_an_awkward_length(samples):
    traces, response = noise(samples, 9), bandpass_response(samples, 0.1, 100, 1000)
    expected = filtered(traces.astype(float), response)
    assert np.abs(ZeroPhaseFilter(response)(traces) - expected).max() < 2e-6


@pytest.mark.parametrize("samples", [100, 101])
@pytest.mark.parametrize("arguments", [{}, {"dip": "up", "to_ns_per_m": 9, "keep": True}])
def test_fk_is_the_same_by_products_as_by_fft(monkeypatch, samples, arguments):
    line = gpr.Radargram(noise(samples, 300), dt_ns=0.2, dx_m=0.02)
    by_products = fk(line, **arguments).data
    monkeypatch.setattr(import_module("gpr.processing.steps.fk"), "_MOST_PRODUCT_BINS", 0)
    assert 0 < np.abs(fk(line, **arguments).data - by_products).max() < 1e-5


@pytest.mark.parametrize("span", [(0, 0), (5, 3), (7, 1031), (0, 1025), (1, 3600)])
def test_blocks_cover_any_range_once(span):
    data = noise(512, 3600)
    line = process(lazy(gpr.Radargram(data)), "reverse")
    assert np.array_equal(line.traces(*span), data[:, ::-1][:, slice(*span)])
