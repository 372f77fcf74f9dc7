import pytest

from opspec.config import Config
from opspec.cpp.constants import constant_value
from opspec.model import float32

HEADER = """#define RATE 0.5
namespace ge {
const int kAxis = -1;
REG_OP(Demo).INPUT(x, TensorType({DT_FLOAT})).ATTR(axis, Int, kAxis).OP_END_FACTORY_REG(Demo)
constexpr int kLate = 4;
}"""


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1e-5f", float32(1e-5)),
        ("true", True),
        ("DT_INT8", 2),
        ("static_cast<int>(ge::DT_BF16)", 27),
        ('"a" "b"', "ab"),
        ("{1, -1}", (1, -1)),
        ("{{1}, {}}", ((1,), ())),
        ("kAxis * 2", -2),
        ("kLate", 4),
        ("{RATE}", (0.5,)),
        ("kMissing", None),
        ("1 +", None),
        ("ascend9500.00001f", None),
        ("1, 2", None),
        ("1; int x = 2", None),
        ("", None),
    ],
)
def test_a_constant(write, expression, value):
    found = constant_value(expression, str(write("demo_proto.h", HEADER)), Config())
    assert repr(found) == repr(value)
