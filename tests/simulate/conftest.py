import pytest

import passchoice as pc
from passchoice.simulate import read_truth


@pytest.fixture(scope="session")
def sample():
    return pc.open_dataset("sample")


@pytest.fixture(scope="session")
def passes(sample):
    return pc.load_passes(sample)


@pytest.fixture(scope="session")
def truth(sample):
    return read_truth(sample)
