"""YAML tools: GitHub composite actions, read, checked and run."""
