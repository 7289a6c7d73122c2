//! A document's features as hashes.
