//! Has pan note which statements it executes, and which assignments lose bits.
//!
//! pan's own list of unreached states will not do. It leaves out merged statements and those of a `d_step`,
//! and it takes a guard for reached that has only been tried.
//!
//! Spin gives each statement an *id*, by which trails name it. pan notes ids, and its tables lead from those to lines.

mod moves;

use rustc_hash::{FxHashMap, FxHashSet};

use super::questions::{Execution, Questions};
use super::verifier::{Attempt, Verifier, scratch_with};
use super::{Flags, formulas, tables};
use crate::promela::{NodeId, code_words};
use crate::trace::Listing;

/// This goes after `pan.h`, so that the large `pan.c` need not be written again.
const DEFINITIONS: &str = r#"
static char weave_has_run[WEAVE_IDS];
static char weave_has_lost_bits[WEAVE_IDS];
static int weave_lost_value[WEAVE_IDS];

static void weave_note_lost_bits(int id, int value)
{
	if (!weave_has_lost_bits[id])
		weave_lost_value[id] = value;
	weave_has_lost_bits[id] = 1;
}

/* Only pan's depth-first search on one core is known to take each transition back. */
static void weave_print_recording(void)
{
#if !defined(BFS) && !defined(BFS_PAR) && NCORE <= 1
	int id;

	for (id = 0; id < WEAVE_IDS; id++) {
		if (WEAVE_TELLS_IDLE && !weave_has_run[id])
			printf("weave: idle %d\n", id);
		if (weave_has_lost_bits[id])
			printf("weave: lost %d %d\n", id, weave_lost_value[id]);
	}
	printf("weave: recorded\n");
#endif
}

#define exit(status) (weave_print_recording(), exit(status))
"#;

/// `pan.b` takes a transition back and jumps to `R999`, with 0 in `_m` if that was a send which found no partner.
const BEFORE_BACKWARD_MOVES: &str = "#define R999 weave_taken_back\n";
const AFTER_BACKWARD_MOVES: &str = "
#undef R999
weave_taken_back:
	if (_m && (unsigned) t->t_id < WEAVE_IDS)
		weave_has_run[t->t_id] = 1;
";

/// What pan has printed as it ended.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    is_printed: bool,
    idle: FxHashSet<u32>,
    lost_bits: Vec<(u32, i32)>,
}

impl Recording {
    /// Gives `None` for a line that is about something else.
    pub(super) fn read(&mut self, line: &str) -> Option<()> {
        let mut words = line.strip_prefix("weave: ")?.split(' ');
        match words.next()? {
            "idle" => drop(self.idle.insert(words.next()?.parse().ok()?)),
            "lost" => {
                self.lost_bits.push((words.next()?.parse().ok()?, words.next()?.parse().ok()?))
            }
            "recorded" => self.is_printed = true,
            _ => return None,
        }
        Some(())
    }
}

/// What is known of a pan that records.
pub(super) struct Recorder {
    /// pan's tables have no lines for these statements.
    ids_in_d_steps: Vec<u32>,
}

impl Verifier<'_> {
    /// Changes the source of pan. There is no recorder if that is not as Spin 6 writes it, which costs no verdict.
    pub(super) fn start_recording(&self, questions: &Questions) -> Attempt<Option<Recorder>> {
        let Some(ids) = tables::id_count(&self.read("pan.t")?) else { return Ok(None) };
        let tells_idle = u8::from(questions.asks_what_runs());
        let header = format!(
            "#define WEAVE_IDS {ids}\n#define WEAVE_TELLS_IDLE {tells_idle}\n{DEFINITIONS}"
        );
        self.write("pan.h", &[&self.read("pan.h")?, header.as_bytes()].concat())?;
        if questions.asks_what_runs() {
            let backward = self.read("pan.b")?;
            let parts =
                [BEFORE_BACKWARD_MOVES.as_bytes(), &backward, AFTER_BACKWARD_MOVES.as_bytes()];
            self.write("pan.b", &parts.concat())?;
        }
        let (moves, ids_in_d_steps) = moves::with_notes(&self.read("pan.m")?);
        self.write("pan.m", &moves)?;
        Ok(Some(Recorder { ids_in_d_steps }))
    }

    pub(super) fn execution(
        &self,
        recorder: &Recorder,
        recording: &Recording,
        listing: &Listing,
    ) -> Attempt<Option<Execution>> {
        if !recording.is_printed {
            return Ok(None);
        }
        let has_all_runs = self.search.claim.is_none();
        let mut told = recording.idle.clone();
        told.extend(recording.lost_bits.iter().map(|(id, _)| id));
        if told.is_empty() {
            return Ok(Some(Execution { has_all_runs, ..Execution::default() }));
        }
        let mut lines = self.tables()?.lines_of_statements();
        if recorder.ids_in_d_steps.iter().any(|id| told.contains(id)) {
            let all = self.lines_without_d_steps(listing)?;
            lines
                .extend(recorder.ids_in_d_steps.iter().filter_map(|id| Some((*id, *all.get(id)?))));
        }

        // A `for` has several steps, and a `select` can have several lines.
        let mut has_run = FxHashMap::<NodeId, bool>::default();
        for (id, line) in &lines {
            if let Some(line) = listing.lines.get(*line as usize - 1) {
                *has_run.entry(line.node).or_default() |= !recording.idle.contains(id);
            }
        }
        let idle = listing.numbered().filter(|(_, line)| has_run.get(&line.node) == Some(&false));
        let lost_bits = recording.lost_bits.iter();
        Ok(Some(Execution {
            has_all_runs,
            idle_lines: idle.map(|(number, _)| number).collect(),
            lost_bits: lost_bits
                .filter_map(|(id, value)| Some((*lines.get(id)?, *value)))
                .collect(),
        }))
    }

    /// With `atomic` in place of each `d_step`, the statements have the same ids, and pan's tables have their lines.
    fn lines_without_d_steps(&self, listing: &Listing) -> Attempt<FxHashMap<u32, u32>> {
        let mut text = formulas::without_slow_ones(listing, None);
        for word in Vec::from_iter(code_words(&text, false)) {
            if text[word.clone()] == *b"d_step" {
                text[word].copy_from_slice(b"atomic");
            }
        }
        let scratch = scratch_with(&text)?;
        let flags = Flags { spin: vec!["-o3".into()], ..self.flags.clone() };
        let unmerged = Verifier { flags: &flags, ..self.beside(scratch.path(), self.cancel) };
        unmerged.translate()?;
        Ok(unmerged.tables()?.lines_of_statements())
    }
}
