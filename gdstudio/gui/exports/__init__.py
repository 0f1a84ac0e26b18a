"""Pictures, films and reports of what the window shows."""
