use std::process::ExitCode;

// sxd-xpath makes a few small allocations for each element that it tests.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    promela_weave::run(std::env::args_os())
}
