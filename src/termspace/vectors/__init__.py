"""What else the geometry gives: feedback, joins, near-duplicates and clustering."""
