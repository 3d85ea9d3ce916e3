//! What plain Spin says of a generated concurrent model.

use super::Folder;
use super::concurrent::{Case, Property};

/// pan misses some fair cycles, whatever its flags are; `verdicts/optimisations.toml` has a small one. This
/// mends that in another way than `weave` does: where it tries the processes again, it takes the same ones
/// as at first. pan also invents some, from the marks that another state has left in its stack.
const MEND_FAIRNESS: &str = " && sed -i -e 's/II = INI_P;/II = ((trpt->tau \\& (8|32)) ? To : FROM_P) + 1;/' \
    -e 's/trpt->o_pm |= 128 |/trpt->o_pm = 128 |/' pan.c";

/// The goal's `search` item, and the flags of the compiler and of pan for the same search.
pub fn search(case: &Case) -> (String, &'static str, String) {
    let (item, defines, flags) = match case.property {
        Property::Assertions => ("safety ignore-end", "-DSAFETY", "-E"),
        Property::Safety => ("safety", "-DSAFETY", ""),
        Property::Claim | Property::AcceptLabels => ("acceptance", "", "-a"),
        Property::NonProgress => ("non-progress ignore-end", "-DNP", "-l -E"),
    };
    match case.is_fair {
        true => (format!("search {item} fair\n"), defines, format!("{flags} -f")),
        false => (format!("search {item}\n"), defines, flags.into()),
    }
}

/// The verdict of Spin without its optimisations on `model.pml` with the advice of the case.
pub fn reference(folder: &Folder, case: &Case, is_mended: bool) -> Option<&'static str> {
    let mut file = "model.pml";
    if !case.advice.is_empty() {
        // Spin is to say whether it takes the model.
        let flags = ["--no-line-markers", "--allow", "rejected", "-o", "out.pml"];
        folder.weave(&[&["model.pml", "goal.asp"], &flags[..]].concat()).ok();
        file = "out.pml";
    }
    verdict(folder, case, file, Optimisations::Off, is_mended)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Optimisations {
    On,
    Off,
}

/// `pass` or `fail`. It is `None` if Spin refuses the file, or cannot search all of it.
pub fn verdict(
    folder: &Folder,
    case: &Case,
    file: &str,
    optimisations: Optimisations,
    is_mended: bool,
) -> Option<&'static str> {
    let (_, defines, flags) = search(case);
    let (for_spin, for_compiler) = match optimisations {
        Optimisations::On => ("", ""),
        Optimisations::Off => ("-o1 -o2 -o3", "-DNOREDUCE"),
    };
    let mut script = format!("spin {for_spin} {} -a {file}", preprocessor(case));
    if is_mended {
        script += MEND_FAIRNESS;
    }
    script += &format!(
        " && tcc -w {for_compiler} -DNFAIR=4 -DMEMLIM=6 {defines} pan.c -o pan && ./pan -n -w14 -m3000 {flags}"
    );
    let run = folder.run("sh", &["-c", &script]);
    let printed = run.stdout + &run.stderr;
    if printed.contains("Error:") || printed.starts_with("error:") {
        None
    } else if printed.contains("pan:1: ")
        || printed.contains("Floating point exception")
        || run.status.is_none()
    {
        Some("fail")
    } else {
        let is_cut = printed.contains("too small") || printed.contains("MEMLIM");
        (printed.contains("errors: 0") && !is_cut).then_some("pass")
    }
}

/// Embedded C has a directive, which Spin gets right only after a real preprocessor.
pub fn preprocessor(case: &Case) -> &'static str {
    if case.model.contains("c_decl") { "" } else { "-Pcat" }
}
