"""Which rows each fit trains on and is tested on.

Units stand in a ring in which the classes are evenly mixed. A fit holds out one fold of the ring and trains on the
units that follow it. So each fold's training sets are nested, and every one of them has the pilot's class mix.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from samplewise.learners.pilot import Pilot, spread_over_classes

FOLDS = 5
MOST_FOLDS = 20
DOUBLINGS = np.array([-4, -3, -2, -1, -0.5, 0])
"""The sizes that the forecaster reads, in doublings from the largest that five folds leave."""
MOST_ROWS_FOR_TWO_ROUNDS = 600
"""Small fits are cheap and scatter most, so they are repeated on a second ring."""
FEWEST_FOLDS_USED = 2
"""In a large pilot, two folds hold enough test rows."""


def forecast_sizes(units: int) -> np.ndarray:
    largest = units - ceil(units / FOLDS)
    return np.unique(np.maximum(np.rint(largest * 2.0**DOUBLINGS), 1)).astype(int)


def largest_size(units: int) -> int:
    return units - ceil(units / MOST_FOLDS)


def resampled_sizes(units: int, asked: np.ndarray) -> np.ndarray:
    """The forecaster's sizes, and those that were asked for as far as they can be measured."""
    return np.union1d(forecast_sizes(units), np.minimum(asked, largest_size(units)))


class Split(NamedTuple):
    size: int
    ring: int
    fold: int
    folds: int


@dataclass(frozen=True)
class Splits:
    """`sizes` count units. About `most_tested` rows are tested, by every fit that does not train on them."""

    pilot: Pilot
    sizes: np.ndarray
    most_tested: int
    seed: int

    @cached_property
    def all(self) -> list[Split]:
        return [
            Split(size, ring, fold, self._folds(size))
            for size in self.sizes.tolist()
            for ring in range(self._ring_count)
            for fold in range(ceil(self._folds(size) * self._folds_used / FOLDS))
        ]

    @cached_property
    def nested(self) -> list[list[Split]]:
        """All splits, in runs of growing training sets. The forecaster's sizes have runs of their own."""
        runs, read = defaultdict(list), forecast_sizes(self.pilot.units).tolist()
        for split in self.all:
            runs[split.size in read, split.ring, split.fold, split.folds].append(split)
        return list(runs.values())

    @cached_property
    def tested(self) -> np.ndarray:
        rows = np.flatnonzero(self._rings[0] < ceil(self.pilot.units * self._folds_used / FOLDS))
        return rows[spread_over_classes(self.pilot.strata[rows], self.most_tested)]

    def rows(self, split: Split) -> tuple[np.ndarray, np.ndarray]:
        """To train on, and to test on."""
        return np.flatnonzero(self._is_training(split, self._rings[split.ring])), self.tested_by(split)

    def tested_by(self, split: Split) -> np.ndarray:
        return self.tested[~self._is_training(split, self._rings[split.ring][self.tested])]

    def _is_training(self, split: Split, places: np.ndarray) -> np.ndarray:
        units = self.pilot.units
        start = units * (split.fold + 1) // split.folds
        return (places >= start) & (places < start + split.size) | (places < start + split.size - units)

    def shape(self, split: Split) -> tuple[float, float]:
        """About how many rows `rows` gives, without drawing them."""
        share = split.size / self.pilot.units
        return share * self.pilot.rows, (1 - share) * min(self.pilot.rows, self.most_tested) * FOLDS / self._folds_used

    def _folds(self, size: int) -> int:
        units = self.pilot.units
        return max(min(FOLDS, units), ceil(units / (units - size)))

    @property
    def _ring_count(self) -> int:
        return 2 if self.pilot.rows <= MOST_ROWS_FOR_TWO_ROUNDS else 1

    @property
    def _folds_used(self) -> int:
        """Groups are too few to leave any untested."""
        return int(np.clip(ceil(FOLDS * self.most_tested / self.pilot.units), FEWEST_FOLDS_USED, FOLDS))

    @cached_property
    def _rings(self) -> list[np.ndarray]:
        """For each ring, the place of each row's unit."""
        rng, strata = np.random.default_rng(self.seed), self._unit_strata()
        counts, rings = np.bincount(strata), []
        for _ in range(self._ring_count):
            shuffled = rng.permutation(len(strata))
            by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
            evenly = np.concatenate([(np.arange(count) + rng.random()) / count for count in counts if count])
            places = np.empty(len(strata), np.int32)
            places[by_stratum[np.argsort(evenly, kind="stable")]] = np.arange(len(strata))
            rings.append(places[self.pilot.unit_of_row])
        return rings

    def _unit_strata(self) -> np.ndarray:
        """A group goes with the rarest class among its rows."""
        pilot = self.pilot
        if pilot.groups is None:
            return pilot.strata
        rarity = np.argsort(np.argsort(pilot.class_counts, kind="stable"))
        return np.minimum.reduceat(rarity[pilot.strata], np.searchsorted(pilot.groups, np.arange(pilot.units)))
