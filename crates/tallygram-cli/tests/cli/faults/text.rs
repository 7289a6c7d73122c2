//! Text from phones, word processors and scripts without spaces.
