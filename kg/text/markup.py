"""What a database dump, a workbook or a web page leaves in a text: spelled-out line breaks, and tags."""

import re

_MARKUP = re.compile(
    r"""\\r\\n | \\[nrt] | _x000D_(?:_x000A_)? | _x000A_ | &nbsp;
    | </?(?i:[biup]|br|div|em|font|li|span|strong|t[dr])(?:\ \w+="[^"<>]*")*+\ ?/?>""",
    re.VERBOSE,
)
_BREAK = re.compile(r"\\[nr]|_x|<(?i:/?br|/p|/div|/li|/tr)")
_NOTHING = "\u2060"  # parts words, without making the gap look like one between columns


def without_markup(text: str) -> str:
    """Every other character keeps its offset."""

    def plain(found: re.Match[str]) -> str:
        breaks = _BREAK.match(found[0]) and not text.startswith(("\n", "\r"), found.end())
        return "\n".rjust(len(found[0])) if breaks else " ".ljust(len(found[0]), _NOTHING)

    return _MARKUP.sub(plain, text)
