"""Documents as vectors: neighbours, joins, near-duplicates and clusters."""
