"""Specs."""

from opspec.findings import Rule

INVALID_YAML = Rule(
    "invalid-yaml",
    "error",
    "The file is not one well-formed YAML document.",
    "A spec is a single YAML 1.2 mapping in UTF-8, indented with spaces and without custom tags.",
    example="socs: [ascend910b, ascend950    # the bracket is never closed",
)

SPEC_TOO_LARGE = Rule(
    "spec-too-large",
    "error",
    "A spec is past a limit on size, nesting, aliases, tensors, rows or faults.",
    "The limits lie far above any real operator, so passing one points to a mistake, such as a "
    "product of variables that were meant to vary together.",
    example="types: {A: [...], B: [...], C: [...], D: [...]}    # 30 dtypes each: 810,000 rows",
)

UNSUPPORTED_VERSION = Rule(
    "unsupported-version",
    "error",
    "The spec is in a format version that this opspec does not know.",
    "A later format may give keys other meanings, so nothing else in the file is judged.",
    example="opspec: 2    # this release reads 1",
)

DUPLICATE_KEY = Rule(
    "duplicate-key",
    "error",
    "A mapping has the same key twice.",
    "Most YAML tools keep the last one without a word, and the first is lost.",
    example="- {name: x, dtype: float16, dtype: float32}",
)

UNKNOWN_KEY = Rule(
    "unknown-key",
    "error",
    "A key is not part of the spec format.",
    "A misspelt key would otherwise be ignored, and its default would reach the table.",
    example="- {name: bias, dtype: T, optinal: true}    # optional",
)

MISSING_KEY = Rule(
    "missing-key",
    "error",
    "A required key is absent.",
    "A spec needs `opspec`, `op`, `socs` and a tensor. A tensor needs a `name` and a `dtype`, "
    "and an attribute a `name` and a `type`.",
    example="- {name: x}    # add dtype: float16",
)

INVALID_VALUE = Rule(
    "invalid-value",
    "error",
    "A value has the wrong form, or contradicts its neighbours.",
    "Scalars follow YAML 1.2, so `yes` and `on` are strings, not booleans.",
    example="- {name: bias, dtype: T, optional: yes}    # true",
)

UNKNOWN_VARIABLE = Rule(
    "unknown-variable",
    "error",
    "A tensor or `order` uses a variable that `types` does not set for every row.",
    "A name that starts with a capital and is not a format is a variable. An override's `types` "
    "replaces the spec's whole, so it must set every variable that is still in use.",
    example="types: {T: [float16, float32]}\ninputs: [{name: x, dtype: U}]",
)

UNUSED_VARIABLE = Rule(
    "unused-variable",
    "error",
    "No tensor uses a variable.",
    "Its values reach no table, which usually means that a tensor names the wrong variable.",
    example="types: {T: [float16, float32], I: [int32, int64]}\n"
    "inputs: [{name: x, dtype: T}, {name: indices, dtype: T}]    # I",
)

EMPTY_VARIABLE = Rule(
    "empty-variable",
    "error",
    "A variable has no values.",
    "The op would have no rows, so no call could match it.",
    example="types: {T: []}",
)

UNKNOWN_NAME = Rule(
    "unknown-name",
    "error",
    "An override, the example or a tensor refers to something that the spec does not declare.",
    "An override changes only the SoCs in `socs` and the tensors in `inputs` and `outputs`. For a "
    "tensor that only some SoCs have, declare it there with its own `socs`.",
    example="socs: [ascend910b]\noverrides:\n  - {socs: [ascend950], flags: {dynamic_rank: false}}",
)

CONFLICTING_OVERRIDES = Rule(
    "conflicting-overrides",
    "error",
    "Two overrides set one key for one SoC.",
    "The order of overrides means nothing, so neither could win.",
    example="overrides:\n  - {socs: [ascend950], flags: {dynamic_rank: false}}\n"
    "  - {socs: [ascend950, ascend910b], flags: {dynamic_rank: null}}",
)

INVALID_REFERENCE = Rule(
    "invalid-reference",
    "error",
    "`reference` is neither `module:function` nor `file.py:function`.",
    "Only its form is checked: `validate` never imports it. A file is relative to the spec.",
    example="reference: my_ops.add.add    # my_ops.add:add",
)
