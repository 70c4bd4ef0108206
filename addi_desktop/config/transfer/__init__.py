"""Import and export: `read` opens a file, `extension` and `editor` convert it, `merge` applies it, `write` exports."""
