import pytest
import torch


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """These models are small, and torch's threads spin for each other on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
