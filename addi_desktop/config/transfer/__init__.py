"""Import and export: `read` opens a file, `extension` and `vscode` convert it, `merge` applies it, `write` exports."""
