"""Import and export: `read` opens a file, `extension` converts its records, `merge` applies them."""
