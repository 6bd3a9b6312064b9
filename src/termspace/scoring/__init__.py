"""Weights to the top k. Start at _term_at_a_time.pyx and _heap.pxd: all else only saves time."""
