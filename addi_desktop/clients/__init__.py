"""The agents whose files Addi edits, so that they call it."""
