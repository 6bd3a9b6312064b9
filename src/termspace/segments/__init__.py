"""Segments, with their ids, stored text and deletions; and snapshots of several."""
