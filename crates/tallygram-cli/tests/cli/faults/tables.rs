//! Separated values, plain text, encodings and pipes.
