//! What `block` and `tidy` share: a file that is edited in steps, and the proof that nothing else moved.

pub mod directives;
pub mod proof;
pub mod refusal;
pub mod urls;
pub mod working_copy;
