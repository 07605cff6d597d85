import pytest

from tests.survey.days import Day


@pytest.fixture
def day(tmp_path, screener):
    return Day(tmp_path, screener)
