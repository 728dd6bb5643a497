//! Whether the words around a command, or around "the tests", say that it should pass.

use super::words::{Word, ends_with, first, first_clause, has, last, last_clause, skip, skip_back, starts_with};

/// These may stand between the thing and the word for its success.
const LINKING: &str = "should must shall will can has have needs need to be is are all both each still also stay stays \
    remain remains keep keeps continue continues run runs comes come back turn turns goes go get gets fully now \
    command commands suite tests check checks finishes completes reports report shows show gives with finally \
    actually always output step out";
const SUCCESS: &str = "pass passes passing green clean cleanly succeed succeeds succeeding successful successfully \
    happy ok";
pub const FAULTS: &str = "errors error warnings warning failures failure issues problems violations findings offenses";
/// "Pass" goes on with these where it takes no object.
const AFTER_SUCCESS: &str = ", : and or with without in on for again before after by then cleanly consistently reliably \
    under using across at as so while but too first plus from via within 100% green until every please later all \
    successfully stop when once now if ok okay today tonight quickly properly fully locally lol \
    afterwards though";
/// After a plain "… passes", these make it news and no wish.
const CIRCUMSTANCES: &str = "locally already currently today yesterday now although though even main master my me \
    mine here fine when if";
const MODALS: &str = "must should shall need needs to";
/// The clause reports, supposes or quotes.
const NOT_A_WISH: &str = "if whether why how although though currently already today says say said claims claim \
    print prints display displays document documents mention mentions explain badge message pretend assume \
    reproduce actual unless because since used remove whenever \
    ensures verifies checks requires requiring return returns avoid skip";
const NEGATIONS: &str = "not no without neither nor";
const WISHES: &str = "until till ensure ensuring sure make making get keep keeping so verify confirm must should";
const VERIFYING: &str = "verify verified verifies verification validate validated validation confirm confirmed prove \
    proven proof acceptance success gate gates checks check";
const FIXING: &str = "fix fixing repair resolve clear eliminate address";

pub struct Around<'w, 'a> {
    pub heading: &'w [Word<'a>],
    pub before: &'w [Word<'a>],
    pub after: &'w [Word<'a>],
}

impl Around<'_, '_> {
    /// "… passes", "… exits 0", "no errors from …", "fix the failing …".
    pub fn should_pass(&self) -> bool {
        self.must_not_break()
            || !self.is_no_wish() && (self.success_follows() || self.success_precedes() || self.is_to_be_fixed())
    }

    /// "Verify with …", "run … after each change", or a line of its own under "Done when:".
    pub fn is_the_proof(&self) -> bool {
        if self.is_no_wish()
            || has(first(self.after, 8), "fail fails failing red reproduce") && !has(first(self.after, 8), "fix until")
        {
            return false;
        }
        let lead =
            skip_back(self.before, ", : with by via using through running run it this command commands the work is");
        let is_alone = self.after.first().is_none_or(|word| word.is_pause() || word.is("and after before then"));
        let intro = if lead.is_empty() { self.heading } else { last(lead, 3) };
        let is_done_when = has(intro, "done complete finished") && has(intro, "when definition criteria means of");
        let is_introduced = match lead.is_empty() {
            true => has(intro, VERIFYING) || has(intro, "pass passes passing green succeed"),
            false => {
                lead.len() < self.before.len() && ends_with(lead, VERIFYING)
                    || ends_with(self.before, ":") && has(intro, "pass green test")
            }
        };
        // "Run: …", "Run the tests:".
        let label = if self.before.is_empty() { self.heading } else { self.before };
        let is_labelled = ends_with(label, ":")
            && starts_with(label, "run")
            && skip(label, "run the all test tests with :").is_empty();
        let then = skip(first(self.after, 10), ", and then to it");
        let is_run = ends_with(skip_back(self.before, ": the"), "run running rerun re-run use with");
        let is_repeated = starts_with(then, "after before")
            && has(first(then, 3), "each every finishing committing changes done")
            || has(last(self.before, 8), "each every") && is_alone;
        let has_purpose = starts_with(then, "verify confirm validate ensure fix")
            || starts_with(then, "make") && has(first(then, 2), "sure")
            || has(then, "until") && has(then, SUCCESS)
            || starts_with(then, "if") && has(then, "fix");
        (is_alone && (is_introduced || is_done_when || is_labelled)) || (is_run && (is_repeated || has_purpose))
    }

    fn is_no_wish(&self) -> bool {
        let clause = last_clause(self.before);
        // "Remove the dead code and make sure that …" starts afresh.
        let own =
            clause.iter().rposition(|word| word.is("and but then until till so")).map_or(clause, |at| &clause[at..]);
        let is_wished = has(own, WISHES);
        let is_stop_rule = ends_with(skip_back(&clause[..clause.len() - own.len()], "working"), "stop finish quit");
        let is_told = has(if is_wished { own } else { clause }, NOT_A_WISH) && !has(clause, "only") && !is_stop_rule;
        let when = clause.iter().position(|word| word.means == "when");
        let is_occasion = when.is_some_and(|at| {
            at > 0 && !has(&clause[..at], "done complete completed finished finish stop only met output success")
        });
        let is_negated = own.iter().enumerate().any(|(at, word)| {
            word.is(NEGATIONS) && !has(first(&own[at..], 4), FAULTS) && !starts_with(self.after, FAULTS)
        });
        let is_under_other_heading =
            has(self.heading, "reproduce actual currently background context non-goals example not");
        let is_report = !is_wished && when.is_none_or(|at| at == 0) && self.is_news();
        is_told || is_occasion || is_negated || is_under_other_heading || is_report
    }

    /// "… passes on my machine", "… passes, but the output is wrong".
    fn is_news(&self) -> bool {
        let rest = first(self.after, 12);
        let outcome = skip(rest, LINKING);
        let is_demanded = has(&rest[..rest.len() - outcome.len()], MODALS)
            || has(last(last_clause(self.before), 4), FIXING)
            || self.is_failing_and_to_be_fixed()
            || has(last(self.before, 4), VERIFYING)
            || has(self.heading, "done criteria acceptance");
        let predicate = first_clause(rest).split(|word| word.is("and or then")).next().unwrap_or_default();
        // "… passes, but don't touch the tests" only adds a term.
        let contrast = rest.iter().position(|word| word.is("but yet however though"));
        let is_contrasted =
            contrast.is_some_and(|at| !starts_with(&rest[at + 1..], "not no do without leave keep stop only please"));
        let is_placed = has(predicate, CIRCUMSTANCES)
            || has(last(self.before, 4), "machine laptop locally moment fyi fwiw")
            || ends_with(skip_back(self.before, ", the all"), "now");
        !is_demanded && (is_placed || is_contrasted)
    }

    /// Whether the sentence speaks of the thing's passing or failing at all.
    pub fn mentions_an_outcome(&self) -> bool {
        let is_outcome = |word: &Word| word.is(SUCCESS) || word.is("passed fail fails failing broken red");
        first(self.after, 6).iter().chain(last(self.before, 3)).any(is_outcome)
    }

    /// "… must pass, and then X", "… is green, X too". `between` starts where the thing that should pass ends.
    pub fn is_added_on(&self, between: &[Word]) -> bool {
        let is_link =
            |word: &Word| word.is(LINKING) || word.is(SUCCESS) || word.is(", and then plus again working same for so");
        between.iter().all(is_link) && first_clause(skip(self.after, "too as well also please")).is_empty()
    }

    fn must_not_break(&self) -> bool {
        let lead = skip_back(self.before, "the any existing all of");
        ends_with(lead, "break breaking") && ends_with(&lead[..lead.len() - 1], "not without")
    }

    fn success_follows(&self) -> bool {
        let rest = skip(self.after, LINKING);
        let Some((word, then)) = rest.split_first() else { return false };
        if word.is("produces") {
            true
        } else if word.is(SUCCESS) {
            then.first().is_none_or(|next| {
                next.is(AFTER_SUCCESS)
                    || next.is_chinese()
                    || !next.means.starts_with(char::is_alphabetic) && next.means != "`"
            })
        } else if word.is("exit exits exiting returns return") {
            starts_with(skip(then, "with code status is must"), "0 zero cleanly successfully")
        } else if word.is("not") {
            let is_wished = has(last(self.before, 3), WISHES) || starts_with(self.after, MODALS);
            is_wished && starts_with(then, "break fail regress") && first_clause(&then[1..]).is_empty()
        } else if word.is("no zero 0 without") {
            has(first(then, 3), FAULTS)
        } else {
            let is_working = word.is("work works") || word.is("working") && has(last(self.before, 3), WISHES);
            is_working && then.first().is_none_or(|next| next.is(", and again please"))
        }
    }

    fn success_precedes(&self) -> bool {
        let lead = skip_back(self.before, "the all a existing");
        let is_passed = ends_with(lead, "pass passes")
            && ends_with(skip_back(&lead[..lead.len() - 1], "still"), "must should ensure to and it");
        let is_passed = is_passed || lead.last().is_some_and(|word| word.is("pass") && word.text.starts_with('跑'));
        let is_alone = self.after.first().is_none_or(|word| word.is_pause() || word.is("and or"));
        let source = skip_back(lead, "from in by reported under on");
        let has_no_faults = ends_with(source, FAULTS) && has(last(source, 3), "no zero 0");
        let is_faultless = ends_with(lead, "no zero 0") && starts_with(self.after, FAULTS);
        (is_passed && is_alone) || has_no_faults || is_faultless
    }

    fn is_to_be_fixed(&self) -> bool {
        let lead = skip_back(
            self.before,
            "the all every any remaining existing of our failing broken fail red unit typescript … in",
        );
        let is_alone = self.after.first().is_none_or(|word| word.is(", : and or without so until but then please"));
        let names_faults = starts_with(skip(first(self.after, 4), "all reports finds"), FAULTS)
            || self.after.first().is_some_and(|word| word.is_chinese() && word.is("fail"));
        let source = skip_back(lead, "from in by reported that");
        let has_its_faults_fixed =
            source.len() < lead.len() && ends_with(source, FAULTS) && has(last(source, 5), FIXING);
        (ends_with(lead, FIXING) && (is_alone || names_faults))
            || has_its_faults_fixed
            || self.is_failing_and_to_be_fixed()
    }

    /// "… is red, please fix".
    fn is_failing_and_to_be_fixed(&self) -> bool {
        let state = first_clause(self.after);
        let order = skip(&self.after[state.len()..], ", please");
        let is_failing = has(first(state, 3), "fail fails failing red broken") && !has(state, "should must not");
        is_failing
            && starts_with(order, "fix")
            && (skip(order, "fix please").is_empty() || has(first(order, 3), "pass"))
    }
}
