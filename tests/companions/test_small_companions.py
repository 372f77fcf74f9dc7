"""simplified_key.ini, the README, ascendc_config.json and CMakeLists.txt."""

import pytest

from opspec.companions.cmake import aclnn_mode
from opspec.config import Config

A2 = "<term>Atlas A2 训练系列产品/Atlas A2 推理系列产品</term> | √"
ENTRY = '{"name": "Blend", "compute_units": ["ascend910b", "ascend950"], "auto_sync": true},'
FOLDERS = '"arch35" "arch35"'


def second(socs, auto_sync):
    return f'{ENTRY}\n{{"name": "Blend", "compute_units": ["{socs}"], "auto_sync": {auto_sync}}},'


@pytest.mark.parametrize(
    ("file", "old", "new", "rule", "underlined", "soc"),
    [
        ("key", "[Blend]", "[BLEND]", "simplified-key-section", "BLEND", "ascend950"),
        ("key", "[Blend]", ";[Blend]", "simplified-key-section", ";", "ascend950"),
        ("key", "default", "key_mode", "simplified-key-unused", "key_mode", "ascend950"),
        ("readme", A2, A2.replace("√", "×"), "readme-crossed-out", "×", "ascend910b"),
        ("readme", A2, "**Atlas800I A2推理产品** |x", "readme-crossed-out", "x", "ascend910b"),
        ("readme", "DT</term> | √", "DT</term> | ✗", "readme-crossed-out", "✗", "ascend950"),
        ("cmake", FOLDERS, '"arch35"', "cmake-list-length", "mc62", None),
        ("cmake", FOLDERS, '"a;b" c', "cmake-list-length", "c", None),
        ("cmake", "ascend950", "ascend910_95", "cmake-soc-name", "ascend910_95", "ascend950"),
        ("cmake", "mc62", "kirinx9030", "cmake-soc-name", "kirinx9030", "kirinx9030"),
        ("kernel cmake", "ascend910b", "Ascend950", "cmake-soc-name", "Ascend950", "Ascend950"),
    ],
)
def test_faults(repo, file, old, new, rule, underlined, soc):
    repo.edit(file, old, new)
    finding = repo.only(rule, file)
    assert (finding.op, finding.soc) == ("Blend", soc)
    assert repo.underlined(finding.span) == underlined
    assert finding.related[0].span.path.endswith("blend_def.cpp")


@pytest.mark.parametrize(
    ("auto_sync", "rule"),
    [
        ("false", "ascendc-config-conflict"),
        ('{"ascend950": false}', "ascendc-config-conflict"),
        ("true", "ascendc-config-duplicate"),
        ('{"ascend910b": false}', "ascendc-config-duplicate"),
    ],
)
def test_two_entries_for_one_soc(repo, auto_sync, rule):
    repo.edit("config", ENTRY, second("ascend950", auto_sync))
    finding = repo.only(rule, "config")
    assert (finding.op, finding.soc) == ("Blend", "ascend950")
    assert (finding.span.line, finding.related[0].span.line) == (3, 2)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("key", "default=0", "  ascend950 = 1"),
        ("key", "[Blend]", "[Other]\ndefault=1\n[Blend]"),
        ("readme", A2, "Atlas A2 训练系列产品 | × |\n| Atlas A2 推理系列产品 | √"),
        ("readme", A2, "Atlas 200/300/500 推理产品 | ×"),
        ("readme", A2, "Atlas A2 训练系列产品 | 仅限 float16"),
        ("readme", "# Blend", "<!--\n| Ascend 950PR | × |\n-->\n```\n| Ascend 950PR | × |\n```"),
        ("config", ENTRY, ""),
        ("config", ENTRY, second("kirinx90", "false")),
        ("cmake", FOLDERS, '"arch35;arch35"'),
        ("cmake", FOLDERS, '"${ROOT}/a" # b c\n #[[ d\n e ]] "."'),
        ("cmake", FOLDERS, "${FROM_THE_PARENT}"),
        ("cmake", FOLDERS, "a)\nlist(APPEND SUPPORT_TILING_DIR b"),
        ("cmake", FOLDERS, "a)\nif(NEW)\nset(SUPPORT_TILING_DIR a b c)\nendif("),
        ("cmake", "# 芯片", "set(UNUSED_COMPUTE_UNIT bogus)\n#"),
    ],
)
def test_normal_variations(repo, file, old, new):
    repo.edit(file, old, new)
    assert repo.rules() == []


def test_an_html_support_table(repo):
    rows = "<tr>\n<th>产品</th><th>是否支持</th></tr>\n<tr>\n<td><term>Ascend 950PR </term></td>\n"
    repo.write("readme", f'<table>\n{rows}<td style="text-align:center">×</td>\n</tr></table>')
    assert repo.underlined(repo.only("readme-crossed-out", "readme").span) == "×"


def test_a_comment_between_rows_does_not_end_the_table(repo):
    repo.edit("readme", f"| {A2}", f'<!-- npu="A2" -->\n| {A2.replace("√", "×")}')
    repo.only("readme-crossed-out", "readme")


def test_a_former_soc_name_has_the_same_product(repo):
    repo.edit("def", "ascend950", "ascend910_95")
    repo.edit("cmake", "ascend950", "ascend910_95")
    repo.edit("readme", "DT</term> | √", "DT</term> | ×")
    repo.path("binary").parent.rename(repo.path("binary").parent.with_name("ascend910_95"))
    assert repo.only("readme-crossed-out", "readme").soc == "ascend910_95"


def test_a_support_table_in_gbk_is_not_a_pass(repo):
    repo.write("readme", repo.text("readme").encode("gbk"))
    assert "not in UTF-8" in repo.only("malformed-companion", "readme").message


def test_extra_socs_are_known(repo):
    repo.edit("cmake", "mc62", "ascend999")
    repo.edit("key", "default", "ascend999")
    assert repo.rules(config=Config(extra_socs=("ascend999",))) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("config", "false}", "false},", "not valid JSON"),
        ("config", '"name": "Blend"', '"op": "Blend"', "`[0].name` must be a string"),
        ("config", '["ascend950"]', '"ascend950"', "`[1].compute_units` must be a list"),
        ("cmake", "TRUE)", "TRUE", "never closed"),
        ("cmake", "TRUE)", "TRUE))", "closes nothing"),
        ("cmake", "# 芯片", "set(A a)\n" + "set(A ${A} ${A})\n" * 40 + "#", "limit of 100,000"),
    ],
    ids=range(6),
)
def test_malformed_files(repo, file, old, new, said):
    repo.edit(file, old, new)
    assert said in repo.only("malformed-companion", file).message


@pytest.mark.parametrize(
    ("arguments", "mode"),
    [
        ("OPTYPE blend ACLNNTYPE aclnn", "aclnn"),
        ("OPTYPE mixer ACLNNTYPE aclnn_exclude", "aclnn_exclude"),
        ("OPTYPE mixer blend ACLNNTYPE aclnn aclnn_inner", "aclnn_inner"),
        ("OPTYPE mixer stirrer ACLNNTYPE aclnn aclnn_inner", None),
        ("OPTYPE blend ACLNNTYPE ${MODE}", None),
        ("OPTYPE blend ACLNNTYPE aclnn (", None),
        ("OPTYPE blend", None),
    ],
)
def test_aclnn_mode(repo, arguments, mode):
    repo.path("cmake").unlink()
    repo.write("math/blend/op_host/CMakeLists.txt", f"add_modules_sources({arguments})")
    assert aclnn_mode("math/blend", "Blend") == mode


def test_aclnn_mode_of_an_older_build(repo):
    repo.write("cmake", "target_sources(op_host_aclnnExc PRIVATE\n  blend_def.cpp\n)")
    assert aclnn_mode("math/blend", "Blend") == "aclnn_exclude"


def test_a_mark_in_gbk_is_not_a_pass(repo):
    repo.write("readme", "| a | b |\n|-|-|\n| Ascend 950PR/Ascend 950DT | × |\n".encode("gbk"))
    assert "not in UTF-8" in repo.only("malformed-companion", "readme").message


def test_another_table_in_gbk_is_no_fault(repo):
    repo.write("readme", "| 项目 | 说明 |\n|-|-|\n| Ascend C 算子 | 混合 |\n".encode("gbk"))
    assert repo.rules() == []
