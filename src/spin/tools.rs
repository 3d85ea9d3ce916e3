//! Finds Spin and the C compilers.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Package;
use super::process;
use crate::source::Diagnostic;

pub struct Tools {
    pub spin: PathBuf,
    /// Compiles in milliseconds, and makes a slower pan.
    pub quick: Option<PathBuf>,
    pub optimising: Option<PathBuf>,
}

fn find(name: &Path) -> Option<PathBuf> {
    std::path::absolute(which::which(name).ok()?).ok()
}

/// Spot's translator of formulas. It is looked for only when Spin has trouble with one.
pub(super) fn spot() -> Option<PathBuf> {
    find(Path::new("ltl2tgba"))
}

impl Tools {
    /// With a `compiler`, no other is used.
    pub fn find(compiler: Option<&Path>) -> Result<Self, Diagnostic> {
        let missing = |what: &str, package: Package| {
            Diagnostic::error(format!("cannot find {what} on the PATH")).note(package.hint())
        };
        let spin = find(Path::new("spin")).ok_or_else(|| missing("`spin`", Package::Spin))?;
        let (quick, optimising) = match compiler {
            Some(name) => (
                None,
                Some(find(name).ok_or_else(|| {
                    Diagnostic::error(format!("cannot find the compiler `{}`", name.display()))
                })?),
            ),
            None => (
                find(Path::new("tcc")),
                ["gcc", "cc", "clang"].iter().find_map(|name| find(Path::new(name))),
            ),
        };
        quick
            .as_ref()
            .or(optimising.as_ref())
            .ok_or_else(|| missing("a C compiler", Package::Compiler))?;
        Ok(Self { spin, quick, optimising })
    }

    /// Unlike the stamp, it is the same on each machine with these tools.
    pub fn versions(&self) -> String {
        let version = |(tool, flag): (&PathBuf, &str)| {
            let mut command = Command::new(tool);
            command.arg(flag).env("LC_ALL", "C");
            let output = process::output(command);
            let printed = output.map(|output| output.stdout).unwrap_or_default();
            String::from_utf8_lossy(&printed).lines().next().unwrap_or_default().to_owned()
        };
        let tools = std::iter::once((&self.spin, "-V"))
            .chain(self.quick.iter().zip(["-v"]))
            .chain(self.optimising.iter().zip(["--version"]));
        let own = format!("weave {}", env!("CARGO_PKG_VERSION"));
        Vec::from_iter([own].into_iter().chain(tools.map(version))).join("; ")
    }

    /// Differs when a tool is replaced. Asking each for its version would take longer than a cached check.
    pub fn stamp(&self) -> String {
        let stamp = |path: &PathBuf| {
            let found =
                std::fs::metadata(path).ok().map(|found| (found.len(), found.modified().ok()));
            format!("{path:?} {found:?}")
        };
        std::iter::once(&self.spin).chain(&self.quick).chain(&self.optimising).map(stamp).collect()
    }
}
