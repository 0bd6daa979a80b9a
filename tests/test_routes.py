"""Every route, present or future, is closed, guarded against forgery, masked and logged."""

import re
import shutil

import pytest

from kg import Workspace
from kg.archive import Access
from service.web.access import policy_of, workspace
from service.web.app import create_app

OPEN = {"api.health", "signin.form", "signin.sign_in", "static", "bootstrap.static"}
SECRETS = ("Quillfeather", "88210457", "555-0142")
REPORT = {
    "id": "X1",
    "patient": "88210457",
    "text": "Patient: Odalys Quillfeather\nMRN: 88210457\nPhone: (617) 555-0142\n\n"
    "DIAGNOSIS: Follicular lymphoma, as told to Dr. Quillfeather.",
}
ARGUMENTS = {
    "q": "follicular lymphoma",
    "query": "SELECT * { ?s a dpo:Report ; ?p ?o }",
    "id": "X1",
    "graph": "urn:pathkg:report:X1",
}


@pytest.fixture(scope="module")
def served(filled_folder, tmp_path_factory):
    with Workspace(shutil.copytree(filled_folder, tmp_path_factory.mktemp("routes") / "workspace")) as workspace:
        workspace.add(REPORT | {"text": REPORT["text"] + " Pending."})
        workspace.add(REPORT)
        workspace.studies.save("Study", "follicular lymphoma").decide("X1", True, "As told to Dr. Quillfeather")
        yield workspace


@pytest.fixture(scope="module")
def tokens(served):
    return {role: served.tokens.add(role, role) for role in Access}


@pytest.fixture
def app(served):
    return create_app(served)


def requests(app):
    """The method, path and policy of every route that is not open."""
    for rule in app.url_map.iter_rules():
        with app.app_context():
            policy = policy_of(rule.endpoint)
        path = re.sub(r"<any\(\W*(\w+).*?>", r"\1", rule.rule)
        path = re.sub("<.*?>", "X1", re.sub("<int.*?>", "1", path))
        assert (policy.role is None) == (rule.endpoint in OPEN), rule
        if policy.role:
            yield from ((method, path, policy) for method in sorted(rule.methods - {"HEAD", "OPTIONS"}))


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_every_route_declares_its_role(app):
    assert {name for name, view in app.view_functions.items() if not hasattr(view, "policy")} <= OPEN


def test_a_stranger_gets_nothing(app):
    for method, path, _ in requests(app):
        for headers in ({}, bearer("wrong")):
            assert app.test_client().open(path, method=method, headers=headers).status_code == 401, (method, path)
        page = app.test_client().open(path, method=method, headers={"Accept": "text/html"})
        assert page.location.startswith("/signin"), (method, path)


@pytest.mark.parametrize("role", [Access.READER, Access.CURATOR])
def test_too_low_a_role_is_refused(app, tokens, role):
    for method, path, policy in requests(app):
        if not role.includes(policy.role):
            assert app.test_client().open(path, method=method, headers=bearer(tokens[role])).status_code == 403, path


def test_a_browser_changes_nothing_without_the_csrf_token(app, tokens):
    client = app.test_client()
    client.get("/signin", query_string={"token": tokens[Access.ADMIN]})
    remembered = {"auth": ("", tokens[Access.ADMIN]), "headers": {"Origin": "null"}}
    for method, path, _ in requests(app):
        if method != "GET":
            for response in (
                client.open(path, method=method),
                app.test_client().open(path, method=method, **remembered),
            ):
                assert response.status_code == 403, (method, path)
                assert "another site" in response.json["error"]


@pytest.mark.parametrize("role", [Access.READER, Access.CURATOR])
def test_what_is_shown_is_masked_and_logged(app, served, tokens, role):
    for method, path, policy in requests(app):
        if method == "GET":
            before = len(list(served.privacy.audit.entries(who=role)))
            response = app.test_client().get(path, query_string=ARGUMENTS, headers=bearer(tokens[role]))
            assert response.status_code < 500, path
            assert [secret for secret in SECRETS if secret.encode() in response.data] == [], path
            assert len(list(served.privacy.audit.entries(who=role))) - before == bool(policy.action), path
            assert policy.action or b"X1<" not in response.data, path


def test_no_page_has_inline_script_or_style_or_fetches_from_outside(app, tokens):
    for method, path, _ in requests(app):
        if method == "GET":
            headers = bearer(tokens[Access.ADMIN]) | {"Accept": "text/html"}
            response = app.test_client().get(path, query_string=ARGUMENTS, headers=headers)
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
            if response.mimetype == "text/html":
                inline = (
                    r"<style|<script(?![^>]*(?:src=|application/json))|<[^>]*\s(?:style|on[a-z]+)=|src=\"(?:http|//)"
                )
                assert not re.search(inline, response.text), path


def test_a_route_that_declares_nothing_is_for_admins_and_logged(app, served, tokens):
    app.add_url_rule("/new", "new", lambda: workspace().text("X1"))
    assert app.test_client().get("/new", headers=bearer(tokens[Access.CURATOR])).status_code == 403
    assert app.test_client().get("/new", headers=bearer(tokens[Access.ADMIN])).text == REPORT["text"]
    entries = [(entry.who, entry.outcome, entry.reports) for entry in served.privacy.audit.entries(action="new")]
    assert entries == [("admin", "ok", ["X1"]), ("curator", "refused", [])]
