"""The tray icon and the window."""
