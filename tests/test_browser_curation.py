"""A curator's work in Chromium, by keyboard, against the real server."""

import pytest
from playwright.sync_api import expect
from test_browser import PASSWORD, browser, served, sign_in  # noqa: F401

from kg import Workspace

TEXTS = {
    "Z1": "Patient: Odalys Quillfeather\nDIAGNOSIS: Skin, biopsy: Zebroid carcinoma. <img src=x onerror=alert(1)>",
    "Z2": "DIAGNOSIS: Skin, excision: Zebroid carcinoma.",
    "O1": "DIAGNOSIS: Skin, biopsy: Okapitis.",
    "C1": "🙂 Lymph node: Follicular lymphoma.\r\nNo necrosis.\r\n"
    "Some debris here.\r\nMore debris there.\r\nCD20 is negative.",
}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("curation")) as workspace:
        for key, text in TEXTS.items():
            workspace.add({"id": key, "text": text})
        for role in ("curator", "reader"):
            workspace.accounts.add(role, PASSWORD, role)
        workspace.studies.save("Lymphomas", "B-cell lymphoma")
    yield from served(workspace)


def hits(page, criteria):
    page.goto("/")
    page.get_by_label("Criteria", exact=True).fill(criteria)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page.locator(".report-link")


def test_an_unknown_phrase_from_the_queue_to_a_cohort_and_back(sign_in):  # noqa: F811
    page = sign_in("curator")
    keys = page.keyboard
    expect(hits(page, "zebroid carcinoma")).to_have_count(0)
    expect(page.locator("main")).to_contain_text("has no term")

    page.get_by_role("link", name="Queue").click()
    page.wait_for_load_state()
    expect(page.locator(".phrase").first).to_be_focused()
    assert "Quillfeather" not in page.content()
    okapi, zebra = (page.get_by_role("article", name=name, exact=True) for name in ("okapitis", "zebroid carcinoma"))
    okapi.focus()
    keys.press("x")
    expect(okapi).to_contain_text("Rejected.")
    keys.press("u")
    expect(okapi).to_contain_text("Undone.")

    zebra.focus()
    expect(zebra.get_by_label("Term")).to_have_value("carcinoma")
    expect(zebra).to_contain_text("2 reports would change.")
    keys.press("a")
    expect(zebra).to_contain_text("Accepted. 2 reports refreshed.")
    expect(hits(page, "zebroid carcinoma")).to_have_text(["Z1", "Z2"])

    page.goto("/edits")
    expect(page.get_by_role("row").nth(1)).to_contain_text("curator")
    keys.press("j")
    keys.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("2 reports would change.")
    keys.press("Enter")
    expect(page.locator("#notice")).to_contain_text("undo edit 1")
    expect(hits(page, "zebroid carcinoma")).to_have_count(0)
    expect(page.locator("main")).to_contain_text("has no term")
    page.goto("/queue")
    expect(zebra).to_be_visible()


def test_an_edit_is_refused_then_previewed_made_and_undone(sign_in):  # noqa: F811
    page = sign_in("curator")
    keys, dialog = page.keyboard, page.get_by_role("dialog")
    page.goto("/vocabulary?term=follicular lymphomas")
    keys.press("m")
    keys.type("CD20\n")
    expect(dialog.get_by_role("alert")).to_contain_text("is a marker")
    dialog.get_by_label("Under").fill("T-cell lymphoma")
    keys.press("Enter")
    expect(dialog).to_contain_text("Saved cohort “Lymphomas” would gain 0 and lose 1")
    keys.press("Enter")
    expect(page.get_by_label("Broader terms")).to_contain_text("T-cell lymphoma")
    page.locator("#notice").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Edits of the vocabulary")
    expect(hits(page, "B-cell lymphoma")).to_have_text(["C1"])


def test_findings_are_fixed_rejected_and_added_on_the_report_page(sign_in):  # noqa: F811
    page = sign_in("curator")
    keys, corrected = page.keyboard, page.locator("mark.corrected")
    page.goto("/report?id=C1")
    page.locator("mark", has_text="CD20").click()
    keys.press("f")
    page.get_by_label("Assertion").select_option("present")
    with page.expect_navigation():
        keys.press("Enter")
    expect(corrected).to_be_focused()

    page.locator("mark", has_text="necrosis").click()
    with page.expect_navigation():
        keys.press("r")
    keys.press("a")
    keys.type("debris")
    page.get_by_label("Place").select_option(index=1)
    page.get_by_label("Term", exact=True).fill("necrossis")
    keys.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("did you mean “necrosis”")
    page.get_by_label("Term", exact=True).fill("necrosis")
    with page.expect_navigation():
        keys.press("Enter")
    expect(corrected).to_have_text(["necrosis", "debris", "CD20"])
    assert page.request.get("/api/corrections").json()[-1]["start"] == TEXTS["C1"].rindex("debris")
    expect(hits(page, "CD20+ and necrosis")).to_have_text(["C1"])


def test_a_reader_browses_but_has_nothing_to_edit_with(sign_in):  # noqa: F811
    page = sign_in("reader")
    page.get_by_role("link", name="Vocabulary").click()
    page.wait_for_load_state()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Broader terms")).to_be_visible()
    assert page.locator("dialog, [data-opens]").count() == page.get_by_role("link", name="Queue").count() == 0
    page.goto("/report?id=Z1")
    assert page.locator("dialog").count() == 0
