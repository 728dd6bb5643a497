//! Commands that change a goal on the user's word.

use std::io::{self, IsTerminal};

use goal_state::app::{self, Done, Error};
use goal_state::goal::command::{Dialect, Placement, Statement};
use goal_state::view::card::Card;
use goal_state::view::paint::Styled;
use goal_state::view::{self, json, show};

use super::args::{ObjectiveArgs, PlacementArgs, TermArgs};
use super::{Context, Exit};

pub fn report(context: &Context, done: Done) -> Result<Exit, Error> {
    report_as(context, done, show::compact)
}

fn report_as(context: &Context, Done { said, card }: Done, view: fn(&Card, Dialect) -> Styled) -> Result<Exit, Error> {
    let view = || Styled::from(format!("{said}\n\n")) + view(&card, context.dialect());
    context.out.either(|| json::goal(card.clone()).with("message", said.as_str()), view);
    Ok(Exit::Done)
}

pub fn set(
    context: &Context,
    objective: &ObjectiveArgs,
    terms: &TermArgs,
    placement: &PlacementArgs,
) -> Result<Exit, Error> {
    let statement = Statement { placement: placement.get(), ..objective.statement(terms, &context.folder)? };
    if statement.objective.is_none() {
        return Err(Error::Usage(
            "state the objective: `goal-state set \"what is to be true\"`, or --file FILE".into(),
        ));
    }
    let place = context.this_worktree()?;
    let objective = statement.objective.clone();
    let done = placing(context, statement, |statement| app::command::set::set(&place, &context.caller, statement))?;
    let has_started = objective.as_deref() == Some(done.card.goal.objective.as_str());
    report_as(context, done, if has_started { view::terms::reply } else { show::compact })
}

/// On a terminal, asks what to do about an unfinished goal and tries again.
pub fn placing<T>(
    context: &Context,
    statement: Statement,
    mut attempt: impl FnMut(&Statement) -> Result<T, Error>,
) -> Result<T, Error> {
    let unfinished = match attempt(&statement) {
        Err(unfinished @ Error::Unfinished { .. })
            if io::stdin().is_terminal() && io::stderr().is_terminal() && !context.out.json =>
        {
            unfinished
        }
        other => return other,
    };
    context
        .out
        .message(format!("Not set yet: {unfinished}\n[r]eplace it, [q]ueue the new goal after it, or [c]ancel? "));
    let mut answer = String::new();
    let _ = io::stdin().read_line(&mut answer);
    let placement = match answer.trim().to_lowercase().as_str() {
        "r" | "replace" => Placement::Replace,
        "q" | "queue" => Placement::Queue,
        _ => return Err(unfinished),
    };
    attempt(&Statement { placement: Some(placement), ..statement })
}

pub fn edit(
    context: &Context,
    objective: &ObjectiveArgs,
    terms: &TermArgs,
    unqueue: Option<usize>,
) -> Result<Exit, Error> {
    let statement = Statement { unqueue, ..objective.statement(terms, &context.folder)? };
    report(context, app::command::edit::edit(&context.place()?, &context.caller, &statement)?)
}

pub fn clear(context: &Context) -> Result<Exit, Error> {
    let said = app::command::clear::clear(&context.place()?, &context.caller)?;
    context.out.either(|| serde_json::json!({ "cleared": true, "message": said }), || format!("{said}\n"));
    Ok(Exit::Done)
}
