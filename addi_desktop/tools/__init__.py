"""The tools that models can call: YAML files and built-in functions, behind one interface and in one registry."""
