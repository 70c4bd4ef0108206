"""The agent loop, what it tells the model, and its saved chats."""
