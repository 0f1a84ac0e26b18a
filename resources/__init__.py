"""Icons, fonts and example data, installed as `gdstudio.resources`."""
