"""Lessons: the built-in ones, moving through and writing scenes, goals, and scene text."""
