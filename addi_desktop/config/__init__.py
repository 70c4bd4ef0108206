"""Providers, models and settings: their types, where they are stored, and their secrets."""
