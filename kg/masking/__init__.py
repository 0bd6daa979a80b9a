"""Hiding what identifies a person in a report's text, without moving any other character."""

from kg.masking.masker import MASK, Masker

__all__ = ["MASK", "Masker"]
