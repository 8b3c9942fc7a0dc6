import math

import pytest
from course.classroom import records

from passchoice.course.grading.marking import RIGHT, agrees, remark


@pytest.mark.parametrize(
    ("value", "expected", "verdict"),
    [
        (1843 / 3649 * (1 + 1e-8), 1843 / 3649, True),
        (0.5051, 1843 / 3649, True),
        (1844 / 3649, 1843 / 3649, False),  # one pass misjudged
        (1843 / 3650, 1843 / 3649, False),  # one pass too many
        (160_001, 160_000.0, False),
        (0.00204, 0.002, False),
        (1e-12, 0.0, True),
    ],
)
def test_tolerance_forgives_a_machine_but_not_one_pass(value, expected, verdict):
    assert agrees(value, expected) is verdict


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, RIGHT),
        ({"value": 41.237}, "percentage"),
        ({"value": 0.58763}, "one minus"),
        ({"value": 1 / 0.41237}, "upside down"),
        ({"value": -math.log(0.41237)}, "log odds"),
        ({"value": 0.41}, "rounded"),
        ({"value": 0.5, "settings": "defaults"}, "other settings"),
        ({"value": 0.5, "data": "30 matches #def"}, "other matches"),
        ({"value": 0.3}, "excluded passes"),
        ({"value": 0.6}, "old table"),
        ({"value": 0.0}, "not the value"),
        ({"value": None}, "No answer"),
        ({"student": "ab12"}, "another student"),
    ],
)
def test_common_slips_are_named(change, words):
    expected = records("007")["2"]
    mistaken = {"excluded": {"2": 0.3}, "old table": {"1": 0.0, "2": 0.6}}
    assert words in remark(expected._replace(**change), expected, mistaken)
