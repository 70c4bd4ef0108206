"""Addi's side of the companion extension: packing and installing it, and the link to the editor's windows."""
