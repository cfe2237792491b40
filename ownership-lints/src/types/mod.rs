//! Facts about types.
