"""Terms to immutable segments of typed arrays; merging; snapshots of live documents."""
