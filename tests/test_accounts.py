"""Signing in, sessions, and managing accounts by page and by command."""

import re
import time

import pytest
from argon2 import PasswordHasher
from click.testing import CliRunner

from kg.archive import accounts
from service.cli import main
from service.web.app import create_app

PASSWORD = "correct horse battery"
OTHER = "a quite different one"


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "_hasher", lambda: PasswordHasher(1, 8, 1))


@pytest.fixture
def later(monkeypatch):
    def advance(seconds):
        now = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: now)

    return advance


class Browser:
    def __init__(self, workspace):
        self.client = create_app(workspace).test_client()

    def get(self, path):
        return self.client.get(path, headers={"Accept": "text/html"}, follow_redirects=True)

    def post(self, path, headers=None, **form):
        token = re.search(r'name="csrf-token" content="(.*?)"', self.get("/signin").text)[1]
        return self.client.post(
            path, data=form | {"csrf_token": token}, headers={"Accept": "text/html"} | (headers or {})
        )

    def sign_in(self, name, password=PASSWORD, **more):
        return self.post("/signin", name=name, password=password, **more)

    @property
    def is_in(self):
        return self.client.get("/api/reports/H1").status_code == 200


@pytest.fixture
def browser(workspace):
    workspace.accounts.add("ren", PASSWORD)
    workspace.accounts.add("ada", PASSWORD, "admin")
    return Browser(workspace)


@pytest.fixture
def admin(workspace, browser):
    second = Browser(workspace)
    second.sign_in("ada")
    return second


def test_signing_in_and_out(browser):
    assert "Sign in" in browser.get("/password").text
    cookie = browser.sign_in(" REN ").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and "Secure" not in cookie
    assert browser.is_in
    kept = browser.client.get_cookie("pathkg").value
    browser.post("/signout")
    browser.client.set_cookie("pathkg", kept)
    assert not browser.is_in


def test_behind_tls_the_cookie_is_secure(browser):
    assert "Secure" in browser.sign_in("ren", headers={"Origin": "https://localhost"}).headers["Set-Cookie"]


def test_signing_in_needs_the_form(browser):
    assert browser.client.post("/signin", data={"name": "ren", "password": PASSWORD}).status_code == 403
    assert not browser.is_in


@pytest.mark.parametrize(
    ("wanted", "place"),
    [
        ("/password?q=a%20b", "/password?q=a%20b"),
        *((far, "/") for far in ("//x.test", "/\\x.test", "http://x.test", "/\t/x.test")),
    ],
)
def test_signing_in_leads_only_to_our_own_pages(browser, wanted, place):
    assert browser.sign_in("ren", next=wanted).location == place


@pytest.mark.parametrize("name", ["ren", "nobody"])
def test_wrong_passwords_are_throttled_whether_or_not_the_name_exists(browser, name):
    assert [browser.sign_in(name, "wrong").status_code for _ in range(6)] == [403] * 5 + [429]
    assert browser.sign_in(name.upper()).status_code == 429
    assert browser.sign_in("ada").status_code == 303


def test_the_wait_doubles_and_ends(browser, later):
    for _ in range(5):
        browser.sign_in("ren", "wrong")
    later(31)
    assert browser.sign_in("ren", "wrong").status_code == 403
    assert 59 <= int(browser.sign_in("ren").headers["Retry-After"]) <= 61
    later(61)
    assert browser.sign_in("ren").status_code == 303


def test_a_session_ends_when_idle_and_after_its_lifetime(browser, later):
    browser.sign_in("ren")
    later(accounts.IDLE + 1)
    assert not browser.is_in
    browser.sign_in("ren")
    alive = []
    for _ in range(25):
        later(1790)
        alive.append(browser.is_in)
    assert alive == [True] * 24 + [False]


def test_a_session_outlives_a_restart(workspace, browser):
    browser.sign_in("ren")
    restarted = Browser(workspace)
    restarted.client.set_cookie("pathkg", browser.client.get_cookie("pathkg").value)
    assert restarted.is_in


def test_a_link_signs_in_until_its_token_is_revoked(workspace, browser):
    assert browser.get("/signin?token=wrong").status_code == 401
    browser.get(f"/signin?token={workspace.tokens.add('link')}")
    assert browser.is_in
    workspace.tokens.revoke("link")
    workspace.tokens.add("link")
    assert not browser.is_in


@pytest.mark.parametrize("action", ["signout", "remove", "password"])
def test_an_admin_ends_a_session_at_once(workspace, browser, admin, action):
    browser.sign_in("ren")
    assert admin.post(f"/admin/accounts/{action}", name="ren", password=OTHER).status_code == 303
    if action == "remove":
        workspace.accounts.add("ren", PASSWORD)
    assert not browser.is_in
    assert browser.sign_in("ren", OTHER if action == "password" else PASSWORD).status_code == 303


def test_a_new_role_holds_in_open_sessions(browser, admin):
    browser.sign_in("ren")
    assert browser.get("/admin/accounts").status_code == 403
    assert "Audit log" not in browser.get("/password").text
    admin.post("/admin/accounts/role", name="ren", role="admin")
    assert "Audit log" in browser.get("/admin/accounts").text


@pytest.mark.parametrize(
    ("path", "form", "message"),
    [
        ("accounts/add", {"name": "REN", "password": PASSWORD}, "exists"),
        ("accounts/add", {"name": "<b>", "password": PASSWORD}, "up to 64"),
        ("accounts/add", {"name": "new", "password": "short"}, "12 to 256"),
        ("accounts/add", {"name": "newcomer", "password": "newcomer1234"}, "too easy"),
        ("accounts/add", {"name": "new", "password": PASSWORD, "role": "owner"}, "one of"),
        ("accounts/remove", {"name": "ADA"}, "Another admin"),
        ("accounts/role", {"name": "ada"}, "Another admin"),
        ("accounts/remove", {"name": "<b>"}, "named &lt;b&gt;"),
        ("tokens/revoke", {"name": "none"}, "No token"),
    ],
)
def test_a_bad_change_is_told_why(admin, path, form, message):
    response = admin.post(f"/admin/{path}", **{"role": "reader"} | form)
    assert response.status_code == 400
    assert message in response.text


def test_a_token_is_shown_once(admin):
    token = re.search(r"pkg_[\w-]+", admin.post("/admin/tokens/add", name="lab", role="reader").text)[0]
    assert admin.client.get("/api/reports/H1", auth=("", token)).status_code == 200
    assert token not in admin.get("/admin/accounts").text


def test_changing_ones_password_signs_the_other_browsers_out(workspace, browser):
    other = Browser(workspace)
    for each in (browser, other):
        each.sign_in("ren")
    assert browser.post("/password", password="wrong", new=OTHER, again=OTHER).status_code == 400
    assert browser.post("/password", password=PASSWORD, new=OTHER, again="slip").status_code == 400
    assert browser.post("/password", password=PASSWORD, new=OTHER, again=OTHER).status_code == 303
    assert (browser.is_in, other.is_in) == (True, False)


def test_no_file_holds_a_password_even_one_typed_as_the_name(workspace, browser):
    browser.sign_in(PASSWORD, "")
    browser.sign_in("ren")
    assert not any(PASSWORD.encode() in file.read_bytes() for file in workspace.path.glob("archive*"))


def test_the_commands(workspace):
    def run(*arguments, typed=None):
        return CliRunner().invoke(main, ["-w", str(workspace.path), *arguments], input=typed)

    assert run("account", "add", "ren", "--role", "curator", typed=f"{PASSWORD}\r\n").exit_code == 0
    assert workspace.accounts.verify("ren", PASSWORD).role == "curator"
    run("account", "role", "ren", "admin")
    run("account", "password", "ren", typed=OTHER)
    assert workspace.accounts.verify("ren", OTHER).role == "admin"
    assert run("account", "list").stdout.startswith("ren\tadmin\t")
    assert run("account", "remove", "ren").exit_code == 0
    assert "no account is named ren" in run("account", "signout", "ren").stderr
    logged = [(entry.action, entry.outcome, entry.detail) for entry in workspace.privacy.audit.entries()]
    assert logged[0] == ("account signout", "failed", "")
    assert logged[-2:] == [("account role", "ok", "ren admin"), ("account add", "ok", "ren curator")]
