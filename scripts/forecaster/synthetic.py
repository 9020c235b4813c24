"""Families of synthetic classification problems. Each call draws a new problem and `rows` rows of it."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

Rows = tuple[np.ndarray, np.ndarray]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _whole(rng: Generator, low: int, high: int) -> int:
    return round(log_uniform(rng, low, high))


def _classes(rng: Generator) -> int:
    return int(rng.choice([2, 2, 2, 2, 3, 3, 4, 5, 7, 10, 15, 26]))


def _spectrum(rng: Generator, dimensions: int) -> np.ndarray:
    """Scales that fall off as a real data set's principal components do."""
    return np.arange(1, dimensions + 1) ** -rng.uniform(0, rng.choice([1, 1, 1, 2.5]))


def _smooth_functions(rng: Generator, points: np.ndarray, outputs: int, wiggle: float) -> np.ndarray:
    """Standardised random functions of the points, nearly linear when `wiggle` is small."""
    directions = rng.normal(size=(points.shape[1], 48)) * wiggle / np.sqrt(points.var(axis=0).sum() + 1e-9)
    values = np.cos((points @ directions + rng.uniform(0, 7, 48)).astype(np.float32)) @ rng.normal(size=(48, outputs))
    return (values - values.mean(axis=0)) / values.std(axis=0)


def normal_classes(rng: Generator, rows: int) -> Rows:
    classes, dimensions = _classes(rng), _whole(rng, 2, 100)
    labels, scales = rng.integers(classes, size=rows), _spectrum(rng, dimensions)
    means = rng.normal(size=(classes, dimensions)) * log_uniform(rng, 1, 5) / np.sqrt(dimensions)
    spreads = np.exp(rng.normal(size=(classes, dimensions)) * rng.choice([0, 0.15, 0.4]))
    return (means[labels] + rng.normal(size=(rows, dimensions)) * spreads[labels]) * scales, labels


def clusters(rng: Generator, rows: int) -> Rows:
    """Many clusters of unequal size per class, like writers, speakers or batches."""
    classes, dimensions = _classes(rng), _whole(rng, 2, 40)
    count = classes * _whole(rng, 2, 300)
    shares = rng.permutation(np.arange(1, count + 1) ** -rng.uniform(0, 1.3))
    cluster, owner = rng.choice(count, rows, p=shares / shares.sum()), np.arange(count) % classes
    class_means = rng.normal(size=(classes, dimensions)) * rng.uniform(0, 4) / np.sqrt(dimensions)
    centres = class_means[owner] + rng.normal(size=(count, dimensions))
    widths = log_uniform(rng, 0.05, 0.3) * np.sqrt(dimensions) * np.exp(0.3 * rng.normal(size=(count, 1)))
    points = centres[cluster] + rng.normal(size=(rows, dimensions)) * widths[cluster]
    return points * _spectrum(rng, dimensions), owner[cluster]


def smooth_boundaries(rng: Generator, rows: int) -> Rows:
    dimensions, classes = _whole(rng, 2, 20), min(_classes(rng), 10)
    points = rng.normal(size=(rows, dimensions)) * _spectrum(rng, dimensions)
    scores = _smooth_functions(rng, points, classes, log_uniform(rng, 0.5, 5))
    return points, (scores + log_uniform(rng, 0.02, 0.8) * rng.gumbel(size=scores.shape)).argmax(axis=1)


def graded_outcome(rng: Generator, rows: int) -> Rows:
    """A noisy quantity cut into grades, with skewed and correlated features of which a few matter."""
    dimensions = _whole(rng, 3, 40)
    points = (
        rng.normal(size=(rows, dimensions)) * _spectrum(rng, dimensions) @ rng.normal(size=(dimensions, dimensions))
    )
    points /= points.std(axis=0)
    relevant = points[:, : _whole(rng, 1, dimensions)]
    outcome = _smooth_functions(rng, relevant, 1, log_uniform(rng, 0.3, 3))[:, 0]
    outcome += log_uniform(rng, 0.05, 1.2) * rng.normal(size=rows)
    skew = rng.uniform(0.01, rng.uniform(0.02, 1.3), dimensions)
    points = np.exp(points * skew)
    cuts = np.quantile(outcome, np.sort(rng.uniform(0.1, 0.9, rng.choice([1, 1, 1, 2, 4]))))
    return points / points.std(axis=0), np.searchsorted(cuts, outcome)


def _tree_labels(rng: Generator, points: np.ndarray) -> np.ndarray:
    node, depth = np.zeros(len(points), int), rng.integers(2, 8)
    importance = np.arange(1, points.shape[1] + 1) ** -rng.uniform(0, 2)
    score = np.zeros((len(points), min(_classes(rng), 5)))
    for level in range(depth):
        feature = rng.choice(points.shape[1], 2**level, p=importance / importance.sum())
        cut = np.median(points[rng.integers(len(points), size=(3, 2**level)), feature], axis=0)
        node = 2 * node + (points[np.arange(len(points)), feature[node]] >= cut[node])
        score += rng.normal(size=(2 ** (level + 1), score.shape[1]))[node]
    return (score + log_uniform(rng, 0.01, 1.5) * rng.gumbel(size=score.shape)).argmax(axis=1)


def rules(rng: Generator, rows: int) -> Rows:
    points = rng.uniform(size=(rows, _whole(rng, 2, 25))) ** rng.uniform(1, 3)
    return points, _tree_labels(rng, points)


def categorical_rules(rng: Generator, rows: int) -> Rows:
    levels = rng.integers(2, rng.integers(3, 8), _whole(rng, 8, 30))
    codes = np.column_stack([rng.choice(count, rows, p=rng.dirichlet(np.full(count, 3))) for count in levels])
    one_hot = np.hstack([np.eye(count)[column] for count, column in zip(levels, codes.T, strict=True)])
    if rng.random() < 0.5:
        return one_hot, _tree_labels(rng, codes)
    effects = rng.normal(size=(one_hot.shape[1], min(_classes(rng), 4)))
    scores = one_hot @ (effects * np.repeat(_spectrum(rng, len(levels)), levels)[:, None])
    scores -= scores.mean(axis=0)
    return one_hot, (scores + log_uniform(rng, 0.01, 1) * rng.gumbel(size=scores.shape)).argmax(axis=1)


def word_counts(rng: Generator, rows: int) -> Rows:
    classes, words = min(_classes(rng), 10), _whole(rng, 30, 150)
    topics = classes * _whole(rng, 1, 10)
    rates = np.exp(rng.normal(size=(topics, words)) * log_uniform(rng, 0.5, 1.8)) * _spectrum(rng, words)
    topic, lengths = rng.integers(topics, size=rows), log_uniform(rng, 8, 60) * np.exp(0.4 * rng.normal(size=(rows, 1)))
    present = rng.random((rows, words)) < lengths * (rates / rates.sum(axis=1, keepdims=True))[topic]
    return present / (np.sqrt(present.sum(axis=1, keepdims=True) + 1) if rng.random() < 0.5 else 1), topic % classes


def manifolds(rng: Generator, rows: int) -> Rows:
    """Each class is a curved surface of few dimensions among many, as with images."""
    classes, inner, outer = _classes(rng), _whole(rng, 2, 16), _whole(rng, 8, 64)
    labels, latent = rng.integers(classes, size=rows), rng.normal(size=(rows, inner)) * _spectrum(rng, inner)
    wiggle, own, apart = log_uniform(rng, 0.7, 2), log_uniform(rng, 0.4, 2), log_uniform(rng, 0.1, 0.8)
    points = _smooth_functions(rng, latent, outer, wiggle)
    for label in range(classes):
        members = labels == label
        points[members] += own * (
            _smooth_functions(rng, latent[members], outer, wiggle) + apart * rng.normal(size=outer)
        )
    noise = log_uniform(rng, 0.05, 0.8) * np.exp(rng.uniform(0, 0.5) * rng.normal(size=(rows, 1)))
    return (points + noise * rng.normal(size=points.shape)) * _spectrum(rng, outer), labels


def nested_clusters(rng: Generator, rows: int) -> Rows:
    """Clusters within clusters, whose label may change at each level, so that there is always more to learn."""
    classes, dimensions = _classes(rng), _whole(rng, 3, 50)
    shrink, change, fade = rng.uniform(0.5, 1), log_uniform(rng, 0.03, 0.5), rng.uniform(0.5, 1.1)
    branches, evenness = rng.integers(2, 6), log_uniform(rng, 0.5, 5)
    node = rng.integers(classes * rng.integers(1, 4), size=rows)
    points = rng.normal(size=(node.max() + 1, dimensions))[node] * rng.uniform(0.3, 1.5)
    labels = node % classes
    for level in range(round(np.log(log_uniform(rng, 200, 50_000)) / np.log(branches))):
        shares = rng.dirichlet(np.full(branches, evenness), node.max() + 1).cumsum(axis=1)
        branch = (rng.random((rows, 1)) > shares[node]).sum(axis=1)
        node = np.unique(node * (branches + 1) + branch, return_inverse=True)[1]
        points += rng.normal(size=(node.max() + 1, dimensions))[node] * shrink**level
        changed = rng.random(node.max() + 1) < change * fade**level / 2
        labels = np.where(changed[node], rng.integers(classes, size=len(changed))[node], labels)
    points += rng.normal(size=points.shape) * shrink**level * rng.uniform(0.2, 1)
    return points * _spectrum(rng, dimensions), labels


def recordings(rng: Generator, rows: int) -> Rows:
    """Frames of many recordings, each with one label, that drift from a start of their own."""
    classes, dimensions = _classes(rng), _whole(rng, 3, 40)
    count = max(_whole(rng, 30, 3000), 2 * classes)
    shares = rng.lognormal(0, rng.uniform(0, 1.5), count)
    recording, times = rng.choice(count, rows, p=shares / shares.sum()), rng.random((rows, 1))
    means = rng.normal(size=(classes, dimensions)) * log_uniform(rng, 1, 7) / np.sqrt(dimensions)
    points = (means[np.arange(count) % classes] + rng.normal(size=(count, dimensions)))[recording]
    drift = log_uniform(rng, 0.2, 1.5)
    for wave in (1, 2, 4):
        points += drift / wave * np.cos(np.pi * wave * times) * rng.normal(size=(count, dimensions))[recording]
    points += log_uniform(rng, 0.05, 0.8) * rng.normal(size=points.shape)
    return points * _spectrum(rng, dimensions), recording % classes


def rough_boundaries(rng: Generator, rows: int) -> Rows:
    """Few features, continuous or on a grid, and boundaries with detail at every scale."""
    dimensions, classes, detail = _whole(rng, 2, 10), min(_classes(rng), 10), rng.uniform(0.25, 0.8)
    points = rng.uniform(-1.7, 1.7, (rows, dimensions))
    if dimensions > 4 and rng.random() < 0.5:
        points = np.round(points * rng.uniform(1, 2.5, dimensions))
    wiggle = log_uniform(rng, 0.5, 2)
    scores = sum(_smooth_functions(rng, points, classes, wiggle * 2**octave) * detail**octave for octave in range(4))
    return points, np.argmax(scores + rng.normal(size=classes) * rng.uniform(0, 1), axis=1)


FAMILIES: dict[str, Callable[[Generator, int], Rows]] = {
    family.__name__: family
    for family in (
        normal_classes,
        clusters,
        smooth_boundaries,
        graded_outcome,
        rules,
        categorical_rules,
        word_counts,
        manifolds,
        nested_clusters,
        recordings,
        rough_boundaries,
    )
}
