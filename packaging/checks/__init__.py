"""Checks of the finished installers. check.py runs them."""
