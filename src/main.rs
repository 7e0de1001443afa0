//! The `robotslint` command.

fn main() -> std::process::ExitCode {
    robotslint::run(std::env::args_os())
}
