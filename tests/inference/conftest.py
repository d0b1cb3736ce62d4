import pytest

from brandpulse.inference.preparation.registry import PREPARATIONS


@pytest.fixture(scope="module", autouse=True)
def letters_preparation():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PREPARATIONS, "letters", "tests.inference.tiny:Letters")
        yield
