"""Marking sentences and importing an ontology in Chromium, by keyboard."""

from playwright.sync_api import expect
from test_browser import address, browser, sign_in  # noqa: F401
from test_ontologies import ZOO


def test_sentences_are_marked_and_the_curve_appears(sign_in):  # noqa: F811
    page = sign_in("curator")
    keys, sentence, standing = page.keyboard, page.locator("#sentence"), page.locator("#standing")
    page.get_by_role("link", name="Annotate").click()
    expect(sentence.locator(".entity").first).to_be_visible(timeout=120_000)
    first = sentence.text_content()

    keys.press("Shift+ArrowRight")
    chosen = page.locator("#chosen").text_content().rpartition(":")[0]
    keys.press("i")
    expect(sentence.locator("[data-category=immunophenotype]")).to_have_text(chosen)
    keys.press("ArrowDown")
    count = sentence.locator(".entity").count()
    keys.press("x")
    expect(sentence.locator(".entity")).to_have_count(count - 1)
    with page.expect_request("**/marks") as sent:
        keys.press("Enter")
    assert [each["category"] for each in sent.value.post_data_json["entities"]][:1] == ["immunophenotype"]
    expect(standing).to_contain_text("1 sentence marked")
    keys.press("u")
    expect(standing).to_contain_text("0 sentences marked")
    assert sentence.text_content() == first

    keys.press("n")
    for _ in range(10):
        keys.press("Enter")
    expect(page.locator("#curve circle")).to_have_count(1, timeout=120_000)
    expect(standing).to_contain_text("10 sentences marked. F1")
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("#progress")).to_contain_text("All reports are read", timeout=120_000)
    expect(page.locator("#problem")).to_be_hidden()


def test_an_import_shows_what_it_holds_back(sign_in):  # noqa: F811
    page = sign_in("curator")
    page.get_by_role("link", name="Ontologies").click()
    page.get_by_label("File").set_input_files({"name": ZOO[0], "mimeType": "text/plain", "buffer": ZOO[1]})
    page.get_by_label("Branch").press("Enter")
    expect(page.get_by_role("button", name="Import")).to_be_focused(timeout=60_000)
    expect(page.locator("#counts")).to_contain_text("adds 3 concepts")
    for key in ("j", "a", "i", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#outcome")).to_contain_text("Imported as edit 1", timeout=60_000)
    assert [page.request.get(f"/api/cohort?q={word}").status for word in ("horse", "stripes")] == [200, 400]
