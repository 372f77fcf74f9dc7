"""Each module defines `measure(setup: Setup) -> Iterator[Comparison]`."""
