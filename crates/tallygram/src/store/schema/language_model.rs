//! What a language model stores of itself.
