import pytest


@pytest.fixture
def own_op(write):
    """Writes specs/own.yaml, an op `Own` on ascend950, and its reference; gives their folder."""

    def write_op(body, code="def own(x):\n    return x\n", reference="own.py"):
        write("specs/own.py", code)
        named = f"reference: {reference}\n" if reference else ""
        socs = "" if "socs:" in body.partition("overrides")[0] else "socs: [ascend950]\n"
        return write("specs/own.yaml", f"opspec: 1\nop: Own\n{socs}{named}{body}").parent

    return write_op
