//! The top of `--help`, which lists the commands by job.

use anstyle::Style;
use clap::Command;

const JOBS: [(&str, &[&str]); 5] = [
    ("Guard a site", &["init", "check", "accept", "verify", "snapshot"]),
    ("See what a file does", &["diff", "test", "crawlers"]),
    ("Edit it", &["block", "tidy", "suggest"]),
    ("Look things up", &["explain", "schema"]),
    ("Set up a shell", &["completions"]),
];

/// clap has one heading for all commands, so the list is written here.
pub fn grouped(grammar: Command) -> Command {
    let (heading, name) = (Style::new().bold().underline(), Style::new().bold());
    let mut list = String::new();
    for (job, commands) in JOBS {
        list += &format!("{heading}{job}:{heading:#}\n");
        for command in commands.iter().filter_map(|name| grammar.find_subcommand(name)) {
            let about = command.get_about().map_or_default(ToString::to_string);
            list += &format!("  {name}{:<12}{name:#} {about}\n", command.get_name());
        }
        list.push('\n');
    }
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options of `check`:{heading:#}\n{{positionals}}\n{{options}}{{after-help}}"
    );
    grammar.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_has_a_job() {
        let mut listed: Vec<&str> = super::JOBS.iter().flat_map(|(_, commands)| *commands).copied().collect();
        let grammar = crate::cli::args::Cli::command();
        let mut all: Vec<&str> = grammar.get_subcommands().map(clap::Command::get_name).collect();
        listed.sort_unstable();
        all.sort_unstable();
        assert_eq!(listed, all);
    }
}
