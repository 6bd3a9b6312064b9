"""Input to segments, and segments to a folder: inverting, merging, building and saving."""
