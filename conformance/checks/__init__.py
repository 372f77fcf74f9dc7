"""Each module defines `check(places: Places) -> Iterator[Outcome]`."""
