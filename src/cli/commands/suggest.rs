//! `robotslint suggest`.

use super::outcome::Outcome;
use crate::cli::context::Context;

#[derive(Debug, clap::Args)]
pub struct SuggestArgs {}

impl SuggestArgs {
    /// The arguments that may be URLs.
    pub fn named(&self) -> Vec<std::path::PathBuf> {
        Vec::new()
    }
}

pub fn run(_: &Context, _: &SuggestArgs) -> anyhow::Result<Outcome> {
    anyhow::bail!("not written yet")
}
