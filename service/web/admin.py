"""The admins' pages: accounts, tokens and the audit log."""

import io
from collections.abc import Iterator
from datetime import date
from itertools import islice

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from kg.archive import Access, AccountError
from kg.archive.audit import Entry, as_rows
from kg.exports.tables import write_csv
from kg.workspace.visits import visit
from service.web.access import needs, user, workspace

routes = Blueprint("admin", __name__, url_prefix="/admin")

_PAGE = 100
_FILTERS = ("who", "action", "report", "since", "until")


@routes.get("/accounts")
@needs(Access.ADMIN, "account list", menu="Accounts")
def accounts(**shown: object) -> str:
    served = workspace()
    listed = {"accounts": served.accounts.accounts(), "tokens": served.tokens.accounts()}
    return render_template("accounts.html", sessions=served.sessions.counts(), roles=list(Access), **listed, **shown)


@routes.errorhandler(AccountError)
def _explain(error: AccountError) -> ResponseReturnValue:
    return accounts(error=error), 400


@routes.post("/accounts/add")
@needs(Access.ADMIN, "account add")
def add_account() -> ResponseReturnValue:
    workspace().accounts.add(_name(), request.form.get("password", ""), _role())
    return _done(f"{_name()} can now sign in.")


@routes.post("/accounts/role")
@needs(Access.ADMIN, "account role")
def set_role() -> ResponseReturnValue:
    workspace().accounts.set_role(_someone_else(), _role())
    return _done(f"{_name()} now has the role {_role()}.")


@routes.post("/accounts/password")
@needs(Access.ADMIN, "account password")
def set_password() -> ResponseReturnValue:
    workspace().accounts.set_password(_someone_else(), request.form.get("password", ""))
    return _done(f"{_name()} has a new password and is signed out.")


@routes.post("/accounts/signout")
@needs(Access.ADMIN, "account signout")
def sign_out() -> ResponseReturnValue:
    workspace().accounts.sign_out(_name())
    return _done(f"{_name()} is signed out everywhere.")


@routes.post("/accounts/remove")
@needs(Access.ADMIN, "account remove")
def remove_account() -> ResponseReturnValue:
    workspace().accounts.remove(_someone_else())
    return _done(f"{_name()} is removed.")


@routes.post("/tokens/add")
@needs(Access.ADMIN, "token add")
def add_token() -> ResponseReturnValue:
    token = workspace().tokens.add(_name(), _role())
    _log_account()
    return accounts(token=token)  # no redirect, because a message travels in the cookie


@routes.post("/tokens/revoke")
@needs(Access.ADMIN, "token revoke")
def revoke_token() -> ResponseReturnValue:
    if not workspace().tokens.revoke(_name()):
        raise AccountError(f"no token is named {_name()}")
    return _done(f"The token {_name()} is revoked.")


@routes.get("/audit")
@needs(Access.ADMIN, "audit", menu="Audit log")
def audit_log() -> str:
    before = request.args.get("before", type=int)
    entries = list(islice(_entries(before if before and 0 < before < 1 << 62 else None), _PAGE + 1))
    return render_template(
        "audit.html",
        entries=entries[:_PAGE],
        more=len(entries) > _PAGE,
        filters=_filters(),
        actions=workspace().privacy.audit.actions(),
    )


@routes.get("/audit.csv")
@needs(Access.ADMIN, "audit export")
def export_audit_log() -> ResponseReturnValue:
    file = io.BytesIO()
    write_csv(as_rows(_entries(None)), file)
    file.seek(0)
    return send_file(file, "text/csv", as_attachment=True, download_name="audit.csv")


def _filters() -> dict[str, str]:
    given = {name: value for name in _FILTERS if (value := request.args.get(name, "").strip())}
    try:
        return given | {name: date.fromisoformat(given[name]).isoformat() for name in given.keys() & {"since", "until"}}
    except ValueError:
        abort(400, "write a day as 2024-03-01")


def _entries(before: int | None) -> Iterator[Entry]:
    return workspace().privacy.audit.entries(before=before, **_filters())


def _name() -> str:
    return request.form.get("name", "").strip()


def _role() -> Access:
    role = request.form.get("role", "")
    return Access(role) if role in list(Access) else abort(400, f"a role is one of {', '.join(Access)}")


def _someone_else() -> str:
    """So that the last admin can't lock everybody out, and an unattended browser can't take the account over."""
    if not user().is_token and (named := workspace().accounts.get(_name())) and named.name == user().name:
        raise AccountError("another admin must do this to your own account")
    return _name()


def _done(message: str) -> ResponseReturnValue:
    _log_account()
    flash(message)
    return redirect(url_for(".accounts"), 303)


def _log_account() -> None:
    visit().account = f"{_name()} {_role() if 'role' in request.form else ''}".strip()
