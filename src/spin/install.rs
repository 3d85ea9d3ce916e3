//! Tells how to install a missing program on this system.

use std::path::Path;

#[derive(Clone, Copy)]
pub enum Package {
    Spin,
    Compiler,
    Graphviz,
}

const DEBIAN: &str = "sudo apt-get install";

/// Each has a file that only that system has, and its command to install a package.
const SYSTEMS: [(&str, &str); 6] = [
    ("/etc/debian_version", DEBIAN),
    ("/etc/redhat-release", "sudo dnf install"),
    ("/etc/arch-release", "sudo pacman -S"),
    ("/etc/alpine-release", "sudo apk add"),
    ("/etc/zypp", "sudo zypper install"),
    ("/System/Library/CoreServices", HOMEBREW),
];
const HOMEBREW: &str = "brew install";

fn hint_for(package: Package, installer: Option<&str>) -> String {
    let command = match (package, installer) {
        (Package::Spin, Some(own @ (DEBIAN | HOMEBREW))) => format!("{own} spin"),
        // Other systems may have no such package, or another program under that name.
        (Package::Spin, _) => {
            return "build it from https://github.com/nimble-code/Spin, and put it on the PATH"
                .into();
        }
        (Package::Compiler, Some(DEBIAN)) => format!("{DEBIAN} gcc tcc"),
        (Package::Compiler, Some(HOMEBREW)) => "xcode-select --install".into(),
        (Package::Compiler, Some(own)) => format!("{own} gcc"),
        (Package::Compiler, None) => return "install gcc or clang, and put it on the PATH".into(),
        (Package::Graphviz, Some(own)) => format!("{own} graphviz"),
        (Package::Graphviz, None) => return "install it from https://graphviz.org/download".into(),
    };
    format!("install it with `{command}`")
}

impl Package {
    pub fn hint(self) -> String {
        let system = SYSTEMS.iter().find(|(file, _)| Path::new(file).exists());
        hint_for(self, system.map(|(_, installer)| *installer))
    }
}

#[cfg(test)]
mod tests {
    use super::{HOMEBREW, Package, hint_for};

    #[test]
    fn a_hint_names_a_package_only_where_the_system_has_it() {
        let fedora = Some("sudo dnf install");
        assert_eq!(
            hint_for(Package::Graphviz, fedora),
            "install it with `sudo dnf install graphviz`"
        );
        assert_eq!(hint_for(Package::Spin, Some(HOMEBREW)), "install it with `brew install spin`");
        assert!(hint_for(Package::Spin, fedora).starts_with("build it from"));
        assert!(hint_for(Package::Compiler, None).contains("gcc or clang"));
    }
}
