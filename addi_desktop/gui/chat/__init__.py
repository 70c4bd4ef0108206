"""The Chat page: a front end for the agent, with the saved chats, the transcript and the prompt box."""
