"""The Tools page: the tools by workspace with their switches, an editor for them, and a panel to run one."""
