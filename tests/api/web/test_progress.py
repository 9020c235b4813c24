"""What the page says while a job runs."""

from playwright.sync_api import expect

from tests.support.browsing import check_accessibility, choose, click, parts

WORDS = """async (seconds) => {
    const { progressText } = await import("./static/answers/progress.js");
    return seconds.map((seconds_left) => progressText({ progress: 0.404, seconds_left }));
}"""
TIMES_LEFT = {
    3: "a few seconds",
    27: "about 30 seconds",
    58: "about 1 minute",
    131: "about 2 minutes",
    1380: "about 25 minutes",
    3500: "about 1 hour",
    5500: "about 1.5 hours",
    16_000: "about 4 hours",
}


def test_the_time_left_is_rounded(visit, service):
    texts = visit(service).evaluate(WORDS, [None, *TIMES_LEFT])
    assert texts == ["40% done", *(f"40% done, {words} left" for words in TIMES_LEFT.values())]


def test_a_running_job_shows_its_share_done_and_its_time_left(visit, service, tmp_path):
    page, polls = visit(service), []
    running = {"status": "running", "progress": 0.4, "seconds_left": 131}
    page.route("**/v1/jobs/*", lambda route: polls.append(route))
    page.route("**/v1/jobs/learning-curve", lambda route: route.fulfill(json=route.fetch().json() | running))
    choose(page, parts(tmp_path / "parts.csv"))
    with page.expect_request(lambda request: "prefer" in request.headers):
        click(page, "Find the size needed")
    expect(page.get_by_text("40% done, about 2 minutes left")).to_be_visible()
    check_accessibility(page)
    page.unroute_all()
    expect(page.locator(".answer")).to_be_visible()
    expect(page.get_by_text("40% done")).to_be_hidden()
