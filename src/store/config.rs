//! The user's `config.toml`. No file in a repository is ever read as config.

use std::collections::HashMap;
use std::path::Path;

use super::StoreError;
use crate::goal::amount;
use crate::goal::stated::StatedTerms;
use crate::goal::terms::Terms;
use crate::host;
use crate::sys::{env, files};

/// The terms that make sense for every goal. Checks and protected files belong to one repository.
const TERMS: [&str; 7] = ["max_turns", "max_time", "max_tokens", "check_timeout", "judge", "judge_cmd", "review"];
const OTHERS: [&str; 4] = ["judge_model", "judge_timeout", "retry_delay", "notify"];

#[derive(Clone, Debug)]
pub struct Config {
    /// The terms of a goal that states none.
    pub defaults: Terms,
    /// By host name.
    pub judge_models: Vec<(String, String)>,
    pub judge_timeout: u64,
    pub retry_delay: u64,
    pub notify: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self { defaults: Terms::default(), judge_models: Vec::new(), judge_timeout: 180, retry_delay: 2, notify: None }
    }
}

impl Config {
    pub fn load() -> Result<Self, StoreError> {
        let Some(path) = env::config_file() else { return Ok(Self::default()) };
        let Some(bytes) = files::read(&path, 1 << 20)? else { return Ok(Self::default()) };
        let parsed = files::decode(&bytes).map_err(String::from).and_then(|text| Self::parse(&text));
        parsed.map_err(|problem| StoreError::Config { path: Path::to_owned(&path), problem })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let table: toml::Table =
            text.parse().map_err(|error: toml::de::Error| error.to_string().trim_end().to_owned())?;
        let (mut config, mut terms) = (Self::default(), StatedTerms::default());
        let mut seen = HashMap::new();
        for (key, value) in &table {
            if let Some(other) = seen.insert(key.replace('-', "_").replace("judge_cmd", "judge"), key) {
                return Err(format!("`{other}` and `{key}` set the same thing; keep one"));
            }
            config.take(&mut terms, &key.replace('-', "_"), value).map_err(|why| format!("`{key}`: {why}"))?;
        }
        config.defaults = terms.applied_to(&config.defaults);
        Ok(config)
    }

    fn take(&mut self, terms: &mut StatedTerms, key: &str, value: &toml::Value) -> Result<(), String> {
        let text = |value: &toml::Value| match value {
            toml::Value::String(text) => Ok(text.clone()),
            toml::Value::Integer(number) => Ok(number.to_string()),
            _ => Err("it must be text or a whole number"),
        };
        match key {
            "review" => terms.review = Some(value.as_bool().ok_or("it must be true or false")?),
            "judge_timeout" => self.judge_timeout = amount::parse_seconds(&text(value)?)?,
            "retry_delay" => self.retry_delay = amount::parse_seconds(&text(value)?)?,
            "notify" => self.notify = Some(value.as_str().ok_or("it must be a shell command in quotes")?.into()),
            "judge_model" => {
                for (host, model) in value.as_table().ok_or("name the host, as in judge_model.claude = \"sonnet\"")? {
                    known_host(host, "")?;
                    self.judge_models.push((host.clone(), text(model)?));
                }
            }
            "judge" => {
                terms.state(key, &text(value)?)?;
                if let Some(judge) = terms.judge.as_ref().filter(|judge| judge.is_explicit()) {
                    known_host(&judge.to_string(), "auto, off, ")?;
                }
            }
            _ if TERMS.contains(&key) => terms.state(&key.replace('_', "-"), &text(value)?)?,
            _ => {
                return Err(format!(
                    "there is no such setting; the settings are {}, {}",
                    TERMS.join(", "),
                    OTHERS.join(", ")
                ));
            }
        }
        Ok(())
    }
}

fn known_host(name: &str, others: &str) -> Result<(), String> {
    host::named(name).map(drop).ok_or_else(|| format!("`{name}` is unknown; use {others}{}", host::names().join(", ")))
}
