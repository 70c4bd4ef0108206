"""Keeps the config in a folder that another program syncs, and merges what arrives there."""
