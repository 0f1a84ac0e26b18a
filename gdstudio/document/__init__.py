"""The open project and its history of edits."""
