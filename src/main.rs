use std::process::ExitCode;

fn main() -> ExitCode {
    promela_weave::run(std::env::args_os())
}
