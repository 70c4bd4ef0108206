"""A reply's last step to a client of Messages or Responses: the provider's own payloads, or encoded events. No I/O."""
