import itertools

from observerd.extras.prove.protocol import Sighting
from observerd.extras.prove.results import judge
from observerd.extras.prove.scenarios.plan import Step
from observerd.extras.prove.scenarios.shape import Probe


def status(phase, expected, found, owner=True, baseline=True, settled=True):
    step = Step(phase, Probe("p", "f"), "profile", expected)
    return judge(step, Sighting(found), owner=owner, baseline=baseline, settled=settled)[0]


def test_absence_passes_only_with_a_baseline_in_a_settled_store():
    for found, owner, baseline, settled in itertools.product([True, False], repeat=4):
        passed = status("after", False, found, owner, baseline, settled) == "PASS"
        assert passed is (not found and baseline and settled)


def test_a_lost_control_and_a_leak_between_subjects_fail_without_waiting():
    assert status("after", expected=True, found=False, settled=False) == "FAIL"
    assert status("after", expected=False, found=True, owner=False, baseline=False, settled=False) == "FAIL"


def test_a_target_that_a_busy_store_still_holds_is_not_held_against_it():
    assert status("after", expected=False, found=True, settled=False) == "UNKNOWN"


def test_a_canary_that_never_showed_up_is_an_error():
    assert status("before", expected=True, found=False, baseline=False) == "ERROR"
