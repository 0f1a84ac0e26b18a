"""A lesson in the window: its card, its controls and its editor."""
