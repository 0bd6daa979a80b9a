"""From a new label to a cohort that uses it, in Chromium, by keyboard."""

import re

import pytest
from labelled import EXAMPLE, GOLD, REST
from playwright.sync_api import expect
from test_browser import PASSWORD, browser, served, sign_in  # noqa: F401

from kg import Workspace

ANSWERS = ("progression", "stable", "regression")
HOSTILE = (
    "Patient: Odalys Quillfeather\r\n🙂 <img src=x onerror=alert(1)>\r\nIMPRESSION: The nodes are much larger now."
)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("labels")) as workspace:
        workspace.ingest(str(EXAMPLE / "reports.jsonl"))
        workspace.add({"id": "<b>T1</b>", "text": HOSTILE})
        workspace.accounts.add("curator", PASSWORD, "curator")
    yield from served(workspace)


def test_from_a_new_label_to_a_cohort(sign_in):
    page = sign_in("curator")
    keys, truth, progress = page.keyboard, GOLD | REST | {"<b>T1</b>": "progression"}, page.locator("#progress")

    def press(key):
        with page.expect_navigation():
            keys.press(key)

    page.get_by_role("link", name="Labels").click()
    page.get_by_label("Name").fill("response")
    page.get_by_label("Answers").fill(", ".join(ANSWERS))
    page.get_by_label("Seed criteria").fill("zebroid")
    press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no term")
    page.get_by_label("Seed criteria").fill("")
    page.get_by_label("Seed words").fill("increased, new, worsening")
    press("Enter")
    expect(page.locator("#prediction")).to_contain_text("Predicted")
    own = page.url

    page.goto(f"{own}?id=<b>T1</b>")
    assert "Quillfeather" not in page.content()
    page.locator(".sentence").last.evaluate(
        """(span) => { const at = span.textContent.indexOf("much larger");
        getSelection().setBaseAndExtent(span.firstChild, at, span.firstChild, at + 11); }"""
    )
    keys.press("m")
    press("1")
    expect(page.locator("#reading .marked")).to_have_text("much larger")
    expect(page.locator("#prediction")).to_contain_text("answered progression")
    press("Enter")

    sampled = 0
    for _ in range(30):
        if "Random sample" in page.locator("#prediction").inner_text():
            sampled += 1
            expect(page.locator(".highlight")).to_have_count(0)
        last = page.locator("#reviewed").inner_text()
        press(str(ANSWERS.index(truth[last]) + 1))
    assert sampled >= 5
    expect(page.locator("#measured")).to_contain_text(f"Random sample of {sampled},")
    expect(progress).to_contain_text("31 reviews, 1 mark")
    press("u")
    expect(page.locator("#reviewed")).to_have_text(last)
    expect(progress).to_contain_text("30 reviews")
    press("s")
    expect(page.locator("#reviewed")).not_to_have_text(last)

    page.goto(f"{own}?id=<b>T1</b>")
    keys.press("h")
    press("x")
    assert "".join(page.locator("#reading .rejected").all_inner_texts()) == "The nodes are much larger now"

    page.get_by_role("link", name="Cohort of stable").click()
    expect(page.get_by_label("Criteria", exact=True)).to_have_value("label response = stable")
    hits = page.locator(".report-link").all_inner_texts()
    assert sum(truth[key] == "stable" for key in hits) >= max(15, 0.75 * len(hits))
    expect(page.locator("main")).to_contain_text(re.compile("Predicted, and no finding: stable"))
    expect(page.locator("main")).to_contain_text("A person answered stable")
