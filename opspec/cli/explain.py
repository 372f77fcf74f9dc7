import click

from opspec.cli import options
from opspec.errors import UsageError
from opspec.phrases import closest


def _complete_rule(ctx: click.Context, param: click.Parameter, prefix: str) -> list[str]:
    from opspec.rules import all_rules

    return [name for name in all_rules() if name.startswith(prefix)]


@click.command("explain")
@click.argument("name", metavar="[RULE]", required=False, shell_complete=_complete_rule)
@options.output_format_option("full", "json", "markdown")
def command(name: str | None, output_format: str) -> None:
    """Say what a rule means, with an example, or list the rules."""
    import json

    from opspec.report import rule_texts
    from opspec.rules import all_rules, rule_groups

    rules = all_rules()
    if name and name not in rules:
        likely = closest(name, rules)
        help = f"did you mean `{likely}`?" if likely else "`opspec explain` lists them"
        raise UsageError(f"there is no rule `{name}`", help)
    if output_format == "json":
        chosen = [rules[name]] if name else rules.values()
        click.echo(json.dumps([rule._asdict() for rule in chosen], indent=2))
    elif output_format == "markdown":
        click.echo(
            rule_texts.markdown(rules[name]) if name else rule_texts.reference(rule_groups())
        )
    else:
        click.echo(rule_texts.plain(rules[name]) if name else rule_texts.index(rule_groups()))
