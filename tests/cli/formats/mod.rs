//! Plans as people and agents write them.
