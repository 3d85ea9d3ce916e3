//! Has only that formula translated which a search needs.
//!
//! Spin translates each formula of a model whenever it reads it, in a time that doubles with each
//! operator. So a formula that may be slow gives way to a *stand-in* without temporal operators. That
//! still has its propositions, as Spin keeps the variables and labels that any formula names.
//!
//! If the needed formula is slow too, its never claim is made once: by Spot if that is installed, or else
//! by `fair_claim` if premises of fairness make it slow. All later runs of Spin get that claim.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::aliases::without_aliases;
use super::verifier::{Attempt, MODEL_FILE, Verifier};
use super::{Outcome, Reason, Verdict, fair_claim, tools};
use crate::trace::{Fairness, Formula, Listing, PROPOSITION, Role};

/// Spin translates a formula with no more operators within milliseconds.
const MOST_QUICK_OPERATORS: usize = 4;
/// With more operators, a formula with premises of fairness would use up Spin's turn anyway.
const MOST_OPERATORS_WITH_FAIRNESS: usize = 6;
/// Spin has this long for a formula, and a second more for each so many bytes of the model.
const SPINS_TURN: Duration = Duration::from_millis(500);
const BYTES_PER_SECOND: f64 = 200_000.0;
/// Spin leaves the claims of all formulas in this file.
const CLAIMS_FILE: &str = "_spin_nvr.tmp";
const INSTALL_SPOT: &str = "install Spot, whose `ltl2tgba` is then used: `conda install -c conda-forge spot`, or see https://spot.lre.epita.fr";

#[derive(Clone)]
struct Claim {
    /// This is all after its opening brace.
    body: String,
    is_by_spot: bool,
}

/// How the claim of a formula that may be slow is had.
#[derive(Clone)]
enum Route {
    /// Spin has turned out to be quick, so it gets the formula itself.
    Formula,
    Claim(Claim),
}

/// A search holds its lock while it finds the route, so that no other does the same work.
type RouteSlot = Arc<Mutex<Option<Route>>>;

/// The routes of the formulas of one check, by their shapes and propositions.
#[derive(Default)]
pub struct Claims(Mutex<FxHashMap<(String, Vec<String>), RouteSlot>>);

impl Claims {
    fn slot(&self, formula: &Formula) -> RouteSlot {
        let key = (formula.shape.clone(), formula.propositions.clone());
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone()
    }
}

/// The text that Spin has translated.
#[derive(Default)]
pub(super) struct Translated {
    pub text: Vec<u8>,
    pub uses_spot: bool,
    /// Whether Spin was too slow for the formula of the search, or has refused it.
    pub has_slow_formula: bool,
}

fn may_be_slow(formula: &Formula) -> bool {
    formula.has_next || formula.operators > MOST_QUICK_OPERATORS
}

/// The listing with a stand-in for each formula that may be slow, other than the one called `needed`.
pub fn without_slow_ones(listing: &Listing, needed: Option<&str>) -> Vec<u8> {
    let mut stand_ins = FxHashMap::default();
    for (number, formula) in listing.formulas.iter().enumerate() {
        if may_be_slow(formula) && Some(&*formula.name) != needed {
            let propositions = formula.propositions.join(") || (");
            let stand_in = format!("ltl weave_stand_in_{number} {{ ({propositions}) }}");
            stand_ins.insert(&*formula.name, stand_in);
        }
    }
    if stand_ins.is_empty() {
        return listing.text.clone();
    }
    let mut text = Vec::new();
    let mut previous = None;
    for (words, line) in listing.text.split_inclusive(|byte| *byte == b'\n').zip(&listing.lines) {
        let is_first = previous.replace(line.node) != Some(line.node);
        match &line.role {
            Role::Formula { name, .. } if let Some(stand_in) = stand_ins.get(&**name) => {
                // Embedded C can give a formula several lines.
                text.extend(stand_in.replace('\n', " ").bytes().filter(|_| is_first));
                text.push(b'\n');
            }
            // Spin numbers the formulas that have no name, and now has fewer of those.
            Role::Formula { name, .. }
                if is_first && let Some(brace) = memchr::memchr(b'{', words) =>
            {
                text.extend_from_slice(format!("ltl {name} ").as_bytes());
                text.extend_from_slice(&words[brace..]);
            }
            _ => text.extend_from_slice(words),
        }
    }
    text
}

impl Verifier<'_> {
    /// Has Spin write the source of pan for the claim of this search.
    pub(super) fn translate_listing(
        &self,
        listing: &Listing,
        claims: &Claims,
    ) -> Attempt<Translated> {
        let name = self.search.claim.as_deref();
        let text = without_slow_ones(listing, name);
        self.write(MODEL_FILE, &text)?;
        let needed = listing.formulas.iter().find(|formula| Some(&*formula.name) == name);
        let Some(formula) = needed.filter(|formula| may_be_slow(formula)) else {
            return self.translate().map(|()| Translated { text, ..Translated::default() });
        };
        let slot = claims.slot(formula);
        let mut known = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let is_translated = known.is_none();
        let route = match known.clone() {
            Some(route) => route,
            None => {
                self.find_route(listing, formula).map_err(|stop| blame(listing, formula, stop))?
            }
        };
        *known = Some(route.clone());
        drop(known);
        let Route::Claim(claim) = route else {
            if !is_translated {
                self.translate()?;
            }
            return Ok(Translated { text, ..Translated::default() });
        };
        let mut text = without_slow_ones(listing, None);
        text.extend_from_slice(format!("never {} {{{}", formula.name, claim.body).as_bytes());
        self.write(MODEL_FILE, &text)?;
        self.translate().map(|()| Translated {
            text,
            uses_spot: claim.is_by_spot,
            has_slow_formula: true,
        })
    }

    /// Spin gets the first try. If the route is by the formula, it has then translated the model.
    fn find_route(&self, listing: &Listing, formula: &Formula) -> Attempt<Route> {
        let spot = tools::spot();
        if spot.is_none()
            && !formula.has_next
            && formula.operators > MOST_OPERATORS_WITH_FAIRNESS
            && let Some(claim) = self.claim_with_fairness(listing, formula)?
        {
            return Ok(Route::Claim(claim));
        }
        let allowance = Duration::from_secs_f64(listing.text.len() as f64 / BYTES_PER_SECOND);
        let turn_ends = Instant::now() + SPINS_TURN + allowance;
        let by_spin = || self.claim_by_spin(formula).map_or(Route::Formula, Route::Claim);
        let mut is_refused = false;
        let has_other_way = spot.is_some() || formula.fairness.is_some();
        match self.translate_until(if has_other_way { turn_ends } else { self.deadline }) {
            Ok(is_done) if is_done && Instant::now() < turn_ends => return Ok(Route::Formula),
            Ok(is_done) if is_done => return Ok(by_spin()),
            Ok(_) => {}
            Err(stop) if stop.reason == Some(Reason::Spin) && formula.has_next => is_refused = true,
            Err(stop) => return Err(stop),
        }
        if let Some(spot) = spot
            && let Some(claim) = self.claim_by_spot(&spot, formula)?
        {
            return Ok(Route::Claim(claim));
        }
        if is_refused {
            // If Spin refuses the model without the formula too, that is the error to tell.
            self.write(MODEL_FILE, &without_slow_ones(listing, None))?;
            self.translate()?;
            let message = "this Spin cannot translate the next-time operator `X`";
            let mut outcome = Outcome::new(Verdict::Error, Reason::Spin, message);
            outcome.notes.push(INSTALL_SPOT.into());
            return Err(outcome.into());
        }
        if let Some(claim) = self.claim_with_fairness(listing, formula)? {
            return Ok(Route::Claim(claim));
        }
        self.translate()?;
        Ok(by_spin())
    }

    /// Spin translates the formula without its premises of fairness, and those are then added to its claim.
    fn claim_with_fairness(&self, listing: &Listing, formula: &Formula) -> Attempt<Option<Claim>> {
        let Some(Fairness { recurring, rest }) = &formula.fairness else { return Ok(None) };
        let Some(without) = listing.with_formula(&formula.name, rest) else { return Ok(None) };
        self.write(MODEL_FILE, &without_slow_ones(&without, Some(&formula.name)))?;
        self.translate()?;
        self.write(MODEL_FILE, &without_slow_ones(listing, Some(&formula.name)))?;
        let body = self
            .claim_by_spin(formula)
            .and_then(|claim| fair_claim::with_premises(&claim.body, recurring));
        Ok(body.map(|body| Claim { body, is_by_spot: false }))
    }

    fn claim_by_spin(&self, formula: &Formula) -> Option<Claim> {
        let claims = without_aliases(str::from_utf8(&self.read(CLAIMS_FILE).ok()?).ok()?);
        let (_, rest) = claims.split_once(&format!("never {} {{", formula.name))?;
        let body = rest.split_inclusive("\n}\n").next()?;
        Some(Claim { body: body.into(), is_by_spot: false })
    }

    /// Gives no claim if Spot refuses the formula.
    fn claim_by_spot(&self, spot: &std::path::Path, formula: &Formula) -> Attempt<Option<Claim>> {
        let mut command = self.command(spot);
        // In this form, a violation without a cycle fails an assertion, as it does in Spin's own claims.
        command.args(["--spin=6", "--formula", &format!("!({})", formula.shape)]);
        let mut printed = String::new();
        let status = self.run(command, &mut |line| printed.extend([line, "\n"]))?;
        let body = printed.strip_prefix("never {").and_then(|rest| rest.split_once('\n'));
        let Some((_, body)) = body.filter(|_| status.is_some_and(|status| status.success())) else {
            return Ok(None);
        };
        let Ok(names) = Regex::new(&format!(r"{PROPOSITION}(\d+)")) else { return Ok(None) };
        let body = names.replace_all(body, |found: &Captures<'_>| {
            let proposition =
                found[1].parse().ok().and_then(|number: usize| formula.propositions.get(number));
            format!("({})", proposition.map_or(&found[0], String::as_str))
        });
        Ok(Some(Claim { body: format!("\n{body}"), is_by_spot: true }))
    }
}

/// Puts an outcome without a line at the formula, and says so if its translation has taken all the time.
fn blame(listing: &Listing, formula: &Formula, mut stop: Box<Outcome>) -> Box<Outcome> {
    let is_own = |role: &Role| matches!(role, Role::Formula { name, .. } if *name == formula.name);
    let line = listing.numbered().find(|(_, line)| is_own(&line.role)).map(|(number, _)| number);
    stop.line = stop.line.or(line);
    if stop.reason == Some(Reason::Timeout) {
        stop.message = format!("this formula was still being translated: {}", stop.message);
        if tools::spot().is_none() {
            stop.message += &format!("; or {INSTALL_SPOT}");
        }
    }
    stop
}
