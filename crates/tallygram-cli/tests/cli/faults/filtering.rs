//! Filtering by several models, and folders of shards.
