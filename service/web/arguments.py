"""Numbers in a request's address."""

import re

from flask import abort, request


def whole_number(name: str, default: int, most: int = 999_999_999) -> int:
    given = request.args.get(name) or str(default)
    if not re.fullmatch("[0-9]{1,9}", given) or int(given) > most:
        abort(400, f"{name} is a whole number up to {most:,}")
    return int(given)
