"""Who may ask for what. A route needs a token unless it is listed here."""

import re

from flask import abort, current_app, g, request, session
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from kg import Workspace
from kg.archive import Access, Account, token_digest

_OPEN = ("api.health", "pages.sign_in")


def workspace() -> Workspace:
    served: Workspace = current_app.config["WORKSPACE"]
    return served


def admit() -> None:
    # A page on another site can point its own name at this machine, and would then count as the same origin.
    if re.sub(r":\d*$", "", request.host).strip("[]").lower() not in current_app.config["HOSTS"]:
        abort(400, "unknown Host; start the service with --allow-host to use this name")
    if request.endpoint not in _OPEN:
        g.account = account_of(_digest())


def account_of(digest: str | None) -> Account:
    if digest and (account := workspace().tokens.holder(digest)):
        return account
    challenges = [WWWAuthenticate(scheme, {"realm": "PathKG"}) for scheme in ("basic", "bearer")]
    raise Unauthorized("send a valid token, as Bearer or as the Basic password", www_authenticate=challenges)


def require(role: Access) -> None:
    if not g.account.role.includes(role):
        abort(403, f"this needs the role {role}")


def _digest() -> str | None:
    if sent := request.authorization:
        token = sent.password if sent.type == "basic" else sent.token
        return token_digest(token) if token else None
    # The cookie only reads, so a forged request from another page changes nothing.
    return session.get("token") if request.method in ("GET", "HEAD") else None
