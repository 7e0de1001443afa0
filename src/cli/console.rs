//! Standard output and standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};

use anstream::AutoStream;
use anyhow::{Context, Result};
use clap::ColorChoice;

use crate::cli::args::Global;
use crate::common::words::shortened;
use crate::finding::Diagnostic;
use crate::report::{self, ERROR, TextOptions, WARNING, safe};

/// Errors in expectations files, each at its place.
#[derive(Debug)]
pub struct Mistakes(pub Vec<Diagnostic>);

impl Mistakes {
    /// For those of a file in an earlier commit, which nobody can mend.
    pub fn remark_on_base(&self) -> String {
        format!("{} has mistakes, so today's entries are not compared with it", self.0[0].place.file.name)
    }
}

impl std::fmt::Display for Mistakes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an expectations file has mistakes")
    }
}

impl std::error::Error for Mistakes {}

#[derive(Clone, Copy)]
pub struct Console {
    pub options: TextOptions,
    pub error_options: TextOptions,
}

impl Console {
    pub fn new(global: &Global) -> Self {
        let options = |automatic, size: Option<(terminal_size::Width, _)>| TextOptions {
            has_colour: global.color == ColorChoice::Always
                || global.color == ColorChoice::Auto && automatic != anstream::ColorChoice::Never,
            width: size.map(|(width, _)| width.0.into()),
            is_verbose: global.verbose,
        };
        Self {
            options: options(
                AutoStream::choice(&io::stdout()),
                terminal_size::terminal_size_of(io::stdout()),
            ),
            error_options: options(
                AutoStream::choice(&io::stderr()),
                terminal_size::terminal_size_of(io::stderr()),
            ),
        }
    }

    /// A reader that has gone away is no error, so the exit code still gives the result.
    pub fn print(self, text: impl AsRef<[u8]>) -> Result<()> {
        let mut output = AutoStream::always(io::stdout().lock());
        match output.write_all(text.as_ref()).and_then(|()| output.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("cannot write the output"),
        }
    }

    /// Writes finished text to standard error.
    pub fn tell(self, text: &str) {
        _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
    }

    pub fn warn(self, message: &str) {
        self.tell(&safe::log(format!(
            "{} {}\n",
            self.error_options.paint(WARNING, "warning:"),
            safe::line(message)
        )));
    }

    pub fn note(self, message: &str) {
        self.tell(&safe::log(format!("note: {}\n", safe::line(message))));
    }

    /// Prints what each site has to say, and goes on past one that fails. The last failure is returned.
    pub fn print_each(self, outcomes: impl Iterator<Item = Result<Vec<String>>>) -> Result<()> {
        let mut failure = None;
        for outcome in outcomes {
            match outcome {
                Ok(lines) => self.print(safe::lines(lines))?,
                Err(error) => failure.replace(error).iter().for_each(|earlier| self.error(earlier)),
            }
        }
        failure.map_or(Ok(()), Err)
    }

    pub fn error(self, error: &anyhow::Error) {
        let text = if let Some(Mistakes(mistakes)) = error.downcast_ref() {
            mistakes
                .iter()
                .map(|mistake| report::annotated(mistake, self.error_options))
                .collect::<Vec<_>>()
                .join("\n")
        } else {
            let lines: Vec<String> =
                format!("{error:#}").split("\nhelp: ").map(|line| safe::line(line).into_owned()).collect();
            format!("{} {}\n", self.error_options.paint(ERROR, "error:"), lines.join("\nhelp: "))
        };
        self.tell(&safe::log(text));
    }

    /// Shows `status` on a terminal until the result is dropped.
    pub fn progress(self, status: &str) -> StatusLine {
        let width = self.error_options.width.filter(|_| io::stderr().is_terminal());
        width.inspect(|width| {
            self.tell(&format!("{CLEAR_LINE}{}", shortened(&safe::line(status), width.saturating_sub(2))))
        });
        StatusLine(width.map(|_| self))
    }
}

const CLEAR_LINE: &str = "\r\x1B[K";

pub struct StatusLine(Option<Console>);

impl Drop for StatusLine {
    fn drop(&mut self) {
        self.0.inspect(|console| console.tell(CLEAR_LINE));
    }
}

/// Prints help, or a usage error, which repeats the arguments.
pub fn usage(usage: &clap::Error) {
    let text = usage.render().to_string();
    let harmless = safe::lines(text.lines());
    _ = if harmless == text { usage.print() } else { io::stderr().write_all(harmless.as_bytes()) };
}
