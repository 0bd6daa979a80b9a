"""A whole study in Chromium, against the real server."""

import csv
import re
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest
from playwright.sync_api import expect, sync_playwright

from kg import Workspace

PASSWORD = "a long enough test phrase"
HOSTILE = (
    "Patient: Odalys Quillfeather\nTestis: Seminoma <img src=x onerror=alert(1)><script>alert(1)</script> =SUM(A1)."
)


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.fail("the browser tests need chromium on PATH; on Debian: apt-get install chromium", pytrace=False)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def served(workspace):
    """Yields the address of the real server."""
    command = [sys.executable, "-m", "service", "serve", "--port", "0", "--workspace", workspace.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("browser")) as workspace:
        workspace.ingest(str(files("kg.data.examples") / "reports.jsonl"))
        workspace.add({"id": "<b>T1</b>", "text": HOSTILE})
        for role in ("curator", "admin"):
            workspace.accounts.add(role, PASSWORD, role)
    yield from served(workspace)


@pytest.fixture
def sign_in(browser, address):
    """Gives a page. A script's error, a dialog, a breach of the policy or a request to elsewhere fails the test."""
    faults = []
    with browser.new_context(base_url=address, viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or faults.append(request.url))
        expect.set_options(timeout=20_000)

        def as_role(role):
            page.goto("/")
            page.get_by_label("Name").fill(role)
            page.get_by_label("Password").fill(PASSWORD)
            page.keyboard.press("Enter")
            expect(page.get_by_label("Criteria", exact=True)).to_be_focused()
            page.wait_for_load_state()
            return page

        yield as_role
    assert faults == []


def test_a_study_from_search_to_export_by_keyboard(sign_in):
    page = sign_in("curator")
    keys = page.keyboard

    keys.type("lympho")
    expect(page.get_by_role("option").first).to_contain_text("lymphoma")
    keys.press("ArrowDown")
    keys.press("Enter")
    keys.type(" and CD20+")
    expect(page.locator("#readback")).to_contain_text("lymphoma is present and CD20 is positive")
    reports = int(page.locator("#readback strong").inner_text().split()[0])
    with page.expect_navigation(url=re.compile(r"q=lymphoma\+and\+CD20%2B")):
        keys.press("Enter")
    expect(page.locator(".hit")).to_have_count(reports)

    with page.expect_navigation():
        page.locator(".hit a.finding", has_text="CD20").first.click()
    expect(page.locator("#text .chosen.cited")).to_have_text("CD20")
    expect(page.locator("#why")).to_contain_text("positive")
    keys.press("j")
    expect(page.locator("#text .chosen")).not_to_have_text("CD20")
    page.get_by_role("link", name="Back to").click()

    page.get_by_role("link", name="Open as a cohort").click()
    page.get_by_label("The cohort's name").fill("B-cell lymphomas")
    with page.expect_navigation():
        keys.press("Enter")
    keys.type("jix")
    keys.type("Just a core")
    keys.press("Enter")
    expect(page.locator("[data-count=excluded]")).to_have_text("1")
    expect(page.locator("[data-count=reports]")).to_have_text(f"{reports - 1} reports")
    excluded = page.locator("[data-state=excluded] .report-link").inner_text()

    page.get_by_text("Freeze", exact=True).click()
    page.get_by_role("button", name="Freeze this cohort").click()
    expect(page.locator("#citation")).to_contain_text(f"Reports: {reports - 1} (1 more excluded on review)")
    expect(page.locator("[data-state=excluded]")).to_contain_text("Just a core")
    page.get_by_role("link", name="Markers").click()
    expect(page.locator(".grid tbody tr")).to_have_count(reports - 1)
    expect(page.locator(".grid")).not_to_contain_text(excluded)

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    written = download.value.path().read_text()
    rows = list(csv.DictReader(written.splitlines()))
    assert len(rows) == reports - 1 > 1
    assert {row["marker_CD20"] for row in rows} == {"positive"}
    assert [row["review"] for row in rows].count("included") == 1
    assert "SYN-" not in written


def test_hits_are_decided_on_from_their_reports_by_keyboard(sign_in):
    page = sign_in("curator")
    page.goto("/cohorts/0?q=breast+carcinoma")
    page.get_by_label("The cohort's name").fill("Breast")
    for keys in (["Enter"], ["j", "Enter"], ["i"], ["n"], ["x", "a", "Enter"]):
        with page.expect_navigation():
            for key in keys:
                page.keyboard.press(key)
    expect(page.locator(".trail")).to_contain_text("4 of")
    page.get_by_role("link", name="Back to Breast").click()
    states = page.locator(".hit").evaluate_all("hits => hits.map(hit => hit.dataset.state)")
    assert states[:4] == ["included", "unreviewed", "excluded", "unreviewed"]


def test_a_report_with_markup_and_a_name_is_masked_text(sign_in):
    page = sign_in("curator")
    page.goto("/?q=seminoma")
    page.get_by_role("link", name="<b>T1</b>").click()
    expect(page.locator("#text")).to_contain_text("<img src=x onerror=alert(1)><script>alert(1)</script> =SUM(A1)")
    expect(page.locator("main img, main script:not([type]), main b")).to_have_count(0)
    assert "Quillfeather" not in page.content()


def test_the_editor_marks_the_line_of_an_error(sign_in):
    page = sign_in("curator")
    page.get_by_role("link", name="SPARQL").click()
    expect(page.locator("#lines div").first).to_be_visible()
    page.get_by_label("Query", exact=True).fill("SELECT ?id {\n  ?report dpo:id ?id ?id .\n}")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#lines .wrong")).to_have_text("2")


def test_an_upload_ends_in_its_summary_and_no_page_is_wider_than_a_small_laptop(sign_in):
    page = sign_in("admin")
    page.goto("/overview")
    page.get_by_label("Files").set_input_files({"name": "U1.txt", "mimeType": "text/plain", "buffer": b"Thymoma."})
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("status")).to_contain_text("1 added")
    page.set_viewport_size({"width": 1024, "height": 700})
    cohort = [f"/cohorts/0?q=neoplasm&tab={tab}" for tab in ("review", "markers", "distributions")]
    for path in ("/", "/?q=neoplasm", "/report?id=SYN-003", "/cohorts", "/query", "/overview", *cohort):
        assert page.goto(path).ok
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 1024, path
