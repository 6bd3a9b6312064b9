"""Exact, fast TF-IDF, BM25 and vector space search."""
