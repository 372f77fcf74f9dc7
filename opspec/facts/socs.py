"""The SoC registry: table names, and every other name that people know them by."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import NamedTuple

from opspec.errors import UsageError
from opspec.phrases import closest, listed


class Soc(NamedTuple):
    name: str  # as in AddConfig and in the table's file name
    chips: tuple[str, ...] = ()  # `*` stands for any model number
    aliases: tuple[str, ...] = ()
    former_name: str | None = None
    products: tuple[str, ...] = ()  # as a README's support table names them


def _models(family: str, models: str) -> tuple[str, ...]:
    return tuple(family + model for model in models.split())


SOCS = {
    soc.name: soc
    for soc in (
        Soc(
            "ascend910",
            _models("Ascend910", "A B ProA ProB PremiumA"),
            aliases=("910A",),
            products=("Atlas 训练系列产品",),
        ),
        Soc(
            "ascend910b",
            _models("Ascend910B", "1 2 2C 3 4 4-1"),
            aliases=("A2",),
            products=(
                "Atlas A2 训练系列产品",
                "Atlas A2 推理系列产品",
                "Atlas 800I A2 推理产品",
                "A200I A2 Box 异构组件",
            ),
        ),
        Soc(
            "ascend910_93",
            _models("Ascend910_93", "61 62 72 81 82 91 92"),
            aliases=("A3", "910C"),
            products=("Atlas A3 训练系列产品", "Atlas A3 推理系列产品"),
        ),
        Soc(
            "ascend950",
            ("Ascend950PR_*", "Ascend950DT_*", "Ascend910_9599"),
            aliases=("A5", "Ascend950PR", "Ascend950DT"),
            former_name="ascend910_95",
            products=("Ascend 950PR", "Ascend 950DT", "昇腾910_95 AI处理器"),
        ),
        Soc(
            "ascend310p",
            _models("Ascend310P", "1 3 5 7 3Vir01 3Vir02 3Vir04 3Vir08"),
            aliases=("310P",),
            products=("Atlas 推理系列产品", "Atlas 推理系列加速卡产品", "Atlas 310P 推理系列产品"),
        ),
        Soc(
            "ascend310b",
            _models("Ascend310B", "1 2 3 4"),
            aliases=("310B",),
            products=("Atlas 200I/500 A2 推理产品",),
        ),
        Soc("ascend350", _models("Ascend350_", "354f 355e")),
        Soc(
            "kirinx90",
            ("KirinX90",),
            products=("Kirin X90 处理器系列产品", "Atlas Kirin X90 处理器系列产品"),
        ),
        Soc(
            "kirin9030",
            ("Kirin9030",),
            products=("Kirin 9030 处理器系列产品", "Atlas Kirin 9030 处理器系列产品"),
        ),
        Soc("mc62", ("MC62*",), former_name="mc62cm12a"),
        Soc("ascend610lite", ("Ascend610Lite",)),
        Soc("bs9sx1a", ("BS9SX1AA",)),
        # A table in its own right wherever a repository has not taken the new name.
        Soc("ascend910_95"),
        *map(Soc, ("ascend910_55", "ascend910_96", "ascend610", "ascend630")),
        *map(Soc, ("ascend031", "ascend035", "bs9sx2a", "mc61am21a")),
    )
}
_NEW_NAMES = {soc.former_name: soc.name for soc in SOCS.values() if soc.former_name}
BOTH_MEANINGS_OF_910B = (
    "the chip Ascend910B belongs to the SoC `ascend910`, "
    "while the SoC `ascend910b` is Atlas A2 (chips Ascend910B1 to Ascend910B4)"
)


def is_ambiguous(name: str) -> bool:
    return name != "ascend910b" and name.lower() in ("ascend910b", "910b")


def is_known(name: str, extra: Collection[str] = ()) -> bool:
    """Whether a definition may name this SoC."""
    return name in SOCS or name in _NEW_NAMES or name in extra


def current_name(name: str) -> str:
    """The name that a SoC has today. For comparing only: a table is never renamed."""
    return _NEW_NAMES.get(name, name)


def resolve_soc(name: str, extra: Collection[str] = ()) -> str:
    """The table that a user means by a table, chip or former name. `extra` are further tables."""
    if name in SOCS or name in extra:
        return name
    if is_ambiguous(name):
        raise UsageError(
            f"`{name}` is ambiguous: {BOTH_MEANINGS_OF_910B}",
            "write `ascend910` or `ascend910b`, in lower case, or a chip such as Ascend910B3",
        )
    if found := _by_other_name(name, extra):
        return found
    likely = suggest_soc(name, extra)
    advice = f"did you mean `{likely}`?" if likely else f"the SoCs are {listed(SOCS, most=30)}."
    raise UsageError(f"`{name}` is not a SoC or a chip", f"{advice} {how_to_add(name)}")


def suggest_soc(name: str, extra: Collection[str] = ()) -> str | None:
    return _by_other_name(name, extra) or closest(name, [*SOCS, *extra])


def how_to_add(name: str) -> str:
    return f'For a new SoC, put `extra-socs = ["{name}"]` in opspec.toml'


def _by_other_name(name: str, extra: Collection[str]) -> str | None:
    word = name.lower()
    for soc in (*SOCS.values(), *map(Soc, extra)):
        if current_name(word) == soc.name.lower():
            return soc.name
    for soc in SOCS.values():
        if any(fnmatchcase(word, other.lower()) for other in soc.chips + soc.aliases):
            return soc.name
    return None
