"""Tensor formats, under the names that the tables use: the C++ name less `FORMAT_`."""

from opspec.phrases import closest

# Each vendor repository accepts a slightly different list; this is their union.
FORMATS = (
    *("ND", "NCHW", "NHWC", "HWCN", "CHWN", "NC", "CN", "MD"),
    *("NCDHW", "NDHWC", "DHWCN", "DHWNC"),
    *("NC1HWC0", "NC1HWC0_C04", "NDC1HWC0", "NHWC1C0", "C1HWNC0", "C1HWNCoC0"),
    *("NC1C0HWPAD", "NC1KHKWHWC0", "FSR_NCHW", "BN_WEIGHT", "FILTER_HWCK"),
    *("FRACTAL_Z", "FRACTAL_Z_C04", "FRACTAL_Z_G", "FRACTAL_Z_3D", "FRACTAL_Z_3D_TRANSPOSE"),
    *("FRACTAL_ZN_LSTM", "FRACTAL_ZN_RNN"),
    *("FRACTAL_DECONV", "FRACTAL_DECONV_TRANSPOSE", "FRACTAL_DECONV_SP_STRIDE_TRANS"),
    *("FRACTAL_NZ", "FRACTAL_NZ_C0_2", "FRACTAL_NZ_C0_4", "FRACTAL_NZ_C0_8"),
    *("FRACTAL_NZ_C0_16", "FRACTAL_NZ_C0_32"),
)

# Real members of ge::Format that the vendor's JSON step refuses.
FORMATS_OUTSIDE_TABLES = (
    *("NCL", "NYUV", "NYUV_A", "C1HWC0", "ND_RNN_BIAS", "FRACTAL_Z_WINO", "FRACTAL_ZZ"),
    *("HASHTABLE_LOOKUP_LOOKUPS", "HASHTABLE_LOOKUP_KEYS", "HASHTABLE_LOOKUP_VALUE"),
    *("HASHTABLE_LOOKUP_OUTPUT", "HASHTABLE_LOOKUP_HITS", "FRACTAL_DECONV_SP_STRIDE8_TRANS"),
    *("RESERVED", "ALL", "NULL"),
)

PLAIN_FORMATS = frozenset({"ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "HWCN", "DHWCN", "NCL"})
"""Formats that only label the axes of an ordinary row-major array."""

_BY_UPPER = {name.upper(): name for name in FORMATS + FORMATS_OUTSIDE_TABLES} | {
    "NZ": "FRACTAL_NZ",
    "5HD": "NC1HWC0",
}


def format_named(spelling: str) -> str | None:
    """The format that a spelling certainly means: `nd`, `NZ`, `ge::FORMAT_NCHW`."""
    return _BY_UPPER.get(spelling.strip().upper().rpartition("::")[2].removeprefix("FORMAT_"))


def suggest_format(spelling: str) -> str | None:
    return format_named(spelling) or closest(spelling, FORMATS)
