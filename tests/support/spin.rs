//! Real Spin as the judge. Its output is read, because its exit status says little.

use super::Folder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// As the corpus manifest was measured: without claims.
    Safety,
    /// A safety search that ignores deadlocks.
    Assertions,
    /// One that ignores assertions.
    Deadlocks,
    Acceptance,
    NonProgress,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// `pass`, `assertion`, `invalid-end`, `acceptance-cycle`, `non-progress-cycle`, `incomplete`,
    /// `refused` if pan does not start to search, or pan's own words.
    pub verdict: String,
    pub states: u64,
    pub errors: u64,
}

/// What comes of a search of all states, with Spin's optimisations off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exploration {
    Whole {
        states: usize,
        transitions: usize,
    },
    TooLarge,
    /// pan stopped at an error that it cannot be told to ignore, such as a `d_step` that blocks.
    Stopped,
    /// pan did not start to search.
    Refused,
}

/// pan refuses some models that Spin accepts, such as one with two `else`s in one state.
fn is_refusal(printed: &str) -> bool {
    printed.lines().any(|line| line.starts_with("error: ")) && !printed.contains("states, stored")
}

/// A model in a folder of its own, for which Spin has written `pan.c`.
pub struct Verifier {
    pub folder: Folder,
    /// Seconds after which a search counts as incomplete.
    pub patience: u32,
}

impl Verifier {
    /// The error is what Spin printed.
    pub fn generate(model: impl AsRef<[u8]>) -> Result<Self, String> {
        let folder = Folder::new();
        let run = folder.write("out.pml", model).run("spin", &["-a", "out.pml"]);
        let printed = run.stdout + &run.stderr;
        // An `ltl` formula is echoed, and may name a variable `error`.
        let complains =
            printed.lines().any(|line| line.contains("rror") && !line.starts_with("ltl "));
        if run.status == Some(0) && !complains && folder.join("pan.c").exists() {
            Ok(Self { folder, patience: 300 })
        } else {
            Err(printed)
        }
    }

    /// The nodes and edges of the unreduced graph of a model that must have no more than `most` nodes.
    #[track_caller]
    pub fn whole_graph(model: impl AsRef<[u8]>, most: usize) -> (usize, usize) {
        match Self::generate(model).and_then(|verifier| verifier.explore(most)) {
            Ok(Exploration::Whole { states, transitions }) => (states, transitions),
            other => panic!("Spin gives no whole graph: {other:?}"),
        }
    }

    /// The error is what a tool printed, if that is neither a result nor a limit.
    pub fn explore(&self, most_states: usize) -> Result<Exploration, String> {
        const TIMED_OUT: i32 = 124;
        const LIMITS: [&str; 3] = ["too small", "MEMLIM", "out of memory"];
        // A `trace` claim would cut the graph, so pan is built as if there were none.
        let script = "spin -o1 -o2 -o3 -a out.pml &&
            sed -i 's/^#define EVENT_TRACE.*/enum { EVENT_TRACE = 1, _tp, _qid };/' pan.h &&
            tcc -w -DSAFETY -DNOCLAIM -DNOREDUCE -DVECTORSZ=8192 -DMEMLIM=$0 pan.c -o pan &&
            ./pan -A -E -n -w18 -m100000";
        let megabytes = (16 + most_states / 500).to_string();
        let run = self.folder.run("timeout", &["20", "sh", "-c", script, &megabytes]);
        let printed = run.stdout + &run.stderr;
        if run.status == Some(TIMED_OUT) || LIMITS.iter().any(|sign| printed.contains(sign)) {
            return Ok(Exploration::TooLarge);
        }
        if printed.contains("pan:1: ") {
            return Ok(Exploration::Stopped);
        }
        if is_refusal(&printed) {
            return Ok(Exploration::Refused);
        }
        let count = |what| {
            printed.lines().find_map(|line| line.split_once(what)?.0.trim().parse::<usize>().ok())
        };
        match (count(" states, stored"), count(" transitions (")) {
            (Some(states), _) if states > most_states => Ok(Exploration::TooLarge),
            // pan counts a transition into the initial state.
            (Some(states), Some(transitions)) if !printed.contains("not completed") => {
                Ok(Exploration::Whole { states, transitions: transitions - 1 })
            }
            _ => Err(printed),
        }
    }

    pub fn search(&self, search: Search, compiler_flags: &[&str]) -> Result<Outcome, String> {
        let (defines, flags): (&[&str], &[&str]) = match search {
            Search::Safety => (&["-DSAFETY", "-DNOCLAIM"], &[]),
            Search::Assertions => (&["-DSAFETY", "-DNOCLAIM"], &["-E"]),
            Search::Deadlocks => (&["-DSAFETY", "-DNOCLAIM"], &["-A"]),
            Search::Acceptance => (&[], &["-a"]),
            Search::NonProgress => (&["-DNP", "-DNOCLAIM"], &["-l"]),
        };
        let build = self.folder.run(
            "tcc",
            &[&["-w", "-DMEMLIM=2048", "-o", "pan", "pan.c"], defines, compiler_flags].concat(),
        );
        if build.status != Some(0) {
            return Err(build.stderr);
        }
        let run = self.folder.run(
            "timeout",
            &[&[&self.patience.to_string(), "./pan", "-m100000", "-w18", "-n"], flags].concat(),
        );
        let printed = run.stdout;
        let number =
            |text: Option<&str>| text.and_then(|text| text.trim().parse().ok()).unwrap_or(0);
        let states =
            number(printed.lines().find_map(|line| Some(line.split_once(" states, stored")?.0)));
        let errors = number(printed.lines().find_map(|line| Some(line.split_once("errors: ")?.1)));
        let is_cut = run.status != Some(0)
            || ["too small", "not completed", "out of memory"]
                .iter()
                .any(|sign| printed.contains(sign));
        let verdict = match printed.lines().find_map(|line| line.strip_prefix("pan:1: ")) {
            Some(found) if found.starts_with("assertion violated") => "assertion",
            Some(found) if found.starts_with("invalid end state") => "invalid-end",
            Some(found)
                if found.starts_with("acceptance cycle") || found.starts_with("accept stutter") =>
            {
                "acceptance-cycle"
            }
            Some(found) if found.starts_with("non-progress cycle") => "non-progress-cycle",
            Some(found) if !found.contains("aborting") => {
                found.split(" (at depth").next().unwrap_or(found)
            }
            None if is_refusal(&printed) => "refused",
            None if !is_cut && states > 0 => "pass",
            _ => "incomplete",
        };
        Ok(Outcome { verdict: verdict.to_owned(), states, errors })
    }
}

#[track_caller]
pub fn verify(model: &str, search: Search) -> Outcome {
    let outcome = Verifier::generate(model).and_then(|verifier| verifier.search(search, &[]));
    outcome.unwrap_or_else(|printed| panic!("Spin refuses this model:\n{model}\n{printed}"))
}
