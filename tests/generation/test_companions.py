"""Prototypes, binary.json and simplified_key.ini that exist already."""

import json

import pytest

BINARY = "op_host/config/ascend910b/mix_binary.json"
KEY = "op_host/config/ascend910b/mix_simplified_key.ini"


def entry(name, dtype, keys=None, **more):
    def tensor(name):
        return {"name": name, "index": 0, "dtype": dtype, "format": "ND", **(keys or {})}

    return {"bin_filename": name, "inputs": [tensor("x")], "outputs": [tensor("y")], **more}


def put_binary(mix, *entries):
    entries = entries or [entry("Mix_a", "float16"), entry("Mix_b", "float32")]
    return mix.put(BINARY, json.dumps({"op_type": "Mix", "op_list": entries}, indent=4) + "\n")


def entries(path):
    return json.loads(path.read_bytes())["op_list"]


def put_proto(mix, dtypes="TensorType({DT_FLOAT16, DT_FLOAT})", more=""):
    chain = f"  .INPUT(x, {dtypes}) // In.\n  .OUTPUT(y, TensorType::ALL())\n{more}"
    return mix.put(
        "op_graph/mix_proto.h", f"// 原型\nREG_OP(Mix)\n{chain}  .OP_END_FACTORY_REG(Mix)\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "TensorType({DT_FLOAT,DT_FLOAT16,DT_INT8})",
            "TensorType({DT_FLOAT,DT_FLOAT16,DT_INT8,DT_BF16})",
        ),
        (
            "ge::TensorType({ge::DT_FLOAT, ge::DT_FLOAT16})",
            "ge::TensorType({ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16})",
        ),
        ("TensorType::FloatingDataType()", "TensorType({TensorType::FloatingDataType(), DT_BF16})"),
        ("TensorType(FloatingDataType)", "TensorType({FloatingDataType, DT_BF16})"),
    ],
)
def test_a_prototype_is_widened(mix, before, after):
    path = put_proto(mix.define(), before)
    mix.add_bfloat16()
    assert mix.generate(path=path)[1:] == [f"+  .INPUT(x, {after}) // In."]


def test_a_type_variable_is_widened_with_names_that_compile(mix):
    path = put_proto(mix.define(), '"T"', "  .DATATYPE(T, TensorType::FloatingDataType())\n")
    mix.add_bfloat16()
    assert mix.generate(path=path)[1:] == [
        "+  .DATATYPE(T, TensorType({DT_FLOAT, DT_FLOAT16, DT_DOUBLE, DT_BF16}))"
    ]


def test_a_prototype_is_never_narrowed(mix):
    path = put_proto(mix.define())
    mix.edit("[float16, float32]", "[float32]")
    assert mix.generate("--force", path=path) == []


def test_new_items_go_in_their_places_and_the_rest_stay(mix):
    path = put_proto(mix.define(), more='  .ATTR(legacy, String, "no")\n')
    mix.edit("outputs:", "  - {name: bias, dtype: T, optional: true}\noutputs:")
    mix.append("attrs: [{name: eps, type: float, default: 1e-5}]\n")
    assert mix.generate(path=path) == [
        "+  .OPTIONAL_INPUT(bias, TensorType({DT_FLOAT16, DT_FLOAT}))",
        "+  .ATTR(eps, Float, 1e-05f)",
    ]
    mix.edit("1e-5", "0.5")
    assert mix.generate(path=path)[1:] == ["+  .ATTR(eps, Float, 0.5f)"]


def test_moving_an_item_away_from_its_comment_needs_force(mix):
    mix.define().append("attrs: [{name: a, type: int}, {name: b, type: int}]\n")
    path = put_proto(mix, more="  .REQUIRED_ATTR(a, Int) // A.\n  .REQUIRED_ATTR(b, Int) // B.\n")
    mix.generate()
    mix.edit("a, type: int}, {name: b", "b, type: int}, {name: a")
    assert "would remove 1 comment" in mix.refused()
    mix.generate("--force")
    assert path.read_text().index("ATTR(b") < path.read_text().index("ATTR(a")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (("Mix_fp16", "Mix_fp32"), "Mix_bf16"),
        (("Mix_FLOAT16_ND_FLOAT16", "Mix_FLOAT32_ND_FLOAT32"), "Mix_BFLOAT16_ND_BFLOAT16"),
        (("MixFloat16", "MixFloat32"), "MixBfloat16"),
        (("Mix_08", "Mix_09"), "Mix_10"),
    ],
)
def test_a_new_entry_is_named_like_the_others(mix, names, expected):
    path = put_binary(mix.define(), *map(entry, names, ["float16", "float32"]))
    mix.add_bfloat16()
    mix.generate()
    assert [each["bin_filename"] for each in entries(path)] == [*names, expected]


def test_old_entries_keep_their_bytes_and_new_ones_their_style(mix):
    keys = {"shape": [-1, 4], "format_match_mode": "FormatAgnostic"}
    path = put_binary(
        mix.define(), entry("Mix_fp16", "float16", keys), entry("Mix_fp32", "float32")
    )
    expected = [
        entry("Mix_fp16", "float16", keys),
        entry("Mix_bf16", "bfloat16", keys),
        entries(path)[1],
    ]

    def saved(op_list):
        text = json.dumps({"op_type": "Mix", "op_list": op_list}, indent="\t", separators=",:")
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()

    path.write_bytes(saved(entries(path)))
    mix.edit("[float16, float32]", "[float16, bfloat16, float32]")
    mix.generate()
    assert path.read_bytes() == saved(expected)


def test_variants_and_attributes_that_name_a_dtype_follow(mix):
    mix.define(configs='Attr("mean").Bool(); Attr("to").Int(); AICore().AddConfig("ascend910b");')

    def attrs(mean, to):
        return [
            {"name": "mean", "dtype": "bool", "value": mean},
            {"name": "to", "dtype": "int", "value": to},
        ]

    old = [
        entry(f"Mix_{dtype}_{mean}", dtype, attrs=attrs(mean, number))
        for dtype, number in (("float16", 1), ("float32", 0))
        for mean in (False, True)
    ]
    path = put_binary(mix, *old)
    mix.add_bfloat16()
    mix.generate()
    new = [entry(f"Mix_bfloat16_{m}", "bfloat16", attrs=attrs(m, 27)) for m in (False, True)]
    assert entries(path) == old + new


def test_an_entry_that_matches_by_width_serves_the_new_dtype_already(mix):
    keys = {"dtype_match_mode": "DtypeByte"}
    path = put_binary(mix.define(), entry("a", "float16", keys), entry("b", "float32", keys))
    mix.add_bfloat16()
    assert mix.generate(path=path) == []


def test_entries_gain_tensors_and_attributes_and_keep_their_names(mix):
    path = put_binary(mix.define(), entry("a", "float16", note=1), entry("b", "float32"))
    mix.edit("outputs:", "  - {name: more, dtype: T, dynamic: true}\noutputs:")
    mix.append("attrs: [{name: axis, type: int, default: 1}]\n")
    mix.generate()
    first, second = entries(path)
    assert (first["bin_filename"], first["note"]) == ("a", 1)
    assert second["inputs"][1] == [{"name": "more", "index": 1, "dtype": "float32", "format": "ND"}]
    assert second["attrs"] == [{"name": "axis", "dtype": "int", "value": 0}]
    assert path.read_text() == json.dumps(json.loads(path.read_text()), indent=4) + "\n"


def test_a_spare_entry_stays_until_forced_and_holds_nothing_up(mix):
    path = put_binary(
        mix.define(), entry("a", "float16"), entry("b", "float32"), entry("c", "int8")
    )
    mix.add_bfloat16()
    result = mix.run()
    assert (result.exit_code, len(entries(path))) == (0, 4)
    assert "no place for the entry `c`, but it was kept" in result.output
    assert "--force removes the entry `c`" in mix.run("--force").output
    assert len(entries(path)) == 3


def test_a_fault_that_the_project_accepts_is_left(mix, write):
    path = put_binary(mix.define(), entry("a", "float16"), entry("c", "int8"))
    write("opspec.toml", '[rules]\nbinary-row-extra = "off"\n')
    mix.generate("--force")
    assert [each["inputs"][0]["dtype"] for each in entries(path)] == ["float16", "float32", "int8"]


def test_a_file_with_its_own_keys_is_not_extended(mix):
    path = put_binary(mix.define(), entry("a", "float16", simplified_key="diy,1"))
    before = path.read_bytes()
    mix.add_bfloat16()
    assert "own `simplified_key` strings, so opspec cannot extend it" in mix.run().output
    assert (path.read_bytes(), "DT_BF16" in mix.cpp.read_text()) == (before, True)


def test_a_broken_file_stops_everything(mix):
    mix.define().put(BINARY, '{"op_type": ')
    mix.add_bfloat16()
    assert "not valid JSON" in mix.refused()


def test_a_new_soc_gets_the_files_that_the_others_have(mix):
    binary, key = put_binary(mix.define()), mix.put(KEY, "[Mix]\ndefault=1\n")
    before = mix.files()
    mix.edit("[ascend910b]", "[ascend910b, ascend950]")
    mix.generate()
    new = {path.name: data for path, data in mix.files().items() if path not in before}
    assert new == {binary.name: before[binary], key.name: before[key]}


def test_absent_files_stay_absent_until_asked_for(mix):
    mix.define().edit("[ascend910b]", "[ascend910b, ascend950]")
    mix.generate()
    assert len(mix.files()) == 2
    mix.generate("--create", "proto")
    assert sorted(path.name for path in mix.files()) == ["mix.yaml", "mix_def.cpp", "mix_proto.h"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"[mix]\ndefault=1", b"[Mix]\ndefault=1"),
        (b"[Add]\r\ndefault=1", b"[Add]\r\ndefault=1\r\n[Mix]\r\ndefault=0\r\n"),
    ],
)
def test_the_ini_gets_its_section(mix, before, after):
    path = mix.define().put(KEY, before)
    mix.generate()
    assert path.read_bytes() == after


def test_the_readme_is_pointed_at_and_not_edited(mix):
    table = "# Mix\n\n| 产品 | 是否支持 |\n|---|---|\n| Ascend 950PR/Ascend 950DT | × |\n"
    path = mix.define().put("README.md", table)
    mix.edit("[ascend910b]", "[ascend910b, ascend950]")
    result = mix.run()
    assert (result.exit_code, path.read_text()) == (0, table)
    assert "README.md:5" in result.output


def test_a_new_first_attribute_goes_ahead_of_one_among_the_tensors(mix):
    mix.define(configs='Attr("b").Int(); AICore().AddConfig("ascend910b");')
    path = put_proto(mix)
    path.write_text(path.read_text().replace("  .OUTPUT", "  .REQUIRED_ATTR(b, Int)\n  .OUTPUT"))
    mix.edit("attrs:\n", "attrs:\n  - {name: a, type: int}\n")
    assert mix.generate(path=path) == ["+  .REQUIRED_ATTR(a, Int)"]


def test_a_prototype_that_cannot_be_followed_holds_nothing_up(mix):
    put_proto(mix.define(), more="#ifdef X\n  .ATTR(a, Int, 0)\n#endif\n")
    mix.add_bfloat16()
    result = mix.run()
    assert (result.exit_code, "DT_BF16" in mix.cpp.read_text()) == (0, True)
    assert "warning[edit-by-hand]" in result.output


def test_overruling_a_default_that_differed_already_is_said(mix):
    mix.define(configs='Attr("a").AttrType(OPTIONAL).Int(); AICore().AddConfig("ascend910b");')
    path = put_proto(mix, more="  .ATTR(a, Type, DT_INT8)\n")
    assert "warning[settled-by-spec]" in mix.run().output
    assert ".ATTR(a, Type, DT_FLOAT)" in path.read_text()


def test_a_file_with_its_own_keys_is_not_pruned(mix):
    entries = [entry(dtype, dtype, simplified_key="diy") for dtype in ("float16", "float32")]
    path = put_binary(mix.define(), *entries)
    before = path.read_bytes()
    mix.edit("[float16, float32]", "[float16]")
    assert "cannot tell which entries are now spare" in mix.run("--force").output
    assert path.read_bytes() == before


def test_the_kernels_of_a_soc_under_a_condition_are_pointed_at(mix):
    configs = (
        'AICore().AddConfig("ascend950");\n#ifdef A2\nAICore().AddConfig("ascend910b");\n#endif'
    )
    put_binary(mix.define(configs=configs))
    mix.add_bfloat16()
    assert "ascend910b is registered under an #if" in mix.run().output


def test_a_leftover_of_another_op_is_not_made_over(mix):
    put_binary(mix.define())
    text = json.dumps({"op_type": "Old", "op_list": [entry("Old_a", "float16")]})
    leftover = mix.put("op_host/config/ascend910b/old_binary.json", text)
    mix.add_bfloat16()
    assert mix.run().exit_code == 0
    assert leftover.read_text() == text


def test_ops_that_share_a_header_each_edit_it(mix):
    mix.define().put("op_host/twin_def.cpp", mix.cpp.read_text().replace("Mix", "Twin"))
    chain = (
        "REG_OP(Mix).INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT}))\n"
        ".OUTPUT(y, TensorType({DT_FLOAT16, DT_FLOAT})).OP_END_FACTORY_REG(Mix)\n"
    )
    header = mix.put("op_graph/both_proto.h", chain + chain.replace("Mix", "Twin"))
    mix.add_bfloat16()
    mix.put("twin.yaml", mix.spec.read_text().replace("Mix", "Twin"))
    mix.generate()
    assert header.read_text().count("DT_BF16") == 4
