"""Files and folders."""

from opspec.findings import Rule

UNREADABLE_FILE = Rule(
    "unreadable-file",
    "error",
    "A file cannot be opened, is too large, or is in an encoding that its format forbids.",
    "A file that was not read was not checked, so it cannot count as a pass.",
    example="add_def.cpp, saved as UTF-16 by an editor: save it as UTF-8.",
)

NO_DEFINITIONS = Rule(
    "no-definitions",
    "error",
    "A path holds no spec, C++ definition or msopgen JSON.",
    "A mistyped path or an empty checkout would otherwise pass every check. A spec is known by "
    "its `opspec:` key, and a C++ definition by `OP_ADD`.",
    example="opspec validate docs    # meant: opspec validate specs",
)

OUTDATED_TABLE = Rule(
    "outdated-table",
    "error",
    "`compile --check` found a table that the definitions do not give.",
    "It is missing, was edited, or was compiled before a definition changed.",
    example="opspec compile specs -o build    # brings it up to date",
)
