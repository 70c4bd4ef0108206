"""Request records and their totals, in SQLite. They hold no prompt or reply text."""
