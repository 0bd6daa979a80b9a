"""Synthetic example reports, shipped as `kg.data.examples`."""
