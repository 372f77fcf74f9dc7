"""Changes for callers, from `opspec diff`."""

from opspec.findings import Rule

UNCOMPARED = Rule(
    "uncompared-definition",
    "error",
    "A definition cannot be read on one side, so what changed in it is not known.",
    "It could hide any break. It is only a note when the definition and its headers are the same "
    "on both sides.",
    example="T: [flaot16]    # mend what `opspec validate` reports, then compare again",
)

REMOVED_OP = Rule(
    "removed-op",
    "error",
    "An op is gone.",
    "Every graph and program that uses it stops working. Moving an op to another folder, or from "
    "C++ to a spec, is no change.",
    example="git rm -r math/add",
)

RENAMED_OP = Rule(
    "renamed-op",
    "error",
    "An op has another name, if only in letter case.",
    "Graphs find an op by its exact type, and the aclnn function is named after it.",
    example="- op: Glu\n+ op: GLU",
)

REMOVED_SOC = Rule(
    "removed-soc",
    "error",
    "An op no longer supports a SoC.",
    "Callers on that SoC find no kernel. Giving a SoC its newer name, such as ascend950 for "
    "ascend910_95, removes nothing.",
    example="- socs: [ascend910b, ascend950]\n+ socs: [ascend950]",
)

REMOVED_ROWS = Rule(
    "removed-rows",
    "error",
    "A SoC no longer takes some combination of dtypes and formats.",
    "A call must match one whole row, outputs included. So a row can be lost while each tensor "
    "keeps all its dtypes, and while the number of rows grows.",
    example="- T: [float16, float32]\n+ T: [float32, bfloat16]",
)

REMOVED_PARAMETER = Rule(
    "removed-parameter",
    "error",
    "An input, output or attribute is gone.",
    "Callers that give it fail, even if it was optional.",
    example="- {name: include_self, type: bool, default: true}",
)

MOVED_PARAMETER = Rule(
    "moved-parameter",
    "error",
    "Inputs, outputs or attributes are in another order, or a new one comes before the end.",
    "aclnn callers and tiling code go by position, so values reach the wrong parameter.",
    example="- inputs: [{name: x}, {name: scale}]\n+ inputs: [{name: scale}, {name: x}]",
)

ADDED_REQUIRED_PARAMETER = Rule(
    "added-required-parameter",
    "error",
    "There is a new output, or a new input or attribute that is not optional.",
    "No existing caller gives it.",
    example="+ {name: axis, type: int}",
)

PARAMETER_MADE_REQUIRED = Rule(
    "parameter-made-required",
    "error",
    "An optional input, output or attribute is now required.",
    "Callers that leave it out fail. In C++, an attribute with no `AttrType(OPTIONAL)` is "
    "required even if it has a default.",
    example="- {name: bias, optional: true}\n+ {name: bias}",
)

CHANGED_DYNAMIC = Rule(
    "changed-dynamic",
    "error",
    "A single tensor became a list of tensors, or the reverse.",
    "Callers pass the two in different ways.",
    example="- {name: x}\n+ {name: x, dynamic: true}",
)

CHANGED_ATTR_TYPE = Rule(
    "changed-attr-type",
    "error",
    "An attribute has another type.",
    "The value that a caller gives is refused or misread.",
    example="- {name: axis, type: int}\n+ {name: axis, type: list_int}",
)

CHANGED_DEFAULT = Rule(
    "changed-default",
    "error",
    "An attribute has another default.",
    "Callers that rely on it get other results, with no error. Defaults are compared as values, "
    "so `1e-6` equals `1e-6f`.",
    example="- {name: eps, type: float, default: 1e-5}\n+ {name: eps, type: float, default: 1e-6}",
)

RENAMED_PARAMETER = Rule(
    "renamed-parameter",
    "warning",
    "An input, output or attribute has another name in the same position.",
    "Graph callers bind by name, and break. aclnn callers go by position, and do not.",
    example="- {name: x}\n+ {name: self}",
)

CHANGED_ACLNN_SIGNATURE = Rule(
    "changed-aclnn-signature",
    "warning",
    "The aclnn function that the build generates takes other parameters.",
    "With `ACLNNTYPE aclnn` in CMake, even an optional input or attribute is a parameter of the C "
    "function. A `Version(n)` above any that the op had puts it in a new function instead. Graph "
    "callers are not affected.",
    example='+ this->Attr("mode").AttrType(OPTIONAL).Int(0);    // lacks .Version(2)',
)

ADDED_OP = Rule(
    "added-op",
    "note",
    "There is a new op.",
    "It breaks no caller.",
    example="+ op: AddCustom",
)

ADDED_SOC = Rule(
    "added-soc",
    "note",
    "An op supports a further SoC, or calls one by its newer name.",
    "It breaks no caller.",
    example="- socs: [ascend910b]\n+ socs: [ascend910b, ascend950]",
)

ADDED_ROWS = Rule(
    "added-rows",
    "note",
    "A SoC takes a further combination of dtypes and formats.",
    "It breaks no caller, wherever in the lists it goes.",
    example="- T: [float32]\n+ T: [bfloat16, float32]",
)

ADDED_OPTIONAL_PARAMETER = Rule(
    "added-optional-parameter",
    "note",
    "There is a new optional input or attribute at the end.",
    "Callers may leave it out. Where CMake does not say whether the build generates the aclnn "
    "function, the note says so: if it does, see changed-aclnn-signature.",
    example="+ {name: mode, type: int, default: 0}",
)

PARAMETER_MADE_OPTIONAL = Rule(
    "parameter-made-optional",
    "note",
    "A required input, output or attribute is now optional.",
    "It breaks no caller.",
    example="- {name: bias}\n+ {name: bias, optional: true}",
)

CHANGED_SETTING = Rule(
    "changed-setting",
    "note",
    "A compile flag, a table key, or a tensor's contiguity or value dependency differs.",
    "It bears on how the op is built and launched, and no call that was valid is refused.",
    example="+ flags: {dynamic_format: false}",
)
