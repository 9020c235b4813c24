"""Pasted curves and the calculators."""

import pytest
from playwright.sync_api import expect

from samplewise.questions.registry import TITLES
from tests.support.browsing import (
    CURVE,
    PHONE,
    check_accessibility,
    click,
    complaint,
    download,
    field,
    run_curl,
    shows,
    summary,
    unfold,
)

POINTS = "Sizes and what your model scored"


def test_a_pasted_accuracy_curve_by_keyboard_on_a_phone(visit, service):
    page = visit(service)
    page.set_viewport_size(PHONE)
    page.get_by_role("link", name="Labelled data").focus()
    for key in ["Tab", "Enter"]:
        page.keyboard.press(key)
    expect(field(page, POINTS)).to_be_visible()
    for key in ["Tab", "Tab"]:
        page.keyboard.press(key)
    page.keyboard.insert_text(CURVE)
    for key in ["Tab", "Tab"]:
        page.keyboard.press(key)
    page.keyboard.type("90%\n")

    shown = summary(page)
    assert "90% accuracy" in shown
    assert run_curl(page)["target"]["error"] == pytest.approx(0.1)
    expect(page.locator("[data-part=answer]")).to_be_focused()
    expect(page.locator(".answer")).to_be_in_viewport()
    assert download(page, "PNG").startswith(b"\x89PNG")
    page.reload()
    assert summary(page) == shown
    field(page, "Target accuracy").fill("88%")
    assert "88% accuracy" in summary(page)


def test_a_curve_in_another_metric_by_its_columns(visit, service):
    page = visit(service, "/#tab=curve")
    field(page, POINTS).fill("a,b,c\n100,9,5200\n200,9,4400\n400,9,3900\n800,9,3500")
    field(page, "Metric").select_option("rmse")
    field(page, "Target RMSE").fill("3,200")
    unfold(page, "How to read the curve")
    field(page, "Size column").fill("a")
    field(page, "Value column").fill("c")
    click(page, "Forecast")
    result = run_curl(page)
    assert shows(page, result)
    assert (result["target"]["error"], result["curve"][-1]["error"]) == (3200, 3500)
    field(page, POINTS).fill("a,b,c\n100,9,5200")
    click(page, "Forecast")
    assert "sizes" in complaint(page, POINTS)


def test_every_calculator_starts_empty_and_answers_its_example(visit, service):
    page = visit(service, "/#tab=calculator")
    titles = field(page, "Question").locator("option").all_inner_texts()
    assert set(TITLES.values()) - set(titles) == {TITLES["learning-curve"], TITLES["curve-forecast"]}
    for title in titles:
        field(page, "Question").select_option(label=title)
        texts = page.locator("#calculator :is(input, textarea)").evaluate_all("all => all.map(x => x.value)")
        assert set(texts) == {""}
        click(page, "Try an example")
        reply = run_curl(page)
        assert shows(page, reply.get("result", reply))
    check_accessibility(page)


def test_a_calculator_assumes_nothing_that_was_not_typed(visit, service):
    page = visit(service, "/#tab=calculator&question=cell-sample-size")
    field(page, "Cells").fill("many")
    click(page, "Calculate")
    assert complaint(page, "Cells") == "Type a whole number of at least 2."
    field(page, "Cells").fill("100")
    field(page, "Largest excess error").fill("10%")
    click(page, "Calculate")
    plain = service.http.post("/v1/estimates/cell-sample-size", json={"cells": 100, "max_excess_error": 0.1})
    assert shows(page, plain.json())
    page.reload()
    assert shows(page, plain.json())
