//! Groups the commands in `--help` by task, and the flags of `weave check` by topic.

use std::fmt::Write;

use clap::Command;

#[rustfmt::skip]
const TASKS: [(&str, &[&str]); 6] = [
    ("Check a model", &["check", "init"]),
    ("Understand a failure", &["replay", "step", "graph"]),
    ("Write aspects", &["library", "list", "xml"]),
    ("Check many cases", &["env", "report", "merge", "slurm"]),
    ("Controllers and implementations", &["parts", "blame", "tests"]),
    ("Set up", &["lsp", "completions", "man"]),
];

/// Each flag is named by its field.
#[rustfmt::skip]
const TOPICS: [(&str, &[&str]); 8] = [
    ("What to check", &["only", "list", "with", "sweep", "define", "undefine", "include", "parameters"]),
    ("Cases of a description", &["consts", "keep_isomorphic", "limit"]),
    ("Time and memory", &["jobs", "timeout", "memory", "simplify", "hunt", "no_cache"]),
    ("Failures", &["failures", "each_path", "shortest", "keep"]),
    ("What a pass covered", &["strict", "coverage", "lcov", "show_caught", "allow"]),
    ("Output", &["json", "junit", "message_format", "color"]),
    ("Campaigns", &["db", "shard", "speeds", "costs", "slurm", "sbatch_flag", "tasks", "detach"]),
    ("Spin and the compiler", &["compiler", "spin_flag", "cc_flag", "pan_flag"]),
];

/// clap has only one list of commands, so the groups are written into its template.
pub fn with_tasks(whole: Command) -> Command {
    let styles = whole.get_styles();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let mut groups = String::new();
    for (task, names) in TASKS {
        // A string takes any text.
        let _ = writeln!(groups, "{header}{task}:{header:#}");
        for name in names {
            let about = whole.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(groups, "  {literal}{name:12}{literal:#} {about}");
        }
        groups.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}\
         {header}Arguments:{header:#}\n{{positionals}}\n\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    whole.help_template(template)
}

/// clap shows the headings in the order of their first flags, and changing a flag moves it to the end.
pub fn with_topics(mut check: Command) -> Command {
    for (topic, flags) in TOPICS {
        for flag in flags {
            check = check.mut_arg(flag, |own| own.help_heading(topic));
        }
    }
    check
}

#[cfg(test)]
mod tests {
    use super::TASKS;
    use crate::cli::args::definition;

    #[test]
    fn each_command_has_one_task_and_each_flag_of_check_a_topic() {
        let mut whole = definition().disable_help_subcommand(true);
        whole.build();
        let mut grouped = Vec::from_iter(TASKS.iter().flat_map(|(_, names)| *names).copied());
        let mut all = Vec::from_iter(whole.get_subcommands().map(|command| command.get_name()));
        grouped.sort_unstable();
        all.sort_unstable();
        assert_eq!(grouped, all);

        let flags = whole.find_subcommand("check").unwrap().get_arguments();
        let loose = flags.filter(|flag| flag.get_help_heading().is_none());
        assert_eq!(Vec::from_iter(loose.map(|flag| flag.get_id().as_str())), ["files", "help"]);
    }
}
