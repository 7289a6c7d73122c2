//! ARPA files as other toolkits and recipes leave them.
