//! `robotslint tidy`.

use super::outcome::Outcome;
use crate::cli::context::Context;

#[derive(Debug, clap::Args)]
pub struct TidyArgs {}

impl TidyArgs {
    /// The arguments that may be URLs.
    pub fn named(&self) -> Vec<std::path::PathBuf> {
        Vec::new()
    }
}

pub fn run(_: &Context, _: &TidyArgs) -> anyhow::Result<Outcome> {
    anyhow::bail!("not written yet")
}
