"""Cohorts: the criteria language, its two compilations, and what a study does with the hits."""
