"""The numbers as the two papers print them."""

from typing import NamedTuple


class TableIRow(NamedTuple):
    """For each size: the mean γ of ten learning sets, and how many of the ten passed 0.15 and 0.20."""

    mean: float
    variance: float
    bayes_error: float
    at_20: tuple[float, int, int]
    at_50: tuple[float, int, int]


TABLE_I = [
    TableIRow(0, 2, 0.42, (0.09, 2, 2), (0.02, 0, 0)),
    TableIRow(0.5, 2, 0.36, (0.09, 3, 1), (0.04, 0, 0)),
    TableIRow(1, 2, 0.26, (0.10, 2, 0), (0.03, 0, 0)),
    TableIRow(2, 2, 0.11, (0.15, 0, 0), (0.01, 0, 0)),
    TableIRow(0, 6, 0.30, (0.16, 5, 5), (0.04, 1, 0)),
    TableIRow(0.5, 6, 0.29, (0.08, 2, 0), (0.00, 0, 0)),
    TableIRow(1, 6, 0.26, (0.07, 0, 0), (0.01, 0, 0)),
    TableIRow(2, 6, 0.17, (0.05, 1, 0), (0.02, 0, 0)),
    TableIRow(0, 20, 0.19, (0.03, 0, 0), (0.00, 0, 0)),
    TableIRow(0.5, 20, 0.19, (0.10, 0, 0), (0.01, 0, 0)),
    TableIRow(1, 20, 0.18, (0.09, 2, 0), (0.03, 0, 0)),
    TableIRow(2, 20, 0.16, (0.05, 0, 0), (0.03, 0, 0)),
]

# Kier and Aach's Table 2, in the names of the service's `kier_aach.self_check`.
_FIELDS = ("size", "a", "e_inf", "measured_error", "model_error", "model_size")
TABLE_2 = {
    "Set A": dict(zip(_FIELDS, (200, 1.0176, 0.4056, 0.3876, 0.4101, None), strict=True)),
    "Set B": dict(zip(_FIELDS, (200, 0.8933, 0.0312, 0.0462, 0.04, 43), strict=True)),
    "MNIST": dict(zip(_FIELDS, (2_000, 0.2021, -0.0647, 0.1264, 0.1502, 3_577), strict=True)),
}
