"""Hiding what identifies a person, without moving any other character. The name lists load only with `masker`."""

MASK = "█"
