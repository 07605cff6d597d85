import pytest

from tests.survey.days import Day

SHEET = """id,name,age,sex,school,pain,front,upper
007,Zoë <b>Bold</b>,7,F,North,no,clear1.jpg,clear2.jpg
=1+1,@SUM(A1),12,M,North,no,caries.jpg,clear3.jpg
7,Amadou,13,M,South,yes,clear4.jpg,
8,,8,,South,no,weak.jpg,
9,,8,,South,no,discoloration.jpg,
10,,,,South,no,clear5.jpg,lips.jpg
11,,,,South,no,,
"""


@pytest.fixture
def day(tmp_path, screener):
    """A screened survey with someone of every urgency, and text that must stay text."""
    day = Day(tmp_path, screener)
    day.take({f"clear{number}.jpg": "clear" for number in range(1, 6)})
    day.take({f"{kind}.jpg": kind for kind in ("caries", "weak", "discoloration", "lips")})
    day.take({"stray.jpg": "clear"}).screen(SHEET)
    return day


@pytest.fixture
def survey(day):
    with day.survey() as opened:
        yield opened
