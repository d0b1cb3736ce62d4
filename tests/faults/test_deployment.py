import pytest

from tests.faults.deployment import FAULTS
from tests.faults.harness import run_trial
from tests.stack.fixtures import available


@pytest.mark.timeout(600)
def test_one_fault_of_each_kind_changes_no_number(tmp_path):
    trial = available(run_trial, tmp_path, seed=0, posts=9_000, faults=len(FAULTS))
    assert all(trial.undisturbed.ledger.balance().values())
    for disturbed, undisturbed in zip(trial.disturbed, trial.undisturbed, strict=True):
        assert disturbed == undisturbed
