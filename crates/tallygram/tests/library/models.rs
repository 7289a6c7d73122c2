//! Models of any kind, from files and from bytes.
