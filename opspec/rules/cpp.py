"""C++ definitions."""

from opspec.findings import Rule

CPP_SYNTAX = Rule(
    "cpp-syntax",
    "error",
    "C++ that a definition needs cannot be parsed.",
    "A definition that was only partly understood would give a wrong table. Code that the "
    "definition does not use, such as a tiling function, may hold anything.",
    example='this->Input("x").DataType({ge::DT_FLOAT})    // no `;`',
)

UNRESOLVED_NAME = Rule(
    "unresolved-name",
    "error",
    "A definition uses a name that neither its file nor a header that was found defines.",
    "Its value decides the table, so it cannot be skipped. A header is looked for beside the "
    "file that includes it, then under each -I folder, then in the rest of the repository.",
    example='this->Input("x").DataType(kTypes);    // kTypes is in a header: pass -I DIR',
)

UNSUPPORTED_CPP = Rule(
    "unsupported-cpp",
    "error",
    "A definition needs C++ that opspec does not evaluate.",
    "opspec runs the constructor in its own interpreter, and reports what it cannot run "
    "rather than guess at the result.",
    example='if (std::getenv("WITH_BF16")) { ... }    // use #ifdef and -D instead',
)

INVALID_CPP = Rule(
    "invalid-cpp",
    "error",
    "A definition would not compile, would throw, or has undefined behaviour.",
    "The vendor's build would fail, or write a table that depends on chance.",
    example='this->Input("x").DataType({ge::FORMAT_ND});    // a format among the dtypes',
)

CPP_LIMIT = Rule(
    "cpp-limit",
    "error",
    "A definition takes too many steps, nests too deeply, or has too many rows or tensors.",
    "The limits lie far above real definitions, so this is nearly always an endless loop or a "
    "product of lists that were meant to go in pairs.",
    example="for (size_t i = 3; i >= 0; --i) { ... }    // an unsigned i is never below 0",
)

UNEQUAL_LISTS = Rule(
    "unequal-lists",
    "error",
    "Lists that go together, element by element, differ in length.",
    "Element i of every DataType and Format list makes row i, and a single element is not "
    "repeated. The vendor's generator logs the fault, exits with 0 and writes a table with no "
    "dtypes.",
    example=".DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND})",
)

IGNORED_CALL = Rule(
    "ignored-call",
    "error",
    "The vendor's builder ignores a call, so the table would not say what the C++ says.",
    "It passes over an empty list, a repeat in a DataTypeList or FormatList, DataType beside "
    "DataTypeList, and a To or Follow that it cannot resolve, and the build still succeeds.",
    example='this->Output("y").Follow("X");    // the input is "x"',
)

INCOMPLETE_TENSOR = Rule(
    "incomplete-tensor",
    "error",
    "A tensor ends up with no dtype or no format.",
    "The vendor's generator leaves the line out of the table. A SoC's config that names a tensor "
    "must give both its dtypes and its formats again.",
    example='config.Input("x").DataType({ge::DT_INT32});    // the op\'s Format is now lost',
)

INVALID_TENSOR_SETTING = Rule(
    "invalid-tensor-setting",
    "error",
    "A tensor has a setting that the vendor's tools fail on or get wrong.",
    "These are ParamType(IGNORE), a scalar output, a plain InitValue other than 0, and typed "
    "InitValues that do not pair up with the dtypes.",
    example='this->Output("y").InitValue(1);    // write InitValue({ScalarType::FLOAT32, 1})',
)

SOC_ADDED_TWICE = Rule(
    "soc-added-twice",
    "warning",
    "AddConfig is called twice for one SoC.",
    "The second call replaces the first entirely. Often another SoC was meant.",
    example='this->AICore().AddConfig("ascend910b").AddConfig("ascend910b", config);',
)

CONDITIONAL_SOC = Rule(
    "conditional-soc",
    "warning",
    "A SoC is added under #if.",
    "Whether the op supports it depends on the build. opspec follows -D as a compiler does, and "
    "says so either way.",
    example='#ifdef WITH_950\nthis->AICore().AddConfig("ascend950");\n#endif',
)

NO_SOC = Rule(
    "no-soc",
    "warning",
    "A definition adds no SoC, and has no AICPU or HostCPU config either.",
    "It reaches no table, so no device can run it.",
    example='// missing: this->AICore().AddConfig("ascend910b");',
)

VENDOR_CAVEAT = Rule(
    "vendor-caveat",
    "note",
    "The tables are right, but a later step of the vendor's build objects to the definition.",
    "Generating the aclnn wrapper or a binary.json can fail where the tables do not. Ops marked "
    "aclnn_exclude, and ops with a committed binary.json, skip those steps.",
    example='this->Input("x").ParamType(REQUIRED).Version(1);    // only optional inputs',
)
