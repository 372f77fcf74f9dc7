"""Generating an op folder."""

from opspec.findings import Rule

NEEDS_FORCE = Rule(
    "needs-force",
    "error",
    "To agree with the spec, `generate` would have to remove something, so it wrote nothing.",
    "A row, SoC, tensor or attribute that only the C++ has may be a colleague's work, and a "
    "comment or an #if branch is in no spec. Put it in the spec, or pass `--force` to drop it.",
    example="opspec generate --check --force    # shows the whole change first",
)

REMOVED = Rule(
    "removed-by-force",
    "note",
    "`generate --force` removed something that the spec does not have.",
    "Each removal is listed, so that none goes unseen in a long diff.",
    example="opspec generate --force",
)

CANNOT_GENERATE = Rule(
    "cannot-generate",
    "error",
    "A file cannot be made to agree with the spec, so `generate` wrote nothing.",
    "C++ is written only if it reads back as the spec, and only inside the op's own folder.",
    example="op_host/config is a link to a folder of another op.",
)

EDIT_BY_HAND = Rule(
    "edit-by-hand",
    "warning",
    "`generate` did the rest, but left a file that needs a person.",
    "Some things only the op's author knows, such as the strings of its own `simplified_key`. "
    "A binary.json entry that no row needs is kept too, unless you pass `--force`.",
    example='"simplified_key": "diy,2/0/0"    # add the new dtype\'s entry yourself',
)

SETTLED_BY_SPEC = Rule(
    "settled-by-spec",
    "warning",
    "A prototype's default or optionality differed from the C++ already, and now follows the spec.",
    "The spec was probably imported from that C++, yet the prototype may be the one that is right, "
    "and graph callers rely on it.",
    example='.ATTR(alpha, Float, 1.0)    // beside Attr("alpha").AttrType(OPTIONAL).Float()',
)
