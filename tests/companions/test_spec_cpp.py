from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec.companions.drift.spec_cpp import check_spec_against_cpp
from opspec.model import Attr, Fill, Follow, Op, Target, Tensor

SPEC_PATH = "math/blend/blend.yaml"
SPEC = """\
opspec: 1
op: Blend
summary: Only a spec can say this.
socs: [ascend950, ascend910b]
types:
  - {T: float16, B: float16}
  - {T: float32, B: [float16, float32]}
inputs:
  - {name: x, dtype: T, unknown_format: null}
  - {name: bias, dtype: B, optional: true, unknown_format: null}
  - {name: parts, dtype: int32, dynamic: true, unknown_format: null}
outputs:
  - {name: y, dtype: T, unknown_format: null}
attrs:
  - {name: mode, type: str}
  - {name: eps, type: float, default: 1e-5}
  - {name: dst_type, type: int, default: 2}
"""
ADD_950 = 'this->AICore().AddConfig("ascend950");'


@pytest.fixture
def with_spec(repo):
    repo.write(SPEC_PATH, SPEC)
    return repo


def test_equal_meanings_are_silent(with_spec):
    assert with_spec.rules() == []


@pytest.mark.parametrize(
    ("old", "new", "said", "soc"),
    [
        ("Float(1e-5)", "Float(0.1)", "of attribute `eps` is 0.1 in the C++ and 1e-05", None),
        ('"mode"', '"kind"', "attribute `kind` where the spec has `mode`", None),
        ('"bias"', '"beta"', "on ascend950 and ascend910b, the C++ has input `beta`", None),
        (".ParamType(DYNAMIC)", "", 'input `parts` is "required" in the C++', None),
        ("DT_INT32})", "DT_INT64})", "lacks 1 row of the spec: (x, bias, parts, y) = (fl", None),
        (ADD_950, "", "the spec has ascend950, which the C++ lacks", "ascend950"),
        (ADD_950, f"\n#ifdef A\n{ADD_950}\n#endif", "only under an `#if`", "ascend950"),
        (ADD_950, ADD_950 + ADD_950.replace("950", "310p"), "the spec lacks", "ascend310p"),
        (
            ADD_950,
            'OpAICoreConfig c("any"); c.DynamicFormatFlag(false);' + ADD_950.replace('")', '", c)'),
            "`dynamicFormat.flag` is false in the C++ and true in the spec",
            "ascend950",
        ),
    ],
)
def test_each_difference_is_one_error_in_the_cpp(with_spec, old, new, said, soc):
    with_spec.edit("def", old, new)
    finding = with_spec.only("spec-cpp-mismatch", "def")
    assert said in finding.message
    assert (finding.op, finding.soc) == ("Blend", soc)
    assert finding.related[0].span.path == SPEC_PATH
    assert "opspec generate" in finding.help


def test_companions_follow_the_spec(with_spec):
    with_spec.edit(SPEC_PATH, "T: float16,", "T: [float16, bfloat16],")
    findings = with_spec.report().findings
    assert [f.rule for f in findings] == ["proto-dtype", "spec-cpp-mismatch", "binary-row-missing"]
    assert all("bfloat16" in f.message and "opspec generate" in f.help for f in findings)
    assert {f.related[0].span.path for f in findings} == {SPEC_PATH}


def mostly(usual, *others):
    return st.sampled_from([usual] * 12 + list(others))


@st.composite
def targets(draw, soc):
    dtypes = draw(mostly(("int8", "bool"), ("bool", "int8"), ("int8", "bool", "bool"), ("int8",)))

    def tensor(name):
        return st.builds(
            Tensor,
            st.just(name),
            st.just(dtypes),
            mostly(("ND",) * len(dtypes), ("NCHW",) * len(dtypes)),
            unknown_formats=mostly(None, ("ND",)),
            init_value=mostly((), (Fill(),)),
            follow=mostly(None, Follow("a")),
        )

    inputs = tuple(draw(tensor(name)) for name in draw(mostly("ab", "ba", "a", "")))
    return Target(soc, inputs, (), draw(mostly({"a.b": "1"}, {"a.b": ""}, {})))


OPS = st.builds(
    Op,
    st.just("Op"),
    mostly("A", "AB", "B").flatmap(
        lambda socs: st.fixed_dictionaries({s: targets(s) for s in socs})
    ),
    mostly((Attr("n", "int"),), (), (Attr("n", "int", default=1),), (Attr("n", "int", True, 0),)),
    hccl_servers=mostly({}, {"all": "ccu"}),
)


@given(OPS, OPS)
def test_silent_exactly_when_equal(spec, cpp):
    assert bool(check_spec_against_cpp(spec, cpp)) == (spec != cpp)
    assert check_spec_against_cpp(replace(spec, summary="Text", reference="a:b"), spec) == []
