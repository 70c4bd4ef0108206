"""The stages that read a reply's events and may change them."""
