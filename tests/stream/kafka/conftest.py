import pytest

from tests.stack.rig import Rig


@pytest.fixture
def rig(tmp_path, kafka):
    with Rig(tmp_path, kafka) as rig:
        yield rig
