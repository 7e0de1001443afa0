//! Reads a served site by following its links.
