"""The toolkit's enums."""

from opspec.cpp.interpreter.host import host_enum
from opspec.cpp.interpreter.values import Number
from opspec.cpp.refusal import invalid
from opspec.facts.dtypes import DTYPES
from opspec.facts.opdef import COMMENT_SECTIONS, FILL_TYPES, HCCL_SERVERS

# In the order of ge::Format, since a default or a loop may use a format's number.
FORMAT_NAMES = (
    *("NCHW", "NHWC", "ND", "NC1HWC0", "FRACTAL_Z", "NC1C0HWPAD", "NHWC1C0", "FSR_NCHW"),
    *("FRACTAL_DECONV", "C1HWNC0", "FRACTAL_DECONV_TRANSPOSE", "FRACTAL_DECONV_SP_STRIDE_TRANS"),
    *("NC1HWC0_C04", "FRACTAL_Z_C04", "CHWN", "FRACTAL_DECONV_SP_STRIDE8_TRANS", "HWCN"),
    *("NC1KHKWHWC0", "BN_WEIGHT", "FILTER_HWCK", "HASHTABLE_LOOKUP_LOOKUPS"),
    *("HASHTABLE_LOOKUP_KEYS", "HASHTABLE_LOOKUP_VALUE", "HASHTABLE_LOOKUP_OUTPUT"),
    *("HASHTABLE_LOOKUP_HITS", "C1HWNCoC0", "MD", "NDHWC", "FRACTAL_ZZ", "FRACTAL_NZ", "NCDHW"),
    *("DHWCN", "NDC1HWC0", "FRACTAL_Z_3D", "CN", "NC", "DHWNC", "FRACTAL_Z_3D_TRANSPOSE"),
    *("FRACTAL_ZN_LSTM", "FRACTAL_Z_G", "RESERVED", "ALL", "NULL", "ND_RNN_BIAS"),
    *("FRACTAL_ZN_RNN", "NYUV", "NYUV_A", "NCL", "FRACTAL_Z_WINO", "C1HWC0"),
    *("FRACTAL_NZ_C0_16", "FRACTAL_NZ_C0_32", "FRACTAL_NZ_C0_2", "FRACTAL_NZ_C0_4"),
    "FRACTAL_NZ_C0_8",
)

DATA_TYPE = host_enum(
    "DataType",
    {dtype.cpp: dtype.number for dtype in DTYPES.values()}
    | {"DT_MAX": max(dtype.number for dtype in DTYPES.values()) + 1},
)
FORMAT = host_enum("Format", [f"FORMAT_{name}" for name in (*FORMAT_NAMES, "END")])
OPTION = host_enum("Option", ("IGNORE", "OPTIONAL", "REQUIRED", "DYNAMIC", "VIRTUAL"))

_SCOPED = {
    "FormatCheckOption": ("default", "strict"),
    "DependScope": ("all", "tiling"),
    "FollowType": ("all", "dtype", "format", "shape"),
    "CommentSection": COMMENT_SECTIONS,
    "ScalarType": FILL_TYPES,
    "HcclServerType": HCCL_SERVERS,
}
SCOPED = {
    name: host_enum(name, [word.upper() for word in words], "enum class")
    for name, words in _SCOPED.items()
}

WORDS: dict[str, dict[int, str]] = {
    "DataType": {dtype.number: dtype.name for dtype in DTYPES.values()},
    "Format": dict(enumerate(FORMAT_NAMES)),
    "Option": dict(enumerate(word.lower() for word in OPTION.scope.names)),
    **{name: dict(enumerate(words)) for name, words in _SCOPED.items()},
}
"""By enum, the model's word for each member."""


def word_for(member: Number) -> str:
    word = WORDS[member.type.name].get(member.get())
    if word is None:
        raise invalid(f"{member.value} is not a `{member.type}` that a table can hold")
    return word
