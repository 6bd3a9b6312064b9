"""`Searcher`, an immutable view of an index, and what it gives: hits, explanations, snippets."""
