"""Tools: one protocol and one registry for YAML files and built-in functions."""
