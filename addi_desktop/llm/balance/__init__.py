"""What is left on a provider's account."""
