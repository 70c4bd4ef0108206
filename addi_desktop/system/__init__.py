"""All that depends on the operating system: files, locks, watching, processes, logs and garbage collection."""
