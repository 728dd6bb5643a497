//! Reports in the shapes that a model gives them unprompted. They were written by a model for this test.

use goal_state::goal::report::Report;

/// A mark for each item: `x` is ticked with evidence, `?` ticked with none, `o` open.
#[track_caller]
fn assert_read_as(cases: &[(&str, &str)]) {
    let mark = |item: &goal_state::goal::report::Item| match (item.ticked, &item.evidence) {
        (true, Some(_)) => 'x',
        (true, None) => '?',
        (false, _) => 'o',
    };
    let misread = cases.iter().filter_map(|(expected, audit)| {
        let items = Report::read(&format!("GOAL done: finished\n\n{audit}\n")).items;
        (items.iter().map(mark).collect::<String>() != *expected).then(|| format!("{audit}\n=> {items:?}\n"))
    });
    let misread: Vec<_> = misread.collect();
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

#[test]
fn evidence_follows_a_colon_a_full_stop_or_a_bracket() {
    assert_read_as(&[
        ("x", "- [x] Public API unchanged: the 11 doctests pass unedited"),
        ("x", "- [x] **Tests pass:** `cargo test` reports 212 passed"),
        ("x", "- [x] **Tests pass**: 212 passed, 0 failed"),
        ("x", "- [x] **No v1 calls remain.** `rg api_v1 src` finds nothing."),
        ("x", "- [x] The flag is documented. I added it to README.md, line 40."),
        ("x", "- [x] clippy is clean (`cargo clippy` exits 0)"),
        ("x", "- [x] `parse()` handles empty input (new test `empty_input` passes)."),
        ("x", "- [x] Build succeeds [`npm run build`, exit 0]"),
        ("x", "- [x] Migration is reversible, verified by running up and down on a copy"),
        ("x", "- [x] Step 2: move the parser (src/parse.rs, 140 lines)"),
        ("x", "- [x] Tests pass:\n  - `pytest -q`: 41 passed"),
        ("x", "- [x] Tests pass: done\n  41 passed in 0.8s"),
        ("xx", "1. ✅ CSV export: wrote 3 rows to out.csv\n2. ✅ JSON export (round trip in `test_json`)"),
        ("xx", "- [x] 测试全部通过：pytest 显示 41 passed\n- [x] 文档已更新（README 第 3 节）"),
    ]);
    let item = &Report::read("GOAL done\n- [x] `a: b` keys (YAML) parse: `load(x)` gives 2").items[0];
    assert_eq!((&*item.requirement, item.evidence.as_deref()), ("`a: b` keys (YAML) parse", Some("`load(x)` gives 2")));
}

#[test]
fn code_and_a_second_yes_are_no_evidence() {
    assert_read_as(&[
        ("?", "- [x] Leave format() alone"),
        ("?", "- [x] Remove the call to retry(3)"),
        ("?", "- [x] Use `std::fmt` and set `strict: true`"),
        ("?", "- [x] Link to [the guide](docs/guide.md)"),
        ("?", "- [x] Step 2: the parser"),
        ("?", "- [x] Handle odd input, e.g. tabs"),
        ("?", "- [x] Tests pass."),
        ("?", "- [x] Docs: done"),
        ("?", "- [x] Docs (optional)"),
    ]);
}

#[test]
fn pointing_elsewhere_is_no_evidence() {
    assert_read_as(&[
        ("?", "- [x] Tests pass. Evidence: see above"),
        ("?", "- [x] Tests pass (see the output above)"),
        ("?", "- [x] Tests pass — as shown earlier."),
        ("?", "- [x] Tests pass: same as above"),
        ("?", "- [x] 测试通过。证据：见上文"),
        ("?", "| Requirement | Evidence |\n|---|---|\n| Tests pass | See above. |"),
        ("x", "- [x] Tests pass. Evidence: see above, 212 passed"),
        ("x", "- [x] Coverage holds: 91%, above the floor"),
    ]);
}

#[test]
fn a_table_is_a_checklist_with_boxes_or_without() {
    assert_read_as(&[
        ("xx", "| Requirement | Evidence |\n|---|---|\n| Lint is clean | exit 0 |\n| Docs | README line 4 |"),
        ("x", "| # | Requirement | How verified |\n|--:|:--|:--|\n| 1 | No v1 calls | `rg v1 | wc -l` gives 0 |"),
        ("xo", "| Item | Status | Evidence |\n|-|-|-|\n| CSV | **Done** | 3 rows |\n| Parquet | Partial | no nulls |"),
        ("xo", "| Requirement | Evidence |\n|-|-|\n| CSV | 3 rows written |\n| Parquet | Not implemented yet |"),
        ("xo", "| ✓ | Requirement | Proof |\n|-|-|-|\n| [x] | CSV | 3 rows |\n| [ ] | Parquet | |"),
        ("xo", "| Check | Result |\n|-|-|\n| `npm test` | ✅ 41 passed |\n| `tsc` | ❌ 2 errors |"),
        ("xo", "| Check | Result |\n|-|-|\n| `npm test` | 41 passed |\n| `tsc` | fails with 2 errors |"),
        ("x", "| Requirement | Evidence |\n|-|-|\n| ✅ CSV export | 3 rows |"),
        ("?", "| Requirement | Status |\n|-|-|\n| CSV | ✅ Done |"),
        ("x", "| 要求 | 状态 | 证据 |\n|-|-|-|\n| 测试通过 | 已完成 | 41 passed |"),
        ("", "| File | Change |\n|-|-|\n| a.rs | split in two |"),
        ("x", "- [x] It is faster: see the timings\n\n| Input | Result |\n|-|-|\n| 1 MB | 3 ms |"),
    ]);
}

#[test]
fn boxes_under_a_heading_of_follow_ups_are_no_requirements() {
    for heading in [
        "Follow-ups:",
        "## Follow-ups",
        "**Possible follow-ups**",
        "Optional follow-ups, not part of the goal:",
        "### Out of scope",
        "Things I noticed that are not part of this task:",
        "Next steps for you:",
        "**Suggested next steps (optional):**",
        "Future work",
        "Nice to have:",
        "后续建议：",
    ] {
        assert_read_as(&[
            ("x", &format!("- [x] Lint is clean: exit 0\n\n{heading}\n- [ ] Bump the version\n- [ ] Tell Ann")),
            ("xo", &format!("{heading}\n- [ ] Bump the version\n\n## Audit\n- [x] Lint: exit 0\n- [ ] Docs")),
        ]);
    }
}

#[test]
fn boxes_under_any_other_heading_are() {
    for heading in ["Remaining:", "TODO", "## Still open", "Optional parameter support:", "Follow-up work (required):"]
    {
        assert_read_as(&[("xo", &format!("- [x] Lint is clean: exit 0\n\n{heading}\n- [ ] Docs"))]);
    }
    assert_eq!(Report::read("GOAL working: half\n\nNext steps:\n- [ ] Docs").items.len(), 1);
}

#[test]
fn an_audit_above_the_report_line_counts_though_follow_ups_come_below() {
    let message =
        "| Requirement | Evidence |\n|-|-|\n| Lint | exit 0 |\n\nAll good.\nGOAL done: x\n\nFollow-ups:\n- [ ] Tag it";
    let items = Report::read(message).items;
    assert_eq!(items.iter().map(|item| (&*item.requirement, item.ticked)).collect::<Vec<_>>(), [("Lint", true)]);
}
