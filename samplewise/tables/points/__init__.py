"""Measured learning curves from a file, as the fields of `curve-forecast`."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.limits import Limits
from samplewise.metrics.reported import REPORTED_METRICS
from samplewise.tables.formats import read_table
from samplewise.tables.formats.findings import about_file
from samplewise.tables.options import MOST_POINTS, CurveFileOptions
from samplewise.tables.points.account import about_points
from samplewise.tables.points.cells import Unit, refuse_empty, says_percent, values_in
from samplewise.tables.points.choice import Series, choose_series
from samplewise.tables.points.columns import CurveColumns, curve_columns
from samplewise.tables.points.strands import Strand, strands_of
from samplewise.tables.table import Table

PARTS = ("values", "sd", "train")
"""The fields of a `Series`."""


@dataclass(frozen=True)
class CurvePoints:
    fields: dict[str, Any]
    """`sizes` with `errors` or `scores`, and whatever else the file tells."""
    findings: list[Finding]


def read_points(
    path: Path, filename: str | None, options: CurveFileOptions, limits: Limits, metric: str | None = None
) -> CurvePoints:
    """`metric` is the one that the caller named, if any."""
    cells = min(limits.cells, 100 * MOST_POINTS)
    table = read_table(path, options, limits.model_copy(update={"rows": MOST_POINTS, "cells": cells}))
    columns = curve_columns(table, options)
    series = choose_series(table, strands_of(table, columns.results, columns.dividing), metric, columns.value_column)
    strands = {part: [strand for one in series.values() for strand in getattr(one, part)] for part in PARTS}
    heading = strands["values"][0].heading
    # A plain "error" or "score" names no metric, so its direction is still checked against the curve.
    headed = None if metric or heading.measure in ("error", "score") else heading.measure
    points = _points(table, columns, series, is_rate=REPORTED_METRICS[metric or headed or "error"].link_power is None)

    measure = (heading.measure if metric is None or heading.may_be(metric) else None) or metric
    field_of = {part: part for part in points} | {"values": _kind_of_values(table, points, measure)}
    if "train" in points:
        trained_in = strands["train"][0].heading.measure
        kind = _kind_of_values(table, points, measure if trained_in == heading.measure else trained_in)
        field_of["train"] = f"train_{kind}"
    fields = {field_of[part]: values for part, values in points.items()}
    sources = {field_of[part]: strands[part] for part in PARTS if part in points}
    findings = [*about_file(table.file), about_points(table, columns, sources, filename)]
    return CurvePoints({**fields, "metric": headed} if headed else fields, findings)


def _points(table: Table, columns: CurveColumns, series: dict[str, Series], *, is_rate: bool) -> dict[str, list[Any]]:
    """A list for each part that every point has."""
    points: dict[str, list[Any]] = defaultdict(list)
    is_one_column = len({strand.column for one in series.values() for strand in one.values}) == 1
    for name, one in series.items():
        unit = Unit(is_rate, is_rate and says_percent(table, one.values[0]))
        sizes, values = _filled(table, columns, one.values, unit)
        if is_one_column:  # beside others, an empty cell is a size at which this model was not measured
            refuse_empty(table, one.values[0].column, np.concatenate([strand.rows for strand in one.values]))
        points["sizes"] += map(int, sizes.tolist())
        points["values"] += values.tolist()
        if len(series) > 1:
            points["series"] += [name] * len(sizes)
        for part in ("sd", "train"):
            points[part] += _at(sizes, *_filled(table, columns, getattr(one, part), unit))
    return {part: values for part, values in points.items() if len(values) == len(points["sizes"])}


def _filled(table: Table, columns: CurveColumns, strands: list[Strand], unit: Unit) -> tuple[np.ndarray, np.ndarray]:
    """The sizes and values of the cells that are not empty."""
    sizes = np.concatenate([[], *(columns.sizes[strand.rows] for strand in strands)])
    values = np.concatenate([[], *(values_in(table, strand, unit) for strand in strands)])
    return sizes[~np.isnan(values)], values[~np.isnan(values)]


def _at(wanted: np.ndarray, sizes: np.ndarray, values: np.ndarray) -> list[float]:
    """The mean value at each wanted size, or nothing unless each has one."""
    if np.array_equal(wanted, sizes):
        return values.tolist()
    if not np.isin(wanted, sizes).all():
        return []
    distinct, position = np.unique(sizes, return_inverse=True)
    return (np.bincount(position, values) / np.bincount(position))[np.searchsorted(distinct, wanted)].tolist()


def _kind_of_values(table: Table, points: dict[str, list[Any]], measure: str | None) -> str:
    """`errors` or `scores`. Negated losses are scores."""
    sizes, values = np.array(points["sizes"]), np.array(points["values"])
    if measure:
        return "scores" if measure == "score" or REPORTED_METRICS[measure].is_score or (values < 0).any() else "errors"
    if table.file.header and len(sizes) and (np.log(sizes) - np.log(sizes).mean()) @ values > 1e-12:
        detail = "The values rise with the size, and no heading says what they are. Name the `metric`."
        raise InvalidInput("ambiguous_points", detail, field="metric")
    return "errors"
