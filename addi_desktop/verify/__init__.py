"""Verify & Detect: asks a model what it can do, through the pipeline that VS Code's requests take."""
