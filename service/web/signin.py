"""Signing in and out, and changing one's own password."""

import re

from flask import Blueprint, Flask, abort, flash, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

from kg.archive import Access, AccountError, Throttled, WrongPassword, token_digest
from kg.workspace.visits import visit
from service.web.access import audit, needs, recognize, unauthorized, user, workspace

routes = Blueprint("signin", __name__)

_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


class Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """The service sees only plain HTTP, but a browser that signs in through a TLS proxy says so."""
        return bool(session.get("tls"))


@routes.get("/signin")
@needs(None, None)
def form() -> ResponseReturnValue:
    if "token" not in request.args:
        return _form()
    audit(action="sign in")
    token = request.args["token"]
    recognize(workspace().tokens.holder(token_digest(token)) or unauthorized())
    return _enter(workspace().sessions.start(token=token))


@routes.post("/signin")
@needs(None, "sign in")
def sign_in() -> ResponseReturnValue:
    name, accounts = request.form.get("name", "").strip(), workspace().accounts
    audit(action="sign in")
    # Only an account's name is logged, because people also type passwords into that box.
    visit().who, visit().via = known.name if (known := accounts.get(name)) else "", "password"
    try:
        recognize(accounts.verify(name, request.form.get("password", "")))
    except Throttled as error:
        return _form(error), 429, {"Retry-After": str(error.seconds)}
    except WrongPassword as error:
        return _form(error), 403
    return _enter(workspace().sessions.start(account=user().name))


@routes.post("/signout")
@needs(Access.READER, "sign out")
def sign_out() -> ResponseReturnValue:
    _end_session()
    flash("You are signed out.")
    return redirect(url_for(".form"), 303)


@routes.get("/password")
@needs(Access.READER, None)
def password() -> str:
    return render_template("password.html")


@routes.post("/password")
@needs(Access.READER, "account password")
def change_password() -> ResponseReturnValue:
    accounts, new = workspace().accounts, request.form.get("new", "")
    if user().is_token:
        abort(403, "a token has no password")
    try:
        if new != request.form.get("again"):
            raise AccountError("the new password and its repetition differ")
        accounts.verify(user().name, request.form.get("password", ""))
        accounts.set_password(user().name, new)
    except AccountError as error:
        return render_template("password.html", error=error), 400
    response = _enter(workspace().sessions.start(account=user().name))
    flash("Your password is changed, and your other browsers are signed out.")
    return response


def _form(error: AccountError | None = None) -> str:
    return render_template("signin.html", error=error, no_accounts=not workspace().accounts.accounts())


def _enter(key: str) -> ResponseReturnValue:
    _end_session()
    session.update(key=key, tls=request.headers.get("Origin", "").startswith("https:"))
    wanted = request.values.get("next", "")
    return redirect(wanted if _LOCAL_PATH.fullmatch(wanted) else "/", 303)


def _end_session() -> None:
    if "key" in session:
        workspace().sessions.end(session["key"])
    session.clear()
