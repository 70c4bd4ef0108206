"""How a model's requests must be shaped: known beforehand from a profile, or learned from a rejection."""
