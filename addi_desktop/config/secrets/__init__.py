"""Keys and secret headers: where they rest, and how they are kept out of the config."""
