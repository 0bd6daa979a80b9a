"""Bytes as text, in the encodings that people's programs save."""


def decode(data: bytes) -> tuple[str, str]:
    """The text and its encoding."""
    if data.isascii():
        return data.decode(), "utf-8"
    from bs4 import UnicodeDammit  # takes a twentieth of a second, which ASCII need not pay

    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])  # a byte order mark wins
    return found.unicode_markup or "", found.original_encoding or "utf-8"
