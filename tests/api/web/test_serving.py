import numpy as np
from playwright.sync_api import expect

from samplewise.questions.registry import TITLES
from scripts.make_page_example import welds


def test_the_report_is_styled_under_its_own_policy(visit, service):
    job = service.finish(service.submit("gaussian-estimation-error", dimensions=[2], n_per_class=[10, 20]))
    page = visit(service, f"/v1/jobs/{job['id']}/report.html")
    expect(page.locator(".answer")).to_have_css("border-left-width", "4px")


def test_the_api_reference_works_offline(visit, service):
    expect(visit(service, "/docs").get_by_text(TITLES["cell-bound"], exact=True).first).to_be_visible()


def test_only_the_pages_own_files_are_served(service):
    headers = service.http.get("/").headers
    assert "script-src 'self';" in headers["content-security-policy"]
    assert headers.get_list("x-content-type-options") == ["nosniff"]
    assert service.http.get("/static/..%2F__init__.py").status_code == 404


def test_the_example_is_what_its_script_writes(service):
    assert service.http.get("/static/example.csv").text == welds(np.random.default_rng(0))
