"""Weights to the top k: compiled accumulation, pruning and selection. Knows no formula."""
