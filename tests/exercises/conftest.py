import pytest

from course_tools.checker import answers


@pytest.fixture(autouse=True)
def fresh_session():
    """No test inherits another's answers."""
    yield
    answers.latest.clear()
    answers.in_use.clear()
