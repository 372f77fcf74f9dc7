"""Small pieces of English that messages share."""

from collections.abc import Iterable


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], conjunction: str = "and", most: int = 12) -> str:
    """`a, b and c`, cut short with `and 5 more` past `most` items."""
    words = list(items)
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def quoted(names: Iterable[str], conjunction: str = "and") -> str:
    return listed((f"`{name}`" for name in names), conjunction)


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a slip for, ignoring letter case."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word[:100].lower(), by_lower, n=1, cutoff=0.65)
    return by_lower[matches[0]] if matches else None
