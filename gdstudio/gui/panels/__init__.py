"""The groups of controls around the plots."""
