import os

import pytest

from kg.errors import PathKGError
from kg.model import Report
from kg.parallel import each_report
from kg.readers import Failure

MANY = [Report(str(number), f"SECRET {number}") for number in range(300)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_order_is_kept_and_a_fault_fails_one_report_without_quoting_it(jobs):
    def work(report):
        if report.id == "150":
            raise KeyError(report.text)
        return report.id

    unread = Failure("a.txt", "the text is empty")
    results = list(each_report(work, [*MANY, unread], jobs))
    fault = results.pop(150)
    assert results == [*(report.id for report in MANY if report.id != "150"), unread]
    assert fault.source == "150"
    assert "KeyError in work" in fault.cause
    assert "SECRET" not in fault.cause


@pytest.mark.parametrize(("reports", "jobs", "here"), [(MANY, 1, True), (MANY[:5], 2, True), (MANY, 2, False)])
def test_only_a_large_input_starts_workers(reports, jobs, here):
    assert {pid == os.getpid() for pid in each_report(lambda _: os.getpid(), reports, jobs)} == {here}


def test_a_killed_worker_is_an_error():
    with pytest.raises(PathKGError, match="killed"):
        list(each_report(lambda _: os._exit(1), MANY, 2))
