use serde_json::{Value, json};

use crate::support::Outcome;

/// What a hook answered. Dropping it fails the test if any part was not expected.
pub struct Reply {
    unclaimed: Value,
    whole: String,
}

impl Reply {
    #[track_caller]
    pub fn of(outcome: Outcome) -> Self {
        let unclaimed = if outcome.succeeds().stdout.is_empty() { json!({}) } else { outcome.json() };
        Self { unclaimed, whole: outcome.stdout }
    }

    #[track_caller]
    fn take(&mut self, pointer: &str) -> Value {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let taken = self.unclaimed.pointer_mut(parent).and_then(|parent| parent.as_object_mut()?.remove(key));
        taken.unwrap_or_else(|| panic!("no {pointer} in the reply: {}", self.whole))
    }

    #[track_caller]
    fn claim(mut self, pointer: &str, text: &str) -> Self {
        let found = self.take(pointer);
        let found = found.as_str().map_or_else(|| found.to_string(), String::from);
        assert!(found.contains(text), "{text:?} is not in {pointer}: {}", self.whole);
        self
    }

    /// Says what dropping an untouched reply checks anyway.
    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!(self.whole, "");
    }

    /// Shows the user this.
    #[track_caller]
    pub fn tells(self, text: &str) -> Self {
        self.claim("/systemMessage", text)
    }

    /// Gives the model this beside the prompt.
    #[track_caller]
    pub fn briefs(self, text: &str) -> Self {
        self.adds_context("UserPromptSubmit", text)
    }

    /// Keeps the agent from stopping, with this.
    #[track_caller]
    pub fn continues(self, text: &str) -> Self {
        self.adds_context("Stop", text)
    }

    #[track_caller]
    pub fn adds_context(self, event: &str, text: &str) -> Self {
        self.claim("/hookSpecificOutput/hookEventName", event).claim("/hookSpecificOutput/additionalContext", text)
    }

    #[track_caller]
    pub fn blocks(self, text: &str) -> Self {
        self.claim("/decision", "block").claim("/reason", text)
    }

    /// Answers the prompt with no model call.
    #[track_caller]
    pub fn answers(self, text: &str) -> Self {
        self.blocks(text)
            .claim("/hookSpecificOutput/hookEventName", "UserPromptSubmit")
            .claim("/hookSpecificOutput/suppressOriginalPrompt", "true")
    }

    #[track_caller]
    pub fn denies(self, text: &str) -> Self {
        self.claim("/hookSpecificOutput/hookEventName", "PreToolUse")
            .claim("/hookSpecificOutput/permissionDecision", "deny")
            .claim("/hookSpecificOutput/permissionDecisionReason", text)
    }

    /// Refuses the tool call, ends the turn and tells the user this.
    #[track_caller]
    pub fn halts(self, text: &str) -> Self {
        self.denies("Call no more tools").claim("/continue", "false").claim("/stopReason", text)
    }

    #[track_caller]
    pub fn mentions(self, text: &str) -> Self {
        assert!(self.whole.contains(text), "{text:?} is not in the reply: {}", self.whole);
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(!self.whole.contains(text), "{text:?} is in the reply: {}", self.whole);
        self
    }

    #[track_caller]
    pub fn text_at(&self, pointer: &str) -> String {
        serde_json::from_str::<Value>(&self.whole).unwrap().pointer(pointer).unwrap().as_str().unwrap().into()
    }

    #[track_caller]
    pub fn brief(&self) -> String {
        self.text_at("/hookSpecificOutput/additionalContext")
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let is_claimed = self.unclaimed.as_object().unwrap().values().all(|part| *part == json!({}));
        assert!(is_claimed || std::thread::panicking(), "the hook also answered {:#}", self.unclaimed);
    }
}
