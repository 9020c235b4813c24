"""Numbers that two files wrote with different precision, made equal again."""

import numpy as np

SIX_DIGITS = 1e-5
SINGLE_PRECISION = 1e-7
MOST_DECIMALS = 10
FINEST_DETAIL = 20
"""A difference of one part in so many of a column's range is real, however large or small its numbers are."""
FEWEST_TO_SEE_ROUNDING = 20


def alike_numbers(cells: np.ndarray, split: int) -> np.ndarray:
    """A column of two tables, which meet at `split`. A number and its rounding in the other table become the same."""
    first, second = (np.unique(side[np.isfinite(side)]) for side in (cells[:split], cells[split:]))
    if not (len(first) and len(second)):
        return cells
    decimals = sorted([_decimals(first), _decimals(second)])
    if decimals[1] == 0:
        return cells
    is_rounded = 0 < decimals[0] < decimals[1] and min(len(first), len(second)) >= FEWEST_TO_SEE_ROUNDING
    slack = 0.501 * 10.0 ** -(decimals[0] if is_rounded else MOST_DECIMALS)
    distinct = np.union1d(first, second)
    most_slack = max(np.ptp(distinct) / FINEST_DETAIL, SINGLE_PRECISION * np.abs(distinct).max())
    # A pair of numbers that are the same bridges every gap between them. Each bridged run becomes its lowest number.
    bridges = np.zeros(len(distinct))
    for own, other in ((first, second), (second, first)):
        nearest = other[np.searchsorted(other[:-1] / 2 + other[1:] / 2, own)]
        is_same = np.abs(own - nearest) <= np.minimum(np.maximum(slack, SIX_DIGITS * np.abs(own)), most_slack)
        low, high = np.searchsorted(distinct, np.sort([own[is_same], nearest[is_same]], axis=0))
        bridges += np.bincount(low, minlength=len(distinct)) - np.bincount(high, minlength=len(distinct))
    starts_anew = np.r_[True, bridges.cumsum()[:-1] == 0]
    lowest = distinct[starts_anew][starts_anew.cumsum() - 1]
    return np.where(np.isfinite(cells), lowest[np.searchsorted(distinct, cells).clip(max=len(distinct) - 1)], cells)


def _decimals(numbers: np.ndarray) -> int:
    """How many they were written with."""
    with np.errstate(over="ignore", invalid="ignore"):
        return next((n for n in range(MOST_DECIMALS) if (numbers.round(n) == numbers).all()), MOST_DECIMALS)
