//! Labels that hold structure.
