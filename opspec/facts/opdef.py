"""The OpDef builder's names for what the model holds."""

from opspec.model import AttrType

ATTR_SETTERS: dict[AttrType, str] = {
    "bool": "Bool",
    "float": "Float",
    "int": "Int",
    "str": "String",
    "list_bool": "ListBool",
    "list_float": "ListFloat",
    "list_int": "ListInt",
    "list_list_int": "ListListInt",
}

# Callback roles and their setters, on the op itself and on its AICore().
OP_CALLBACKS = {
    "infer_shape": "SetInferShape",
    "infer_shape_range": "SetInferShapeRange",
    "infer_dtype": "SetInferDataType",
}
AICORE_CALLBACKS = {
    "tiling": "SetTiling",
    "check_support": "SetCheckSupport",
    "select_format": "SetOpSelectFormat",
    "support_info": "SetOpSupportInfo",
    "spec_info": "SetOpSpecInfo",
    "param_generalize": "SetParamGeneralize",
}

# Members of C++ enums, in lower case and in the enum's order.
COMMENT_SECTIONS = (
    *("category", "brief", "constraints", "restrictions", "see", "thirdpartyfwkcompat"),
)
HCCL_SERVERS = ("aicpu", "aicore", "ccu")
FILL_TYPES = (
    *("uint64", "int64", "uint32", "int32", "uint16", "int16", "uint8", "int8"),
    *("float32", "float16"),
)

_OTHER_ATTR_SPELLINGS: dict[str, AttrType] = {
    "string": "str",
    "boolean": "bool",
    "integer": "int",
    "int32": "int",
    "int64": "int",
    "uint32": "int",
    "type": "int",
    "float32": "float",
}


def attr_type_named(spelling: str) -> AttrType | None:
    """The attribute type that a spelling certainly means: `listInt`, `String`, `list_type`."""
    word = spelling.strip().lower().replace("_", "")
    element = word.removeprefix("list").removeprefix("list")
    lists = (len(word) - len(element)) // len("list")
    name = "list_" * lists + _OTHER_ATTR_SPELLINGS.get(element, element)
    return next((known for known in ATTR_SETTERS if known == name), None)
