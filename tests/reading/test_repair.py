"""Microsatellite and mismatch repair tests, whose result is part of a name."""

import pytest

from kg.pipeline import default_pipeline

MSI, MMR = "microsatellite instability", "mismatch repair protein"


@pytest.mark.parametrize(
    ("text", "concept", "assertion"),
    [
        ("The tumor is microsatellite stable.", MSI, "absent"),
        ("The tumor is not microsatellite stable.", MSI, "present"),
        ("MSI-high by PCR.", MSI, "present"),
        ("MSI-low.", MSI, "absent"),
        ("MSI: stable (MSS).", MSI, "absent"),
        ("MSI status: MSS", MSI, "absent"),
        ("Microsatellite instability (MSI): High (MSI-H)", MSI, "present"),
        ("The tumor is not MSI-H.", MSI, "absent"),
        ("Negative for MSI-H.", MSI, "absent"),
        ("The findings suggest an MSI-high tumor.", MSI, "possible"),
        ("The MSI-high tumor is not keratinizing.", MSI, "present"),
        ("CK7 is negative in the MSI-high tumor.", MSI, "present"),
        ("The microsatellite stable carcinoma is negative for CK7.", MSI, "absent"),
        ("A tumor is classified as MSI-H if two or more loci shift.", MSI, None),
        ("Low probability of MSI-H.", MSI, None),
        ("Fungal stain (MSS) is negative.", MSI, None),
        ("The tumor is mismatch repair deficient.", MMR, "absent"),
        ("Adenocarcinoma, dMMR.", MMR, "absent"),
        ("MMR proficient adenocarcinoma.", MMR, "present"),
        ("No evidence of mismatch repair deficiency.", MMR, "present"),
        ("Microsatellites: not identified", "microsatellitosis", "absent"),
        ("Microsatellites are present.", "microsatellitosis", "present"),
        ("All markers are microsatellites.", "microsatellitosis", None),
        ("Molecular microsatellite studies were done.", "microsatellitosis", None),
    ],
)
def test_status(text, concept, assertion):
    findings = default_pipeline().extract(text).findings
    assert {finding.assertion for finding in findings if finding.concept == concept} == {assertion} - {None}
