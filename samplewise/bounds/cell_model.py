"""The expected estimation error of classes whose samples fall into cells.

Equation numbers are those of R. P. W. Duin, "A sample size dependent error bound": here (29) to (37).
"""

from collections.abc import Iterable
from math import exp, lgamma, log, log1p, pi, sqrt

from samplewise.bounds.error_bound import round_size_up

Distribution = Iterable[tuple[float, float]]
"""One class's distribution, as pairs of a number of cells and the probability of each of them."""


def worst_case(cells: int, classes: int, bayes_error: float | None) -> Distribution:
    """The distribution of each class that makes (33) largest.

    Two classes with a known Bayes error mirror each other over two halves of the cells (35, 36). An odd count is
    halved all the same, which keeps (33) an upper bound. Otherwise uniform cells are the worst.
    """
    if bayes_error is None or classes > 2:
        return ((cells, 1 / cells),)
    return ((cells / 2, 2 * bayes_error / cells), (cells / 2, 2 * (1 - bayes_error) / cells))


def approximate_error(distribution: Distribution, n: int) -> float:
    """Duin's (33), a normal approximation. It passes 1 when the cells far outnumber the samples."""
    total = 0.0
    for count, p in distribution:
        total += count * sqrt(p * (1 - p))
    return total / sqrt(2 * pi * n)


def size_for_error(distribution: Distribution, error: float) -> int:
    """The least n at which (33) is at most `error`."""
    return round_size_up((approximate_error(distribution, 1) / error) ** 2)


def exact_error(distribution: Distribution, n: int) -> float:
    """Half the summed mean absolute deviations of the cells' frequencies, by de Moivre's formula."""
    total = 0.0
    for count, p in distribution:
        if 0 < p < 1:
            above_mean = min(int(n * p) + 1, n)
            total += count * above_mean * (1 - p) * _binomial_probability(above_mean, n, p)
    return min(total / n, 1.0)


def _binomial_probability(x: int, n: int, p: float) -> float:
    """For x from 1 to n. Stirling's form, since plain log-gamma differences lose ten digits at n = 10^9."""
    if x == n:
        return p**n
    mean, rest = n * p, n - x
    deviance = x * log1p((x - mean) / mean) + rest * log1p((mean - x) / (n - mean))
    remainder = _stirling_remainder(n) - _stirling_remainder(x) - _stirling_remainder(rest)
    return exp(remainder - deviance) * sqrt(n / (2 * pi * x * rest))


def _stirling_remainder(n: int) -> float:
    if n > 60:
        return (1 / 12 - 1 / (360 * n * n)) / n
    return lgamma(n + 1) - n * log(n) + n - log(2 * pi * n) / 2
