//! Models that change while in use, and outputs that must be whole.
