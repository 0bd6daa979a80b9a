"""Study codes, which stand for reports and patients in what leaves the workspace."""

import hmac
from base64 import b32encode

from kg.archive.database import Database


class StudyCodes:
    """A code stays the same within one study, and can't be matched with another study's or traced without the key.

    Codes are keyed hashes and are stored nowhere. Sort an export by them: the order of the ids would give them away.
    """

    def __init__(self, database: Database, study: str) -> None:
        self._rows = database.rows
        self._key = hmac.digest(database.secret("studies"), study.encode(), "sha256")

    def report(self, report_id: str) -> str:
        return self._code("R", report_id)

    def patient(self, patient: str) -> str:
        return self._code("P", patient)

    def patient_of(self, report_id: str) -> str | None:
        """The code of a report's patient, if it has one."""
        patient = self._patient(report_id)
        return self.patient(patient) if patient else None

    def key_row(self, report_id: str) -> tuple[str, str, str | None, str | None]:
        """The report's code and id, and its patient's code and id."""
        return self.report(report_id), report_id, self.patient_of(report_id), self._patient(report_id)

    def _patient(self, report_id: str) -> str | None:
        found = self._rows("SELECT patient FROM reports JOIN versions USING (id, version) WHERE id = ?", report_id)
        return found[0][0] if found else None

    def _code(self, kind: str, name: str) -> str:
        letters = b32encode(hmac.digest(self._key, f"{kind}{name}".encode(), "sha256")).decode()
        return f"{kind}-{letters[:5]}-{letters[5:10]}"
