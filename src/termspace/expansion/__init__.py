"""Longer queries: relevance feedback and synonyms."""
