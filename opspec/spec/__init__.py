"""The reader of YAML specs."""
