"""Who may ask for what, and the audit of it.

    @routes.get("/reports/<id:id>")
    @needs(Access.READER, "view report")            # menu="Label" also puts a page into the navigation
    def report(id):
        return render_template("report.html", report=workspace().report(id))

A route without `needs` is for admins only. Every request is logged under its action, with the reports that
`workspace().report`, `.text` and `.privacy` handed out, and those mask for everyone but admins. `audit` adds to
the entry, and `user` is who asks. Templates have `user`, `may(endpoint)` and `csrf_token()`: a form sends that
as the field `csrf_token`, a script as the header `X-CSRFToken`, from base.html's meta tag.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from flask import Response, abort, current_app, g, request, session
from flask_wtf.csrf import CSRFError
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from kg import Workspace
from kg.archive import Access, Account, token_digest
from kg.workspace.visits import Visit, current_visit, visit


class Policy(NamedTuple):
    role: Access | None  # None: open to all
    action: str | None  # None: not logged, for what says nothing of any report
    menu: str | None = None


def needs[View: Callable[..., Any]](
    role: Access | None, action: str | None, *, menu: str | None = None
) -> Callable[[View], View]:
    def declare(view: View) -> View:
        vars(view)["policy"] = Policy(role, action, menu)
        return view

    return declare


def workspace() -> Workspace:
    served: Workspace = current_app.config["WORKSPACE"]
    return served


def user() -> Account:
    account: Account = g.account
    return account


def audit(detail: str = "", *, reports: Iterable[str] = (), action: str | None = None) -> None:
    """Adds to this request's entry: a query or the like, the ids of reports, or a more exact action."""
    entry = visit()
    entry.detail = detail or entry.detail
    entry.action = action or entry.action
    entry.reports += reports


def require(role: Access) -> None:
    """For a part of a route that needs more than the route does."""
    if not user().role.includes(role):
        abort(403, f"this needs the role {role}")


def policy_of(endpoint: str | None) -> Policy:
    if endpoint is None:  # no such route, which only those who are signed in are told
        return Policy(Access.READER, None)
    if endpoint in ("static", "bootstrap.static"):
        return Policy(None, None)
    return getattr(current_app.view_functions[endpoint], "policy", Policy(Access.ADMIN, endpoint))


def may(endpoint: str) -> bool:
    role = policy_of(endpoint).role
    return role is None or ("account" in g and user().role.includes(role))


def menu() -> list[tuple[str, str]]:
    """The endpoints and labels of the user's pages, in the order in which their routes were registered."""
    return [(name, label) for name in current_app.view_functions if (label := policy_of(name).menu) and may(name)]


def admit() -> None:
    current_visit.set(Visit())
    # A page on another site can point its own name at this machine, and would then count as the same origin.
    if re.sub(r":\d*$", "", request.host).strip("[]").lower() not in current_app.config["HOSTS"]:
        abort(400, "unknown Host; start the service with --allow-host to use this name")
    policy = policy_of(request.endpoint)
    if policy.role:
        recognize(_account() or unauthorized())
        audit(action=policy.action, reports=[named] if (named := (request.view_args or {}).get("id")) else [])
        require(policy.role)
    if request.endpoint and request.method not in ("GET", "HEAD", "OPTIONS") and not _from_a_program():
        try:
            current_app.extensions["csrf"].protect()
        except CSRFError:
            abort(403, "this form has expired or came from another site; load the page again")


def recognize(account: Account) -> None:
    g.account = account
    entry = visit()
    entry.who, entry.role, entry.via = account.name, account.role, "token" if account.is_token else "password"


def unauthorized() -> Account:
    # A browser would answer a Basic challenge with a password box of its own.
    schemes = ("bearer",) if "Sec-Fetch-Site" in request.headers else ("basic", "bearer")
    challenges = [WWWAuthenticate(scheme, {"realm": "PathKG"}) for scheme in schemes]
    raise Unauthorized("sign in, or send a valid token as Bearer or as the Basic password", www_authenticate=challenges)


def log(response: Response) -> None:
    """Runs before the response leaves, so nothing is shown that the log lacks."""
    entry, status = visit(), response.status_code
    if entry.action:
        outcome = "ok" if status < 400 else "refused" if status in (401, 403, 429) else "failed"
        workspace().privacy.log(entry, outcome)


def leave(_: BaseException | None) -> None:
    current_visit.set(None)


def _account() -> Account | None:
    if sent := request.authorization:
        token = sent.password if sent.type == "basic" else sent.token
        return workspace().tokens.holder(token_digest(token)) if token else None
    return workspace().sessions.holder(session["key"]) if "key" in session else None


def _from_a_program() -> bool:
    """A browser adds a cookie or a remembered Basic password to a forged request, but never a Bearer token."""
    sent = request.authorization
    from_browser = "Origin" in request.headers or "Sec-Fetch-Site" in request.headers
    return "account" in g and sent is not None and (sent.type == "bearer" or not from_browser)
