"""Query values, the parser, and the documents that match them."""
