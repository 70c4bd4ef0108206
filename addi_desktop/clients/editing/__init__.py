"""Sets keys in another program's JSON or TOML file, and takes them back, leaving every other byte as it is."""
