"""Finds VS Code installations and edits their files."""
