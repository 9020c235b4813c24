"""From a file to an answer."""

import os
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browsing import (
    PHONE,
    SMALLEST_CHART_TEXT,
    check_accessibility,
    choose,
    click,
    complaint,
    download,
    drop,
    field,
    measure,
    parts,
    run_curl,
    shows,
    summary,
    unfold,
)

LABEL_COLUMN = "@<i>outcome; $HOME"
ADVERT_WORDS = ["oak", "pine", "steel", "glass", "wide", "narrow", "old", "new", "red", "grey", "tall", "low"]
DEFECT = "<img src=x onerror=alert(1)>"


def test_a_first_visit_has_an_example_that_is_legible_on_a_phone(visit, service):
    page = visit(service)
    page.set_viewport_size(PHONE)
    click(page, "No file at hand? Try an example")
    assert "10% error" in summary(page)
    expect(page.locator(".answer")).to_be_in_viewport()
    assert page.locator("html").evaluate("html => html.scrollWidth") <= PHONE["width"]
    assert 11 <= page.locator("figure").evaluate(SMALLEST_CHART_TEXT) < 20
    check_accessibility(page)


def test_a_dropped_file_ends_in_a_report_that_curl_repeats(visit, service, tmp_path):
    page = visit(service)
    with page.expect_response("**/v1/datasets") as stored:
        drop(page, parts(tmp_path / "it's <b>.csv", label=LABEL_COLUMN, defect=DEFECT))
    # As if it had expired: the page has to send the file again.
    assert service.http.delete(f"/v1/datasets/{stored.value.json()['id']}").is_success
    field(page, "Label column").select_option(LABEL_COLUMN)
    expect(page.locator(".classes span")).to_have_text(["ok", "120", DEFECT, "40"])
    field(page, "Metric").select_option("sensitivity")
    for label, choice in {"Learner": "knn", "Good class": "ok"}.items():
        field(page, label).select_option(choice)
    for label, text in {"Target sensitivity": "90%", "At a specificity of": "80%", "Real defect rate": "2%"}.items():
        field(page, label).fill(text)
    unfold(page, "Costs and budget")
    costs = {"Cost of one label": "$4", "Predictions in all": "2,500", "Or: cost of a miss": "1k"}
    for label, text in (costs | {"And of a false alarm": "5 €"}).items():
        field(page, label).fill(text)

    sent = {"target_score": 0.9, "at_specificity": 0.8, "negative_class": "ok", "prevalence": {"ok": 0.98}}
    sent |= {"label_cost": 4, "predictions": 2500, "miss_cost": 1000, "false_alarm_cost": 5, "name": "it's <b>.csv"}
    assert measure(page)["parameters"].items() >= sent.items()
    assert shows(page, run_curl(page)["result"])
    assert page.locator("main :is(img, b, i)").count() == 0
    assert b"<article" in download(page, "Report")
    page.reload()
    expect(field(page, "Real defect rate")).to_have_value("2%")
    expect(field(page, "Good class")).to_have_value("ok")


def test_a_new_target_is_answered_at_once_and_other_changes_mark_the_answer(visit, service, tmp_path):
    page, started = visit(service), []
    choose(page, parts(tmp_path / "parts.csv"))
    expect(page.locator(".roles")).to_have_text(re.compile(r"Features\s*width and height\s*Left out\s*serial \("))
    job = measure(page)
    page.on("request", lambda request: request.url.endswith("/learning-curve") and started.append(request))
    field(page, "Target error").fill("7%")
    expected = service.http.post(f"/v1/jobs/{job['id']}/plan", json={"target_error": 0.07}).json()
    assert shows(page, expected)
    assert run_curl(page) == expected
    expect(field(page, "Target error")).to_be_focused()
    page.reload()
    assert shows(page, expected)
    expect(field(page, "Target error")).to_have_value("7%")
    assert started == []

    field(page, "Metric").select_option("accuracy")
    expect(page.get_by_text("Out of date.")).to_be_visible()
    expect(field(page, "Target accuracy")).to_have_value("")
    page.locator("#pilot").evaluate("form => [form.requestSubmit(), form.requestSubmit()]")  # As a double click does.
    assert "accuracy" in summary(page)
    assert len(started) == 1


def test_a_new_metric_or_cost_measures_the_stored_rows_without_another_upload(visit, service, tmp_path):
    page, uploads = visit(service), []
    page.on("request", lambda request: request.url.endswith(("/v1/datasets", "/upload")) and uploads.append(request))

    def measured_rows():
        job = measure(page)
        assert shows(page, service.result(job))
        return job["parameters"]["dataset_id"]

    choose(page, parts(tmp_path / "parts.csv"))
    first = measured_rows()
    field(page, "Metric").select_option("accuracy")
    assert measured_rows() == first
    page.reload()
    summary(page)
    unfold(page, "Costs and budget")
    for label in ("Cost of one label", "Predictions in all", "Or: cost of a miss", "And of a false alarm"):
        field(page, label).fill("5")
    field(page, "Good class").select_option("ok")
    assert measured_rows() == first
    assert len(uploads) == 1


def test_a_new_file_resets_the_settings_of_the_last(visit, service, tmp_path):
    page = visit(service)
    choose(page, parts(tmp_path / "first.csv"))
    unfold(page, "More settings")
    field(page, "Seed").fill("7")
    unfold(page, "Groups and the columns' roles")
    field(page, "Role of height").select_option("leave_out")
    unfold(page, "How to read the file")
    field(page, "Rows to skip").fill("20")
    expect(page.locator("summary[data-badge='1 set']")).to_have_count(3)
    choose(page, parts(tmp_path / "second.csv", seed=1))
    expect(page.locator("summary[data-badge$=set]")).to_have_count(0)
    job = service.finish(measure(page))
    assert (job["parameters"]["seed"], job["parameters"]["leave_out"], job["result"]["data"]["rows"]) == (0, [], 160)


def test_a_quantity_is_planned_from_text_in_its_own_unit(visit, service, tmp_path):
    random, lines = np.random.default_rng(0), ["advert,area,price"]
    for area in random.uniform(20, 90, 120):
        advert = " ".join(random.choice(ADVERT_WORDS, 8))
        lines.append(f"{advert},{area:.1f},{30 * area + 200 * advert.count('oak') + random.normal(0, 50):.0f}")
    (path := tmp_path / "flats.csv").write_text("\n".join(lines))
    page = visit(service)
    choose(page, path)
    field(page, "Label column").select_option("price")
    expect(field(page, "Metric").locator("option")).to_have_text(["R²", "RMSE", "MAE"])
    expect(field(page, "Good class")).to_have_count(0)
    unfold(page, "Groups and the columns' roles")
    field(page, "Role of advert").select_option("text")
    field(page, "Metric").select_option("rmse")
    field(page, "Target RMSE").fill("1,250")
    job = service.finish(measure(page))
    assert (job["parameters"]["target_error"], job["result"]["data"]["text_columns"]) == (1250, ["advert"])


@pytest.mark.parametrize("width", [360, 1280])
def test_a_refusal_stands_beside_its_field_and_says_what_to_type(visit, service, tmp_path, width):
    page = visit(service)
    page.set_viewport_size({"width": width, "height": 700})
    choose(page, parts(tmp_path / "parts.csv"))
    for typed, cure in {"5": "type 5% or 0.05", "90%": "such as accuracy"}.items():
        field(page, "Target error").fill(typed)
        click(page, "Find the size needed")
        assert cure in complaint(page, "Target error")
    field(page, "Target error").fill("5%")
    unfold(page, "Costs and budget")
    field(page, "Cost of one label").fill("4")
    unfold(page, "Costs and budget")
    click(page, "Find the size needed")
    assert "“Cost of one error” and “Predictions in all”" in complaint(page, "Cost of one error")


def test_the_problem_of_an_upload_is_shown(visit, service, tmp_path):
    (path := tmp_path / "unclear.csv").write_text("a,b,c\n" + "".join(f"{n % 2},{n % 3},{n}.5\n" for n in range(60)))
    page = visit(service)
    with page.expect_response("**/v1/datasets") as stored:
        page.set_input_files("#file", path)
    expect(page.locator("#pilot .problem")).to_contain_text(stored.value.json()["problem"].split("`")[0])


def test_the_first_click_after_a_reading_option_works_and_a_changed_file_says_so(visit, service, tmp_path):
    page, path = visit(service), parts(tmp_path / "parts.csv")
    choose(page, path)
    unfold(page, "How to read the file")
    field(page, "Encoding").fill("cp1252")
    assert service.result(measure(page))["data"]["file"]["encoding"] == "cp1252"
    os.utime(parts(path, seed=1), (0, 1e9))
    field(page, "Encoding").fill("utf-8")
    click(page, "Find the size needed")
    expect(page.locator("#file-error")).to_contain_text("has changed")
    expect(page.locator("#file-error")).to_be_in_viewport()


def test_a_file_chosen_while_the_page_loads_is_read(visit, service, tmp_path):
    page, held = visit(service), []
    page.route("**/openapi.json", lambda route: held.append(route))
    with page.expect_request("**/openapi.json"):
        page.reload(wait_until="commit")
    page.set_input_files("#file", parts(tmp_path / "parts.csv"))
    held[0].continue_()
    expect(field(page, "Label column")).to_be_visible()
