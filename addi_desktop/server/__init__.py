"""The HTTP surface, on 127.0.0.1 only."""
