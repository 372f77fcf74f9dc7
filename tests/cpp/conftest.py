import pytest

from opspec.config import Config
from opspec.cpp.read import read_cpp


@pytest.fixture
def source():
    """The text of a file that defines `Demo`. The body starts on line 8 unless `before` is long."""

    def text(body, before="", socs=("ascend910b",), members=""):
        configs = "".join(f'AICore().AddConfig("{soc}");' for soc in socs)
        return (
            f'#include "register/op_def_registry.h"\n{before}\nnamespace ops {{\n'
            "class Demo : public OpDef {\npublic:\n"
            "explicit Demo(const char* name) : OpDef(name)\n{\n"
            f"{body}\n{configs}\n}}\n{members}\n}};\nOP_ADD(Demo);\n}}\n"
        )

    return text


@pytest.fixture
def read(write):
    """Reads some text as a definition's file. Notes are left out unless they are asked for."""

    def read_text(text, name="demo/op_host/demo_def.cpp", notes=False, **config):
        reading = read_cpp(str(write(name, text)), Config(**config))
        kept = tuple(each for each in reading.findings if notes or each.severity != "note")
        return reading._replace(findings=kept)

    return read_text


@pytest.fixture
def op_of(read, source):
    """The op that a constructor's body gives, which must have no findings."""

    def build(*args, **kwargs):
        reading = read(source(*args, **kwargs))
        assert reading.findings == ()
        (op,) = reading.ops
        return op

    return build


@pytest.fixture
def fault_of(read, source):
    """The one finding that a constructor's body gives, which must leave no op."""

    def build(*args, **kwargs):
        reading = read(source(*args, **kwargs))
        (finding,) = reading.findings
        assert (reading.ops, finding.severity, finding.op) == ((), "error", "Demo")
        assert finding.help
        return finding

    return build
