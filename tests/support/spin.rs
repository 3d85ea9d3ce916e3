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
    /// or pan's own words.
    pub verdict: String,
    pub states: u64,
    pub errors: u64,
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
        match run.status == Some(0) && !complains && folder.join("pan.c").exists() {
            true => Ok(Self { folder, patience: 300 }),
            false => Err(printed),
        }
    }

    /// The nodes and edges of the unreduced graph, if Spin takes the model and they are not too many.
    pub fn whole_graph(model: impl AsRef<[u8]>, most: usize) -> Option<(usize, usize)> {
        let Self { folder, .. } = Self::generate(model).ok()?;
        let script = "spin -o1 -o2 -o3 -a out.pml && sed -i 's/^#define EVENT_TRACE.*/enum { EVENT_TRACE = 1, _tp, _qid };/' pan.h && \
                      tcc -w -DSAFETY -DNOCLAIM -DNOREDUCE -DVECTORSZ=8192 -DMEMLIM=$0 pan.c -o pan && ./pan -A -E -n -w18 -m100000";
        let printed = folder
            .run("timeout", &["20", "sh", "-c", script, &(16 + most / 500).to_string()])
            .stdout;
        let count = |what| {
            printed.lines().find_map(|line| line.split_once(what)?.0.trim().parse::<usize>().ok())
        };
        let is_whole = printed.contains("errors: 0")
            && !["too small", "not completed", "MEMLIM"].iter().any(|sign| printed.contains(sign));
        count(" states, stored")
            .zip(count(" transitions ("))
            .filter(|(states, _)| is_whole && *states <= most)
            .map(|(states, transitions)| (states, transitions - 1))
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
