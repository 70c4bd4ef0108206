"""The one path to a model: an OpenAI Chat body goes in, and typed events come out."""
