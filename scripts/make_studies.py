"""Writes the three synthetic files of docs/studies.md into examples/."""

from pathlib import Path

import numpy as np
from openpyxl import Workbook

EXAMPLES = Path(__file__).parents[1] / "examples"
DEFECTS = ["scratch", "dent", "bubble", "stain", "crack", "inclusion", "pit", "burr", "chip"]


def inspection(rng: np.random.Generator) -> None:
    """Good parts and nine ever rarer defects, each in a few variants, with a title, serial numbers and gaps."""
    labels = rng.permutation(np.repeat(np.arange(10), [600, 170, 120, 90, 65, 50, 40, 30, 22, 13]))
    variants = 1.1 * rng.normal(size=(10, 1, 7)) + 0.9 * rng.normal(size=(10, 5, 7))
    causes = variants[labels, rng.integers(5, size=len(labels))] + 0.65 * rng.normal(size=(len(labels), 7))
    readings = (causes @ rng.normal(size=(7, 12)) + 0.3 * rng.normal(size=(len(labels), 12)) + 20).round(2)
    sheet = Workbook().active
    sheet.append(["Final inspection (synthetic data)"])
    sheet.append([])
    sheet.append(["Serial no", *(f"Sensor {number}" for number in range(1, 13)), "Result"])
    for number, (row, label) in enumerate(zip(readings.tolist(), labels, strict=True), start=40_001):
        cells = [None if rng.random() < 0.002 else reading for reading in row]
        sheet.append([f"P-{number}", *cells, ["ok", *DEFECTS][label]])
    sheet.parent.save(EXAMPLES / "inspection.xlsx")


def spectra(rng: np.random.Generator) -> None:
    """Four spectra from each of 200 patients, who differ from each other more than their own spectra do."""
    wavenumbers = np.arange(600, 1800, 30)
    bands = np.exp(-(((wavenumbers - np.linspace(680, 1700, 10)[:, None]) / 45) ** 2))
    lines = [";".join(["Patient", *(f"{wavenumber} cm-1" for wavenumber in wavenumbers), "Diagnosis"])]
    for patient in range(1, 201):
        tumour = rng.random() < 0.45
        heights = 1 + 0.1 * (rng.normal(size=10) + tumour * np.array([0, 2, 0, 0, -2, 0, 0, 0, 0, 0]))
        heights[7] += 0.25 * tumour * rng.choice([-1, 1])
        for _ in range(4):
            spectrum = (heights + 0.04 * rng.normal(size=10)) @ bands + 0.005 * rng.normal(size=len(wavenumbers))
            cells = [f"{value:.3f}".replace(".", ",") for value in spectrum]
            lines.append(";".join([f"P{patient:03}", *cells, "tumour" if tumour else "normal"]))
    (EXAMPLES / "spectra.csv").write_text("\n".join(lines) + "\n")


def embeddings(rng: np.random.Generator) -> None:
    """Vectors near a 24-dimensional subspace of 384, from six topics with twelve themes each."""
    topics = np.array(["billing", "delivery", "returns", "account", "product", "other"])
    labels = rng.integers(6, size=700)
    themes = 0.45 * rng.normal(size=(6, 1, 24)) + 0.8 * rng.normal(size=(6, 12, 24))
    meaning = themes[labels, rng.integers(12, size=700)] + 0.9 * rng.normal(size=(700, 24))
    vectors = (meaning @ rng.normal(size=(24, 384)) + 2 * rng.normal(size=(700, 384))) / 128
    np.savez_compressed(EXAMPLES / "embeddings.npz", X=vectors.round(2).astype(np.float16), y=topics[labels])


if __name__ == "__main__":
    for study in (inspection, spectra, embeddings):
        study(np.random.default_rng(0))
