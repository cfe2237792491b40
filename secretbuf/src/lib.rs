//! Keys and passwords in locked memory that is wiped on every exit.
