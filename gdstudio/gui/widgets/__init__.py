"""Small controls that know nothing about runs."""
