import hashlib
import math
from fractions import Fraction

import numpy as np
import pytest

from tomlplay.base import exact

ODD = [0.0, -0.0, 1.0, -1.0, 2.0, -2.0, 3.0, 0.5, -0.5, 5e-324, -1e-20, 1e308, -1e308, 710.0, -745.0, 1e14, 2.0**53]
ODD += [math.inf, -math.inf, math.nan]


@pytest.fixture(autouse=True)
def silent_numpy():
    with np.errstate(all="ignore"):
        yield


def numbers(seed, count=1500):
    rng = np.random.default_rng(seed)
    scales = rng.choice([1e-5, 1, 4, 400, 1e6, 1e17], count)
    return np.concatenate([rng.uniform(-1, 1, count) * scales, rng.integers(-48, 48, count // 3) * 15.0])


def bits(values):
    values = np.asarray(values)
    return np.where(np.isnan(values), np.nan, values).view(np.int64).tolist()


@pytest.mark.parametrize("function", [exact.sin, exact.cos, exact.exp, exact.log])
def test_floats_and_arrays_give_the_same_bits(function):
    values = np.concatenate([numbers(1), ODD])
    singly = [function(value) for value in values.tolist()]
    assert {type(result) for result in singly} == {float}
    assert bits(function(values)) == bits(singly)


@pytest.mark.parametrize("function", [exact.atan2, exact.power])
def test_floats_arrays_and_mixtures_give_the_same_bits(function):
    first = np.concatenate([numbers(2), np.repeat(ODD, len(ODD))])
    second = np.concatenate([numbers(3), np.tile(ODD, len(ODD))])
    singly = list(map(function, first.tolist(), second.tolist()))
    assert {type(result) for result in singly} == {float}
    assert bits(function(first, second)) == bits(singly)
    for one in ODD:
        assert bits(function(one, np.array(ODD))) == bits([function(one, other) for other in ODD])
        assert bits(function(np.array(ODD), one)) == bits([function(other, one) for other in ODD])


def test_results_are_as_close_as_the_system_library():
    values, others = numbers(4), numbers(5)
    radians = np.radians(np.fmod(values, 360))
    np.testing.assert_allclose(exact.sincos(values), (np.sin(radians), np.cos(radians)), rtol=0, atol=1e-15)
    np.testing.assert_allclose(exact.atan2(values, others) % 360, np.degrees(np.arctan2(values, others)) % 360, 1e-15)
    np.testing.assert_allclose(exact.exp(values), np.exp(values), 5e-16, 1e-320)
    np.testing.assert_allclose(exact.log(values), np.log(values), 5e-16)
    np.testing.assert_allclose(exact.power(values, others), values**others, 4e-15, 1e-320)


def test_right_angles_are_exact_and_zero_has_no_sign():
    for turns in [*range(-9, 10), 4 * 10**15, 2**80]:
        expected = [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)][turns % 4]
        assert bits(exact.sincos(90.0 * turns)) == bits(expected)


def test_familiar_angles():
    assert exact.sin(30.0) == exact.cos(60.0) == exact.sin(150.0) == -exact.sin(-30.0) == 0.5
    assert exact.sin(45.0) == exact.cos(45.0) == math.sqrt(0.5)


def test_directions_are_exact_at_multiples_of_45():
    vectors = [(-3, -3), (-3, 0), (-3, 3), (0, 3), (3, 3), (3, 0), (3, -3), (0, -3)]
    assert [exact.atan2(float(y), float(x)) for y, x in vectors] == list(range(-135, 181, 45))
    assert bits([exact.atan2(0.0, 0.0), exact.atan2(-0.0, -0.0), exact.atan2(-0.0, 1.0)]) == [0, 0, 0]
    assert exact.atan2(-0.0, -1.0) == exact.atan2(-1e-300, -1.0) == 180


def test_powers_that_a_float_can_hold_are_exact():
    for base in [*range(-60, 0), *range(1, 400), 0.5, 1.5, -2.25, 0.375]:
        for exponent in range(-8, 40):
            true = Fraction(base) ** exponent
            if Fraction(float(true)) == true:
                assert exact.power(float(base), float(exponent)) == true, (base, exponent)
    exponents = np.arange(-1074, 1024)
    assert (exact.power(2.0, exponents.astype(float)) == np.ldexp(1.0, exponents)).all()
    assert [exact.power(4.0, 1.5), exact.power(81.0, 0.25), exact.power(27.0, 1 / 3)] == [8, 3, 3]


def test_squares_and_roots_match_their_long_spellings():
    values = numbers(6)
    assert bits(exact.power(values, 2.0)) == bits(values * values)
    assert bits(exact.power(values, 0.5)) == bits(np.sqrt(values))


def test_undefined_results_are_values():
    assert all(map(math.isnan, [exact.power(-8.0, 0.3), exact.log(-1.0), exact.sin(math.inf)]))
    assert exact.power(0.0, -1.0) == exact.power(10.0, 309.0) == exact.exp(710.0) == -exact.log(0.0) == math.inf
    assert (exact.power(0.0, 0.0), exact.power(0.0, 7.0), exact.power(1.0, 1e308)) == (1, 0, 1)


def test_the_bits_are_the_same_on_every_machine():
    """Recorded replays depend on this digest."""
    x = np.arange(1, 2001) / 7.0
    results = [*exact.sincos(x * 5), exact.atan2(x - 99, 50 - x), exact.exp(x), exact.log(x), exact.power(x, x / 9)]
    assert hashlib.sha256(np.array(results, "<f8").tobytes()).hexdigest()[:16] == "8e138b1da3689b9d"
