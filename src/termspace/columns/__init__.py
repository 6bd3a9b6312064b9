"""Metadata: its values, a column for each field, and the filters that read them."""
