//! `robotslint block`.

use super::outcome::Outcome;
use crate::cli::context::Context;

#[derive(Debug, clap::Args)]
pub struct BlockArgs {}

impl BlockArgs {
    /// The arguments that may be URLs.
    pub fn named(&self) -> Vec<std::path::PathBuf> {
        Vec::new()
    }
}

pub fn run(_: &Context, _: &BlockArgs, _: &crate::cli::args::Global) -> anyhow::Result<Outcome> {
    anyhow::bail!("not written yet")
}
