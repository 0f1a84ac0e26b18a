"""Reading a student's steps."""

from gdstudio.files.steps.reading import parse_steps, read_steps

__all__ = ["parse_steps", "read_steps"]
