"""SoCs added to a definition, and the changes that rewrite it."""

import pytest

SHARED = """\
        OpAICoreConfig config;
        config.DynamicFormatFlag(false); // Ours.
        this->AICore().AddConfig("ascend910b", config); // A2
        this->AICore().AddConfig("ascend310p", config);"""
ATTR = "attrs:\n  - {name: axis, type: int, default: 1}\n"


def test_a_soc_is_one_line_after_its_twin(mix):
    mix.define(configs=SHARED).edit("ascend310p]", "ascend310p, ascend950]")
    assert mix.generate() == ['+        this->AICore().AddConfig("ascend950", config);']


def test_a_chain_of_socs_is_not_touched(mix):
    mix.define(configs='AICore()\n  .AddConfig("ascend910b")\n  .AddConfig("ascend310p");')
    mix.edit("ascend310p]", "ascend310p, ascend950]")
    assert mix.generate() == ['+AICore().AddConfig("ascend950");']


def test_a_soc_unlike_the_others_gets_a_config(mix):
    mix.define(configs=SHARED).edit("ascend310p]", "ascend310p, ascend950]")
    mix.append("overrides:\n  - {socs: [ascend950], extra: {opFile.value: mix_apt}}\n")
    diff = mix.generate()
    assert all(line.startswith("+") for line in diff)
    assert diff[-1] == '+        this->AICore().AddConfig("ascend950", configAscend950);'
    assert not any("Input" in line for line in diff)


def test_a_dtype_for_one_soc_leaves_the_other_as_it_was(mix):
    mix.define(configs=SHARED)
    mix.append("overrides:\n  - {socs: [ascend310p], types: {T: [float16, float32, int8]}}\n")
    diff = mix.generate()
    assert "+        OpAICoreConfig configAscend310p = config;" in diff
    assert [line for line in diff if line[0] == "-"] == [f"-{SHARED.splitlines()[-1]}"]


def test_a_soc_goes_only_by_force_and_takes_its_files(mix):
    mix.define(configs=SHARED).run("--create", "all")
    mix.edit(", ascend310p]", "]")
    output = mix.refused()
    assert "would remove the SoC ascend310p" in output
    assert "ascend310p/mix_binary.json" in output
    assert mix.generate("--force") == [f"-{SHARED.splitlines()[-1]}"]
    assert [path.name for path in (mix.root / "op_host/config").iterdir()] == ["ascend910b"]


def test_a_soc_under_a_condition_is_not_made_unconditional_unasked(mix):
    conditional = '\n#ifdef NEW_CHIP\nAICore().AddConfig("ascend950", config);\n#endif'
    mix.define(configs=SHARED + conditional).edit("ascend310p]", "ascend310p, ascend950]")
    assert "the #if condition on ascend950" in mix.refused()
    assert mix.run("-D", "NEW_CHIP", "--check").exit_code == 0


def test_another_change_rewrites_only_the_constructor(mix):
    tiling = "// Licence.\nnamespace t { int Tile(int* c) { return 0; /* soon */ } }"
    mix.define(above=tiling).append(ATTR)
    mix.generate()
    text = mix.cpp.read_text()
    assert tiling in text
    assert '        this->Attr("axis").AttrType(OPTIONAL).Int(1);\n' in text


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("// Keep float16 first.", "Keep float16 first."),
        ('#ifdef NEW_CHIP\nAICore().AddConfig("ascend950");\n#endif', "#ifdef NEW_CHIP"),
        ('this->AICPU().Engine("DNN_VM_AICPU");', "AICPU"),
        ('printf("registering");', "registering"),
    ],
)
def test_what_a_rewrite_would_drop_is_shown(mix, code, shown):
    mix.define(configs=f'{code}\nAICore().AddConfig("ascend910b");').append(ATTR)
    assert shown in mix.refused()
    mix.generate("--force")
    assert shown not in mix.cpp.read_text()


def test_a_rewrite_keeps_callbacks_and_drops_dead_members(mix):
    callback = (
        "    static int Tile(int* context) { return kBlocks; }\n    static const int kBlocks = 8;\n"
    )
    helper = "private:\n    OpAICoreConfig Usual() const { return OpAICoreConfig(); }\n"
    inline = "SetInferShape([](int* context) { return 0; });"
    configs = f'auto c = Usual();\nAICore().SetTiling(Tile).AddConfig("ascend910b", c);\n{inline}'
    mix.define(configs=configs, members=callback + helper).append(ATTR)
    mix.generate()
    text = mix.cpp.read_text()
    assert all(part in text for part in (callback, inline, "SetTiling(Tile)"))
    assert "Usual" not in text
    assert "private" not in text


def test_a_callback_that_the_spec_does_not_name_stays(mix):
    mix.define(configs='AICore().SetTiling(t::Tile).AddConfig("ascend910b");')
    text = mix.spec.read_text()
    mix.spec.write_text(text[: text.index("callbacks")] + ATTR)
    assert mix.run().exit_code == 0
    assert "SetTiling(t::Tile)" in mix.cpp.read_text()
    assert mix.run("--check").exit_code == 0


def test_a_new_callback_is_declared(mix):
    mix.define().append("callbacks: {tiling: optiling::TileMix}\n")
    assert "+ge::graphStatus TileMix(gert::TilingContext* context);" in mix.generate()


def test_tensors_and_attributes_go_only_by_force(mix):
    mix.define(configs='Attr("axis").Int();\nAICore().AddConfig("ascend910b");')
    mix.edit("name: axis", "name: dim")
    mix.edit("name: y", "name: out")
    output = mix.refused()
    assert "would remove attribute `axis`" in output
    assert "would remove output `y` on ascend910b" in output


def test_cpp_that_cannot_be_read_is_neither_replaced_nor_doubled(mix):
    mix.define()
    mix.put(
        "op_host/mix.cpp", mix.cpp.read_text().replace("{ge::DT_FLOAT16, ge::DT_FLOAT}", "Who()")
    )
    mix.cpp.unlink()
    assert "Who" in mix.refused("--force")


def test_a_file_in_the_way_is_not_replaced(mix):
    mix.define().cpp.write_text("// Someone's notes.\n")
    assert "exists, but does not define Mix" in mix.refused("--force")


def test_a_constant_that_a_rewrite_leaves_unused_is_named(mix):
    constant = "static const std::vector<ge::DataType> kTypes(1, ge::DT_FLOAT);"
    mix.define('Input("x").DataType(kTypes);\n', above=constant).append(ATTR)
    assert "Mix no longer uses `kTypes`" in mix.run().output
    assert constant in mix.cpp.read_text()


def test_a_soc_can_take_a_config_that_a_helper_filled(mix):
    helper = "    void Add(OpAICoreConfig& c, const char* soc) { AICore().AddConfig(soc, c); }\n"
    mix.define(configs='OpAICoreConfig c; // Ours.\nAdd(c, "ascend910b");', members=helper)
    mix.edit("[ascend910b]", "[ascend910b, ascend950]")
    assert mix.generate() == ['+this->AICore().AddConfig("ascend950", c);']


def test_a_soc_that_another_file_registers_is_left_to_it(mix):
    mix.put(
        "op_host/kirin.cpp",
        "namespace ops {\nREGISTER_OP_AICORE_CONFIG(Mix, kirinx90, []() {\n"
        '    return OpAICoreConfig("kirinx90");\n});\n}\n',
    )
    mix.define().add_bfloat16()
    assert "kirinx90" in mix.spec.read_text()
    assert not [line for line in mix.generate() if "DT_" not in line]


def test_a_follower_takes_a_dtype_that_one_soc_adds(mix):
    ports = """\
        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Output("y").Follow("x");
"""
    mix.define(ports, SHARED)
    mix.append("overrides:\n  - {socs: [ascend310p], types: {T: [float16, float32, int8]}}\n")
    assert any("DT_INT8" in line for line in mix.generate())
    assert "// Ours." in mix.cpp.read_text()
    assert mix.run("mix", "-o", "fresh").exit_code == 0


def test_a_crossed_list_that_the_rows_outgrow_becomes_a_column(mix):
    ports = """\
        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}); // Stays.
        this->Output("y").DataTypeList({ge::DT_INT32});
"""
    mix.define(ports).edit("dtype: int32", "dtype: Y")
    mix.edit("T: [float16, float32]", "- {T: [float16, float32], Y: int32}\n  - {T: int8, Y: int8}")
    assert mix.generate()[-1] == (
        '+        this->Output("y").DataType({ge::DT_INT32, ge::DT_INT32, ge::DT_INT8});'
    )


def test_a_dtype_without_its_init_value_is_named(mix):
    ports = """\
        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .InitValue({{ScalarType::FLOAT16, 0}, {ScalarType::FLOAT32, 0}});
"""
    mix.define(ports).add_bfloat16()
    assert "`init_value` has no value for bfloat16" in mix.refused()


def test_an_op_renamed_in_its_spec_is_not_defined_a_second_time(mix):
    mix.define().edit("op: Mix", "op: Blend")
    assert "is named after Mix" in mix.refused()
    mix.spec.rename(mix.root / "blend.yaml")
    assert "created mix/op_host/blend_def.cpp" in mix.run().output


def test_a_rewrite_goes_on_using_the_constants(mix):
    above = "static const std::vector<DataType> kTypes = {DT_FLOAT16, DT_FLOAT};"
    mix.define('Input("x").DataType(kTypes);\n', above=above).append(ATTR)
    assert "no longer uses" not in mix.run().output
    assert ".DataType(kTypes)" in mix.cpp.read_text()


def test_a_rewrite_does_without_a_constant_that_is_out_of_scope(mix):
    above = "namespace other { const std::vector<DataType> kTypes = {DT_FLOAT16, DT_FLOAT}; }"
    mix.define('Input("x").DataType(other::kTypes);\n', above=above).append(ATTR)
    assert not any("kTypes" in line for line in mix.generate() if line[0] == "+")
