"""Turns a request into attempts: the first, and those that retry or repair it."""
