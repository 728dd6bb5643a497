//! A host's settings file: ours to add to, the user's in every other byte.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::edit::{Document, STATUS_LINE};
use super::job::Job;
use super::receipt::Receipt;
use super::{Action, SetupError};
use crate::goal::text;
use crate::host::setup::{Dialect, Hook, Settings};
use crate::sys::files;

pub struct SettingsFile {
    pub path: PathBuf,
    /// `None` if there is no file.
    text: Option<String>,
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Self, SetupError> {
        let file = Self { path: path.into(), text: None };
        match files::read(path, 16 << 20)?.map(String::from_utf8) {
            None if path.is_symlink() => Err(file.broken("it is a link to a file that does not exist".into())),
            None => Ok(file),
            Some(Ok(text)) => Ok(Self { text: Some(text), ..file }),
            Some(Err(_)) => Err(file.broken("it is not UTF-8 text; save it as UTF-8".into())),
        }
    }

    fn broken(&self, problem: String) -> SetupError {
        SetupError::Settings { path: self.path.clone(), problem }
    }

    pub fn parse(&self, dialect: Dialect) -> Result<Document, SetupError> {
        Document::parse(self.text.as_deref().unwrap_or_default(), dialect).map_err(|problem| self.broken(problem))
    }

    /// The file as it would be without us, with whatever the user has changed since.
    fn without_us(&self, settings: &Settings) -> Result<Option<String>, SetupError> {
        let Some(text) = &self.text else { return Ok(None) };
        let document = self.parse(Dialect::LENIENT)?;
        let before = match Receipt::load(&self.path) {
            Some(receipt) if receipt.after == text::digest(text) => return Ok(receipt.before),
            Some(receipt) => receipt.before,
            None if document.entries().is_empty() => return Ok(self.text.clone()),
            None => None,
        };
        let (earlier, users) = (document.value(), value_of(before.as_deref()));
        document.set_hooks(&[], settings).map_err(|problem| self.broken(problem))?;
        document.remove_rules(settings, &users);
        if users[STATUS_LINE] != earlier[STATUS_LINE] {
            document.remove_status_line();
        }
        document.drop_emptied(&earlier, &users);
        let rest = document.text();
        let is_void = before.is_none() && rest.split_whitespace().collect::<String>() == "{}";
        Ok((!is_void || self.path.is_symlink()).then_some(rest))
    }

    /// `status_line` is the program that it should call, if we are to have one.
    pub fn install(
        &self,
        settings: &Settings,
        hooks: &[Hook],
        status_line: Option<&str>,
        job: &mut Job,
    ) -> Result<(), SetupError> {
        let before = self.without_us(settings)?;
        let document = self.parse(Dialect::LENIENT)?;
        let earlier = document.value();
        let edited = document.set_hooks(hooks, settings).and_then(|()| document.add_rules(settings));
        edited.map_err(|problem| self.broken(problem))?;
        let users = value_of(before.as_deref());
        match status_line {
            _ if users.get(STATUS_LINE).is_some() => {}
            Some(program) => document.set_status_line(program),
            None => document.remove_status_line(),
        }
        document.drop_emptied(&earlier, &users);
        let text = document.text();
        if self.text.as_ref() == Some(&text) {
            return Ok(());
        }
        let mut receipt =
            Receipt { before, after: text::digest(&text), ..Receipt::load(&self.path).unwrap_or_default() };
        receipt.note_folders_for(&self.path);
        job.keep_receipt(&self.path, receipt);
        job.write(&self.path, &text)?;
        let action = if self.text.is_some() { Action::Update } else { Action::Create };
        job.report(action, &self.path, differences(&earlier, &document.value()));
        Ok(())
    }

    pub fn uninstall(&self, settings: &Settings, job: &mut Job) -> Result<(), SetupError> {
        let rest = self.without_us(settings)?;
        if rest != self.text {
            let (earlier, later) = (value_of(self.text.as_deref()), value_of(rest.as_deref()));
            let what = differences(&earlier, &later);
            match &rest {
                Some(rest) => {
                    job.write(&self.path, rest)?;
                    job.report(Action::Update, &self.path, format!("without our {what}"));
                }
                None => {
                    job.remove(&self.path)?;
                    job.report(Action::Remove, &self.path, what);
                }
            }
            if empty_groups(&later) > empty_groups(&earlier) {
                job.note("An empty group stays in our place, so that the hooks after it keep their approval.");
            }
        }
        job.settle_receipt(&self.path);
        Ok(())
    }
}

fn value_of(text: Option<&str>) -> Value {
    text.and_then(|text| Document::parse(text, Dialect::LENIENT).ok()).map(|it| it.value()).unwrap_or_default()
}

fn differences(earlier: &Value, later: &Value) -> String {
    let parts = [("hooks", "hooks"), ("permissions", "permission rules"), (STATUS_LINE, "status line")];
    let changed: Vec<_> = parts.into_iter().filter(|(key, _)| earlier[key] != later[key]).map(|part| part.1).collect();
    changed.join(", ")
}

fn empty_groups(settings: &Value) -> usize {
    let events = settings["hooks"].as_object().into_iter().flat_map(|events| events.values());
    events.filter_map(Value::as_array).flatten().filter(|it| it["hooks"].as_array().is_some_and(Vec::is_empty)).count()
}
