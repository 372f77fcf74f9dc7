"""Drift between a definition and the files beside it."""

from opspec.findings import Rule

MALFORMED_COMPANION = Rule(
    "malformed-companion",
    "error",
    "A binary.json, prototype, README, ascendc_config.json or CMakeLists.txt cannot be parsed.",
    "Nothing in the file was compared with the definition, so it cannot count as a pass. Most "
    "such faults also stop the build.",
    example='{"op_type": "Add", "op_list": [],}    # JSON allows no comma before a bracket',
)

SPEC_CPP_MISMATCH = Rule(
    "spec-cpp-mismatch",
    "error",
    "An op's C++ definition does not say what its spec says.",
    "The spec is what people read and opspec compiles, but the vendor's build reads only the C++. "
    "`opspec generate` makes the C++ follow the spec; `opspec import` goes the other way.",
    example="add.yaml:     T: [float16, bfloat16]\nadd_def.cpp:  .DataType({ge::DT_FLOAT16})",
)

BINARY_OP_TYPE = Rule(
    "binary-op-type",
    "error",
    "The `op_type` of a binary.json is not the name of the op.",
    "The build takes the op's name from this key, and then finds no such op in the SoC's table. "
    "The name is that of the class given to OP_ADD, in the same letter case.",
    example='add_def.cpp:      OP_ADD(AddV2);\nadd_binary.json:  "op_type": "Add"',
)

BINARY_DUPLICATE_FILENAME = Rule(
    "binary-duplicate-filename",
    "error",
    "Two entries of a binary.json have one `bin_filename`.",
    "Both kernels are written to the same file, so one of them is lost.",
    example='{"bin_filename": "Add_fp16", ...}, {"bin_filename": "Add_fp16", ...}',
)

BINARY_STRAY_SOC = Rule(
    "binary-stray-soc",
    "error",
    "op_host/config/ has a folder for a SoC that the definition does not register.",
    "The op is not in that SoC's table, so its kernels cannot be built or called. The build "
    "compares names letter for letter: `ascend910_95/` does not serve `ascend950`.",
    example='add_def.cpp:  AddConfig("ascend950")\nop_host/config/ascend910_95/add_binary.json',
)

BINARY_FILE_NAME = Rule(
    "binary-file-name",
    "error",
    "A list of kernels is not at op_host/config/<soc>/<op>_binary.json.",
    "The build passes over the file without a word and derives a list from the definition, so "
    "whatever was set by hand has no effect.",
    example="op_host/config/ascend950/add.json    # meant: add_binary.json",
)

BINARY_TENSORS = Rule(
    "binary-tensors",
    "error",
    "An entry of a binary.json does not have the definition's tensors in their places.",
    "The kernel compiler demands one item per tensor, in order. An absent optional tensor is "
    "`null` in its place, a required one is never `null`, and only a dynamic one is wrapped in a "
    "list. Another name at the same position is fine.",
    example='definition:   inputs x, bias (optional), y\n"inputs":     [{x}, {y}]    '
    "# meant: [{x}, null, {y}]",
)

BINARY_ATTR_ORDER = Rule(
    "binary-attr-order",
    "error",
    "An entry of a binary.json lists the attributes in another order than the definition.",
    "Where the kernel compiler has no table of the op, it takes attributes by position. The fault "
    "can lie dormant for months and then break a build.",
    example='definition:  epsilon, quant_mode\n"attrs":     quant_mode, epsilon',
)

BINARY_ATTR_SET = Rule(
    "binary-attr-set",
    "error",
    "An entry of a binary.json lacks an attribute, or has one that the definition does not.",
    "The kernel is compiled with the entry's attributes as its arguments, so a missing, extra or "
    "misspelt one can break the build. Their values need not be the defaults.",
    example='definition:  epsilon\n"attrs":     epsilion',
)

BINARY_ATTR_TYPE = Rule(
    "binary-attr-type",
    "error",
    "An attribute has another type in a binary.json than in the definition.",
    "The kernel is compiled for a value that callers never pass. Spellings of one type, such as "
    "`str` and `string` or `int` and `int64`, are equal.",
    example='definition:  Attr("seed").Int()\n"attrs":     {"name": "seed", "dtype": "float"}',
)

BINARY_ROW_MISSING = Rule(
    "binary-row-missing",
    "error",
    "The definition has a row for which binary.json builds no kernel.",
    "The table promises these dtypes, but the call fails on the device. Only the dtypes of "
    "required and dynamic tensors count; `DtypeByte` and `dtypeForBinQuery` widen what an entry "
    "serves, and a file with its own `simplified_key` strings is not judged.",
    example='definition:  x is float16 or bfloat16\n"op_list":   one entry, for float16',
)

BINARY_ROW_EXTRA = Rule(
    "binary-row-extra",
    "warning",
    "An entry of a binary.json serves no row of the definition.",
    "The kernel takes build time and space, and no call reaches it. Often the definition has lost "
    "a row, or has a wrong dtype in one. Formats that only label axes (ND, NCHW...) are equal.",
    example='definition:  x is float16\n"op_list":   entries for float16 and int64',
)

BINARY_INDEX = Rule(
    "binary-index",
    "warning",
    "A tensor's `index` in a binary.json is not its position.",
    "Tools that go by the index then take one tensor for another. Inputs and outputs each count "
    "from 0, and a `null` keeps its number.",
    example='"outputs": [{"name": "y", "index": 0}, {"name": "rstd", "index": 0}]',
)

BINARY_PARAM_TYPE = Rule(
    "binary-param-type",
    "warning",
    "A tensor's `paramType` in a binary.json is not the definition's.",
    "It decides whether the tensor is part of the key by which a kernel is looked up, so the key "
    "that is built may not be the one that is asked for.",
    example='definition:  Input("bias").ParamType(OPTIONAL)\n"inputs":    "paramType": "required"',
)

SIMPLIFIED_KEY_SECTION = Rule(
    "simplified-key-section",
    "warning",
    "A simplified_key.ini has no section with exactly the op's name.",
    "The build ignores the file and uses mode 0. It was usually copied from another op.",
    example="cummin_simplified_key.ini:  [Cumsum]    # meant: [Cummin]",
)

SIMPLIFIED_KEY_UNUSED = Rule(
    "simplified-key-unused",
    "note",
    "The op's section of a simplified_key.ini has no key that the build reads.",
    "Only `default` and the names of SoCs are keys. Without one, the mode is 0.",
    example="[Add]\nsimplified_key_mode=0    # meant: default=0",
)

PROTO_OP_NAME = Rule(
    "proto-op-name",
    "error",
    "`<op>_proto.h` does not register the op, or closes its chain with another name.",
    "Graphs cannot create the op under the name that its table and kernels have. A further header "
    "that registers a related op is fine, and so is one that holds only comments.",
    example="flat_quant_proto.h:  REG_OP(GroupQuant)    # meant: REG_OP(FlatQuant)",
)

PROTO_TENSORS = Rule(
    "proto-tensors",
    "warning",
    "The prototype has more or fewer tensors than the definition, or has them in another order.",
    "Tiling code and kernels take tensors by position, so a graph may hand them the wrong one.",
    example="definition:  inputs x, gamma, beta\nprototype:   .INPUT(x, ...) .INPUT(gamma, ...)",
)

PROTO_ATTRS = Rule(
    "proto-attrs",
    "error",
    "The prototype lacks an attribute, or has it at another position or with another type.",
    "Tiling code reads attributes by position, so in a graph it reads the wrong one. Further "
    "attributes at the end of the prototype are fine.",
    example="definition:  batch_dims, negative_index\n"
    "prototype:   batch_dims, is_preprocessed, negative_index",
)

PROTO_DEFAULT = Rule(
    "proto-default",
    "error",
    "An attribute has another default in the prototype than in the definition.",
    "A call that leaves it out computes one thing in a graph and another as a single op. Values "
    "are compared, not spellings, and floats to the six digits that a table keeps.",
    example='definition:  Attr("axis").AttrType(OPTIONAL).Int(0)\n'
    "prototype:   .ATTR(axis, Int, -1)",
)

PROTO_DTYPE = Rule(
    "proto-dtype",
    "warning",
    "The definition has a dtype, on some SoC, that the prototype does not allow.",
    "The prototype tells the authors of graphs and tools that the dtype is not supported. It may "
    "allow more than the definition, since it also covers other implementations.",
    example="definition:  x is float16 or bfloat16\n"
    "prototype:   .INPUT(x, TensorType({DT_FLOAT16}))",
)

PROTO_OPTIONALITY = Rule(
    "proto-optionality",
    "warning",
    "An input or attribute is required on one side and optional on the other.",
    "A graph that leaves it out is valid by one file and not by the other. In C++, an attribute "
    "with a default but no `AttrType(OPTIONAL)` is required. A tensor that is dynamic on one side "
    "alone is reported too.",
    example='definition:  Attr("lambd").Float(0.5)\nprototype:   .ATTR(lambd, Float, 0.5)',
)

PROTO_TENSOR_NAME = Rule(
    "proto-tensor-name",
    "note",
    "A tensor has another name in the prototype than in the definition.",
    "Calls still work, since tensors go by position, but messages and docs use two names.",
    example='definition:  Input("self")\nprototype:   .INPUT(x, ...)',
)

PROTO_UNKNOWN_DTYPE = Rule(
    "proto-unknown-dtype",
    "warning",
    "A dtype set in the prototype has a name that is not a dtype.",
    "The macros discard the set unread, so the compiler never sees the slip. The common aliases "
    "DT_FLOAT32, DT_BFLOAT16, DT_FP8_* and DT_FP4X2_* are accepted.",
    example=".INPUT(x, TensorType({DT_INT16, DI_UINT16}))",
)

PROTO_NOT_COMPARED = Rule(
    "proto-not-compared",
    "note",
    "A default or a dtype set in the prototype rests on a name whose value opspec cannot tell.",
    "That part was not compared with the definition. The rest of the prototype was.",
    example=".INPUT(x, TensorType(TYPES_FROM_ANOTHER_HEADER))",
)

README_CROSSED_OUT = Rule(
    "readme-crossed-out",
    "warning",
    "The README's support table crosses out a SoC that the definition registers.",
    "Readers are told that the op does not run on a product that it runs on. Ticks beyond the "
    "definition are fine, since the table also covers other implementations.",
    example='add_def.cpp:  AddConfig("ascend950")\nREADME.md:    | Ascend 950PR/Ascend 950DT | × |',
)

ASCENDC_CONFIG_CONFLICT = Rule(
    "ascendc-config-conflict",
    "error",
    "Two entries of ascendc_config.json for one op and SoC disagree on `auto_sync`.",
    "The option decides whether the compiler inserts synchronisation into the kernel, and which "
    "entry wins is an accident of the build's text search.",
    example='{"name": "Add", "compute_units": ["ascend950"], "auto_sync": false},\n'
    '{"name": "Add", "compute_units": ["ascend950"], "auto_sync": true}',
)

ASCENDC_CONFIG_DUPLICATE = Rule(
    "ascendc-config-duplicate",
    "note",
    "ascendc_config.json has two entries for one op and SoC.",
    "They do not conflict yet, but an edit to one of them may have no effect.",
    example='{"name": "Add", "compute_units": ["ascend910b", "ascend950"], "auto_sync": true},\n'
    '{"name": "Add", "compute_units": ["ascend950"], "auto_sync": true}',
)

CMAKE_LIST_LENGTH = Rule(
    "cmake-list-length",
    "error",
    "The lists passed as COMPUTE_UNIT and TILING_DIR differ in length.",
    "They pair each SoC with a folder of tiling code, and CMake stops when they do not pair up.",
    example='set(SUPPORT_COMPUTE_UNIT "ascend950" "mc62")\nset(SUPPORT_TILING_DIR "arch35")',
)

CMAKE_SOC_NAME = Rule(
    "cmake-soc-name",
    "warning",
    "A SoC list in CMake has an unknown name, or the former name of one of the op's SoCs.",
    "The name never matches the SoC being built, so its tiling folder or options are left out. "
    "The lists may have more or fewer SoCs than the definition.",
    example='add_def.cpp:     AddConfig("ascend950")\n'
    'CMakeLists.txt:  set(SUPPORT_COMPUTE_UNIT "ascend910_95")',
)
