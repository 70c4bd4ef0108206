"""The one path to a model: a client's request goes in, and the events of a reply come out."""
