"""A folder of reports with their graph."""

from kg.workspace.facade import Status, Workspace
from kg.workspace.ingest import Outcome, Summary

__all__ = ["Outcome", "Status", "Summary", "Workspace"]
