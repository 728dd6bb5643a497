//! What models are told: briefs, the judge's packet and the skill. Pure; the wording is in `templates/`.

mod amendments;
pub mod brief;
mod draft;
mod experiments;
mod gaps;
mod handover;
pub mod packet;
pub mod skill;

use crate::goal::text;

/// Fills each `{{name}}` in one pass, so that a value can never open a slot of its own.
fn fill(template: &str, slots: &[(&str, &str)]) -> String {
    let mut filled = String::with_capacity(template.len());
    let mut rest = template;
    while let Some((before, slot)) = rest.split_once("{{") {
        let (name, after) = slot.split_once("}}").expect("a template closes its slots");
        let (_, value) = slots.iter().find(|(known, _)| *known == name).expect("a template's slots are all given");
        filled.push_str(before);
        filled.push_str(value);
        // An empty slot on a line of its own leaves no line.
        let vanishes = value.is_empty() && filled.ends_with('\n');
        rest = if vanishes { after.strip_prefix('\n').unwrap_or(after) } else { after };
    }
    filled + rest.trim_end()
}

/// Someone else's text, unable to close a tag or drive a terminal.
fn data(text: &str) -> String {
    text::escape(&text::inert(text)).into_owned()
}
