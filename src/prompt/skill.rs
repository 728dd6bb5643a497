/// The skill folder: each file's path inside it, and its content.
pub const FILES: &[(&str, &str)] = &[
    ("SKILL.md", include_str!("../../skill/SKILL.md")),
    ("references/completion-audit.md", include_str!("../../references/completion-audit.md")),
    ("references/goal-file.md", include_str!("../../references/goal-file.md")),
];
