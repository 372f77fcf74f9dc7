"""Every rule, as data. Each module here holds the rules of one part of opspec."""

from functools import cache

from opspec.findings import Rule


@cache
def rule_groups() -> dict[str, tuple[Rule, ...]]:
    """The rules under the title (first docstring line) of their module."""
    import importlib
    import pkgutil

    modules = [
        importlib.import_module(f"{__name__}.{found.name}")
        for found in pkgutil.iter_modules(__path__)
    ]
    return {
        (module.__doc__ or "").partition("\n")[0].rstrip("."): tuple(
            value for value in vars(module).values() if isinstance(value, Rule)
        )
        for module in modules
    }


def all_rules() -> dict[str, Rule]:
    return {rule.name: rule for rules in rule_groups().values() for rule in rules}
