"""Shards on Dask that score like one index. docs/distributed.md is the guide."""

from termspace._base.extras import needs_extra

with needs_extra("distributed"):
    from termspace.distributed.sharded import ShardedIndex

__all__ = ["ShardedIndex"]
