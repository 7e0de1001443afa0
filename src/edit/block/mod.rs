//! Edits that give some URLs a verdict, and are proved to do nothing else.
