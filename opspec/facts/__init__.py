"""Facts about SoCs, dtypes, formats and the OpDef API, each kept once."""
