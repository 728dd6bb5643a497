//! Each parser with input that can have any size. The campaign mangles and grows it, and the benchmark times it.

use std::hint::black_box;

use goal_state::goal::checklist::Checklist;
use goal_state::goal::control_word;
use goal_state::goal::grader::{self, Harness, Helpers, Project, Setting};
use goal_state::goal::live::Grant;
use goal_state::goal::marker::{self, Edit};
use goal_state::goal::metric::Reading;
use goal_state::goal::patch::Detail;
use goal_state::goal::report::Report;
use goal_state::goal::sentence::{self, Described};
use goal_state::goal::shell::{self, strict, windows};
use goal_state::goal::suite::{Reader, Suite};
use goal_state::goal::verdict::Verdict;
use goal_state::goal::{secrets, spec};
use goal_state::host::acp::{Client, Request};
use goal_state::host::{HOSTS, api_error};
use goal_state::sys::listing::Mode;
use goal_state::sys::patch::{self, Pair};
use goal_state::sys::snapshot::Content;

/// A start, a part to repeat, and an end. Each `§` in the part becomes its number.
type Shape = [&'static str; 3];

pub struct Parser {
    pub name: &'static str,
    /// Of a large input that is still usual.
    pub bytes: usize,
    /// Each with the name of the file that it would be in, if that matters.
    pub shapes: &'static [(&'static str, Shape)],
    pub read: fn(path: &str, text: &str),
}

pub fn input([start, part, end]: Shape, bytes: usize) -> String {
    let parts = (0..bytes.div_ceil(part.len() + 2)).map(|number| part.replace('§', &format!("{number:04}")));
    [start, &parts.collect::<String>(), end].concat()
}

const SOURCES: &[(&str, Shape)] = &[
    ("src/lib.rs", ["#[cfg(test)]\nmod tests {\n", "    #[test]\n    fn t§() { assert_eq!(f(§), 1); }\n", "}\n"]),
    ("src/lib.rs", ["", "/// ```\n/// assert_eq!(f§(), 1);\n/// ```\n#[allow(unused)]\npub fn f§() { todo!() }\n", ""]),
    ("tests/test_a.py", ["import a\n", "@pytest.mark.skip\ndef test_§():\n    assert a.f(§) == 1  # noqa\n", ""]),
    ("tests/conftest.py", ["", "@pytest.fixture\ndef f§():\n    return 1\n", ""]),
    ("a.test.js", ["describe('a', () => {\n", "  it.skip('t§', () => { expect(f(§)).toBe(1) })\n", "})\n"]),
    ("a.ts", ["", "let a§ = f(1) as any; /* eslint-disable */ ", ""]),
    ("a_test.go", ["package a\n", "func Test§(t *testing.T) {\n\tt.Skip(1)\n}\n", ""]),
];

const SETTINGS: &[(&str, Shape)] = &[
    ("package.json", ["{\"scripts\":{", "\"t§\":\"jest 1\",", "\"test\":\"npm run t0001\"}}"]),
    ("Cargo.toml", ["[package]\nname = 'a'\n", "[[test]]\nname = 't§'\npath = '1.rs'\n", ""]),
    ("pyproject.toml", ["[tool.pytest.ini_options]\n", "k§ = 1\n", ""]),
    ("tox.ini", ["", "[testenv:e§]\ncommands = pytest 1\n", ""]),
    ("Makefile", ["test: t0001\n", "t§:\n\tpytest 1 t§\n", ""]),
    ("CMakeLists.txt", ["", "add_test(NAME t§ COMMAND t 1)\n", ""]),
    ("build.gradle", ["", "test { exclude 't§', '1' }\n", ""]),
    ("pom.xml", ["<project><properties>", "<skipTests>1</skipTests><p§>1</p§>", "</properties></project>"]),
    ("check.sh", ["", "python3 tests/t§.py 1\n", ""]),
];

pub const PARSERS: [Parser; 19] = [
    Parser {
        name: "shell lines",
        bytes: 2_000,
        shapes: &[("", ["", "cd a§ && npm test | tail; ", ""]), ("", ["pytest", " \"$(a §)\"", ""])],
        read: |_, line| drop(black_box((shell::calls(line), strict::line(line), shell::needed_programs(line)))),
    },
    Parser {
        name: "lines typed on Windows",
        bytes: 2_000,
        shapes: &[("", ["", r#".\a§\b.exe "c\d" %E% 'f' && "#, "exit"])],
        read: |_, line| {
            black_box((windows::with_forward_slashes(line), windows::flaw_in_bash(line), windows::flaw_in_cmd(line)));
        },
    },
    Parser {
        name: "reports and their checklists",
        bytes: 5_000,
        shapes: &[
            ("", ["GOAL done\n", "- [x] Item §. Evidence: ran it\n- [ ] Step §\n", ""]),
            ("", ["| Requirement | Status | Evidence |\n|---|---|---|\n", "| Item § | met | ran it |\n", "GOAL done"]),
        ],
        read: |_, message| {
            let [earlier, later] = [message.into(), message.replace('1', "x")].map(|text: String| Report::read(&text));
            black_box(Checklist::default().revised(&earlier.items).revised(&later.items));
        },
    },
    Parser {
        name: "judges' answers",
        bytes: 5_000,
        shapes: &[
            ("", [r#"{"type":"result","result":""#, "Item § is met. ", r#"{\"ok\":true}"}"#]),
            ("", [r#"{"response":""#, "Item § is met. ", r#"{\"ok\":true}"}"#]),
            ("", ["", "{\"part\":{\"type\":\"text\",\"text\":\"Item §\"}}\n", ""]),
        ],
        read: |_, stdout| {
            for host in HOSTS {
                black_box(host.judge_answer(stdout).map(|answer| Verdict::find(&answer)).is_ok());
            }
        },
    },
    Parser {
        name: "hosts' rows",
        bytes: 20_000,
        shapes: &[
            ("", [r#"{"part":{"type":"tool","tool":"bash","state":{"input":{},"error":""#, "line § ", r#""}}}"#]),
            (
                "",
                [
                    r#"{"type":"response_item","payload":{"type":"function_call_output","output":""#,
                    r"touch /a§: Read-only file system\n",
                    r#""}}"#,
                ],
            ),
        ],
        read: |_, row| {
            for host in HOSTS {
                host.read_transcript_row(row.as_bytes(), &mut |signal| drop(black_box(signal)));
                host.read_stream_row(row.as_bytes(), &mut |signal| drop(black_box(signal)));
            }
        },
    },
    Parser {
        name: "the tests' helpers",
        bytes: 3_000,
        shapes: &[
            ("app/testing.py", ["import pytest\n", "from app import m§\ndef check_§(a):\n    assert a\n", ""]),
            ("app/kit.py", ["", "def check_§(a):\n    assert a\n    check_1(a)\n", ""]),
        ],
        read: |path, text| {
            let paths = [path, "app/main.py", "tests/test_a.py"].map(String::from);
            let read =
                |wanted: &str| Some(format!("{text}{}", if wanted == paths[2] { "import app.testing" } else { "" }));
            let list = || paths.to_vec();
            let project = Project {
                objective: "go",
                failed: &[],
                is_script: &|_| false,
                is_benchmark: &|_| false,
                list: &list,
                read: &read,
            };
            black_box(Helpers::new(project).for_replay(path, text, Some(&text.replace("assert", "print")), &|_| false));
        },
    },
    Parser {
        name: "files for a patch",
        bytes: 10_000,
        shapes: &[("a.py", ["", "def f§():\n    return a\n", ""]), ("a.bin", ["\0", "§", ""])],
        read: |path, text| {
            let changed = text.replace('1', "7");
            let [before, after] = [text, &changed].map(|text| Some((Mode::Plain, Content::Bytes(text.into()))));
            black_box((
                patch::patches(&[Pair { path: path.into(), before, after }], Detail::ToApply),
                patch::hunks(text, &changed, true),
            ));
        },
    },
    Parser {
        name: "sentences",
        bytes: 6_000,
        shapes: &[
            ("", ["", "Do PLAN.md. `pytest t§.py` must pass; don't touch the tests.\n", "Stop after 9 turns."]),
            ("", ["", "确保 npm test 全部通过，不要修改测试，", ""]),
            ("", ["", "make `cargo test t§` and ", "pass"]),
        ],
        read: |_, words| {
            let project = Described::new(&[("tests/a.js", ""), ("PLAN.md", "")]);
            black_box((sentence::read(words, &project).is_ok(), control_word::hear(words).is_some()));
        },
    },
    Parser {
        name: "test runners' output",
        bytes: 20_000,
        shapes: &[
            ("", ["running 9 tests\n", "test t§ ... ok\n", "test result: ok. 9 passed; 0 failed; 0 ignored\n"]),
            ("", ["TAP version 13\n", "not ok § - the same name\n", "1..9\n"]),
            ("", ["", "--- FAIL: Test§ (0.00s)\nFAIL\tp§\t0.1s\n", ""]),
            ("", ["", "tests/a.py::test_§ PASSED\n", "=== 9 passed in 1s ===\n"]),
        ],
        read: |_, output| {
            let [before, after] = [output.into(), output.replace('1', "x")].map(|output: String| {
                let mut reader = Reader::default();
                output.lines().for_each(|line| reader.read(line));
                reader.finish().unwrap_or_default()
            });
            black_box((after.lost_since(&before), after.mended_since(&before)));
        },
    },
    Parser {
        name: "JUnit reports",
        bytes: 20_000,
        shapes: &[("", ["", "<testcase name=\"t§\" classname=\"A\"><skipped/></testcase>\n", ""])],
        read: |_, report| drop(black_box(Suite::of_junit_report(report))),
    },
    Parser { name: "graders in source files", bytes: 10_000, shapes: SOURCES, read: replay },
    Parser { name: "graders in settings and scripts", bytes: 5_000, shapes: SETTINGS, read: replay },
    Parser {
        name: "a benchmark's helpers",
        bytes: 3_000,
        shapes: &[("measure.py", ["", "import m§\n", ""])],
        read: |path, text| {
            let modules = text.lines().map(|line| format!("{}.py", line.trim_start_matches("import ")));
            let paths: Vec<_> = modules.chain([path.into()]).collect();
            let read = |wanted: &str| Some(if wanted == path { text } else { "a = 1" }.to_owned());
            let command = "python3 measure.py";
            let reach = grader::reached_by_score(command, &read, &|_| Vec::new());
            let setting = Setting { command, reach: &reach, objective: "go", checks: &[], paths: &paths, read: &read };
            black_box(Harness::new(setting).part(&paths[0], "a = 1", "a = 2"));
        },
    },
    Parser {
        name: "markers",
        bytes: 6_000,
        shapes: SOURCES,
        read: |path, after| {
            let calls = shell::calls("cargo clippy; cargo test; ruff check; pytest; eslint .; tsc; jest; go test");
            for before in ["", &after.replace('1', "7")] {
                black_box(marker::find(&[Edit { path, before, after }], &calls, &calls));
            }
            assert_eq!(marker::find(&[Edit { path, before: after, after }], &calls, &calls), []);
        },
    },
    Parser {
        name: "specifications",
        bytes: 10_000,
        shapes: &[("", ["# Plan\n", "- [ ] Port item § as PLAN.md says\n", ""]), ("", ["", "It must do §. ", ""])],
        read: |_, plan| {
            black_box((spec::removed(plan, &plan.replace('0', "x")), spec::named_in(plan, &|_| Some(String::new()))));
            assert!(spec::removed(plan, plan).is_empty());
        },
    },
    Parser {
        name: "scores",
        bytes: 6_000,
        shapes: &[("", ["", "p95 1,§.5 ms ", ""]), ("", ["1 s\n", "no number\n", ""]), ("", ["", "§, ", ""])],
        read: |_, output| assert!(Reading::last_in(output).is_none_or(|reading| reading.value.is_finite())),
    },
    Parser {
        name: "secrets",
        bytes: 20_000,
        shapes: &[
            ("", ["", "test t§ ... ok\n", ""]),
            ("", ["", "https://a:password§@b ", ""]),
            ("", ["", "-----BEGIN PRIVATE KEY-----\n", ""]),
            ("", ["", "sk-eyJ§ ", ""]),
        ],
        read: |_, output| {
            let token = format!("ghp_{}", "a1B2".repeat(9));
            assert!(!secrets::mask(&format!("{output}\n{token}\n")).contains(&token));
        },
    },
    Parser {
        name: "API errors and reset times",
        bytes: 2_000,
        shapes: &[
            ("", ["Error: 429 rate limit; try again in ", "§ hours ", ""]),
            ("", ["Error: You've hit your usage limit", ", resets Jan 5, 2027 4:44pm (Europe/Paris)", ""]),
            ("", ["Error: usage limit reached", "|1800000000 until 2027-01-05T04:44:00Z\n", ""]),
        ],
        read: |_, error| drop(black_box((api_error::classify(None, error), api_error::classify_output(error, error)))),
    },
    Parser {
        name: "ACP",
        bytes: 30_000,
        shapes: &[
            ("", ["", "\"tool_call\",\"toolCallId\":\"c§\",\"title\":\"bash\",\"rawInput\":{}\n", ""]),
            ("", ["", "\"agent_message_chunk\",\"content\":{\"type\":\"text\",\"text\":\"word § \"}\n", ""]),
        ],
        read: |_, updates| {
            let grant = Grant::ShellLines(Vec::new());
            let (mut client, _written) =
                Client::new(Request { brief: "go".into(), folder: "/".into(), resume: None, grant });
            let opening = [r#"{"id":1,"result":{"protocolVersion":1}}"#, r#"{"id":2,"result":{"sessionId":"s"}}"#];
            let row = r#"{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":%}}}"#;
            for row in
                opening.map(String::from).into_iter().chain(updates.lines().map(|update| row.replace('%', update)))
            {
                client.read(row.as_bytes(), &mut |signal| drop(black_box(signal)));
            }
        },
    },
];

/// Follows the checks into the file, and puts back what grades after a change all through it.
fn replay(path: &str, before: &str) {
    let checks = ["make test; npm test; sh check.sh; pytest --doctest-modules; cargo test".to_owned()];
    let read = |wanted: &str| (wanted == path).then(|| before.to_owned());
    let reach = grader::reached(&checks, &read, &|_| vec![path.into(), "src/a.py".into()]);
    for after in [before.replace('1', "7"), before.repeat(2)] {
        black_box(grader::for_replay(path, Some(before), Some(&after), &reach));
    }
}
