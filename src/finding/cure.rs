//! What to do about a finding. A check proposes, and `edit::cures` offers only what passes a trial.

use std::sync::Arc;

use crate::common::file::{Edit, File};
use crate::common::words::shell_word;
use crate::common::yaml::Item;

/// Which fixes may be applied unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// Meant to change no verdict for Google. The prover confirms that before it is applied.
    Safe,
    /// It changes verdicts, as its finding advises.
    Unsafe,
}

/// Edits to robots.txt.
#[derive(Clone, Debug)]
pub struct Fix {
    pub file: Arc<File>,
    pub edits: Vec<Edit>,
    /// `None` if it is only shown, and no flag applies it.
    pub safety: Option<Safety>,
}

impl Fix {
    /// The edits, with the file's own line ends.
    pub fn native_edits(&self) -> Vec<Edit> {
        let native =
            |edit: &Edit| Edit::new(edit.span.clone(), edit.text.replace('\n', self.file.line_end()));
        self.edits.iter().map(native).collect()
    }
}

/// A change to the expectations file.
#[derive(Clone, Debug)]
pub struct YamlFix {
    pub edit: YamlEdit,
    pub instruction: String,
    /// What to paste, laid out to fit the file.
    pub text: Option<String>,
}

#[derive(Clone, Debug)]
pub enum YamlEdit {
    Add(Item),
    Replace(Edit),
}

/// A run of `robotslint accept`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AcceptCommand {
    /// What it must be given to see the same sites and baselines, each word after a space.
    pub flags: String,
    /// Lines that it would not sign unless they are named.
    pub only: Vec<String>,
}

impl std::fmt::Display for AcceptCommand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "robotslint accept --reason TEXT{}", self.flags)?;
        self.only.iter().try_for_each(|line| write!(f, " --only {}", shell_word(line)))
    }
}

/// Steps to take together. One with only `help` is advice on something that we cannot edit.
#[derive(Clone, Debug, Default)]
pub struct Cure {
    /// The fix in words.
    pub help: Option<String>,
    pub fix: Option<Fix>,
    pub yaml: Option<YamlFix>,
    pub accept: Option<AcceptCommand>,
}

impl Cure {
    pub fn of_yaml(yaml: YamlFix) -> Self {
        Self { yaml: Some(yaml), ..Self::default() }
    }

    pub fn can_be_tried(&self) -> bool {
        self.fix.is_some() || self.yaml.is_some() || self.accept.is_some()
    }

    /// All its steps in one sentence, if it has any.
    pub fn advice(&self) -> Option<String> {
        let yaml = self.yaml.as_ref().map(|yaml| yaml.instruction.clone());
        let accept = self.accept.as_ref().map(|command| format!("run `{command}`"));
        [self.help.clone(), yaml, accept]
            .into_iter()
            .flatten()
            .reduce(|first, next| format!("{first}; then {next}"))
    }
}
