//! What each runner prints, one row a runner. Captured output of each but dotnet is in `tests/fixtures/runners/`.

/// What a line says. A pattern's group `name` is a test's name, and `group` its class or binary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Says {
    /// A run begins, and must end.
    Begin,
    /// A run ends. The group `counts` holds items such as `2 passed` or `skipped=1`.
    End,
    /// More `counts`, on a line of their own.
    Count,
    /// TAP's plan: the group `counts` is the number of results to expect.
    Plan,
    /// The group `counts` has one of pytest's letters for each test.
    Letters,
    Passed,
    Failed,
    Skipped,
    /// A heading over a test's details, the failed ones first. It names them where no other line does.
    Details,
    /// The next result without a name is this test's.
    Next,
    /// This name, or else the last one, is a group's and no test's.
    Group,
    /// Tests that could not be loaded.
    Broken,
    /// The same, or a failed clean-up, which the summary counts as a failed test.
    BrokenAndCounted,
    StoppedEarly,
    /// Keeps the line from the later patterns.
    Nothing,
}

use Says::*;

pub(super) struct Runner {
    pub name: &'static str,
    /// Its lines are part of that runner's output, if that one spoke.
    pub yields_to: &'static str,
    /// Its summary counts each failed subtest, so failed tests are counted by name.
    pub counts_subtests: bool,
    /// Matched against whole lines. The first that fits counts.
    pub lines: &'static [(Says, &'static str)],
}

const fn runner(name: &'static str, lines: &'static [(Says, &'static str)]) -> Runner {
    Runner { name, yields_to: "", counts_subtests: false, lines }
}

impl Runner {
    const fn yielding_to(self, other: &'static str) -> Self {
        Self { yields_to: other, ..self }
    }
}

/// Parts that several patterns share.
pub(super) const PARTS: &[(&str, &str)] = &[
    ("{rust}", r"test (?:\S+ - )??(?<name>\S+)(?: -)?(?: \(line \d+\))?(?: - (?:should panic|compile fail|compile))?"),
    ("{nextest}", r"\[[^\]]*\] (?:\([^)]*\) )?(?<group>\S+) (?<name>\S+)"),
    ("{pytest}", r"(?<name>[^\s:]+::[^\s\[]+(?:\[.*?\])?)"),
    ("{xdist}", r"\[gw\d+\] (?:\[[^\]]*\] )?"),
    ("{unittest}", r"(?<name>\w+) \((?<group>[\w.]+?)(?:\.test\w*)?\)"),
    ("{script}", r"\S+\.[cm]?[jt]sx?"),
    ("{ms}", r"(?: [(\[]?[\d.]+ ?m?s[)\]]?)?"),
    ("{tap}", r"ok(?: \d+)?(?: -)?(?: (?<name>[^#].*?))??"),
    ("{directive}", r" +# *(?i-u:skip|todo).*"),
    ("{ctest}", r" *\d+/\d+ +Test +#\d+: (?<name>.+?) \.*"),
    ("{maven}", r"(?:\[[A-Z]+\] )?"),
];

#[rustfmt::skip]
pub(super) const RUNNERS: &[Runner] = &[
    runner("cargo", &[
        (Begin, r"running \d+ tests?"),
        (End, r"test result: \w+\. (?<counts>\d+ passed; .*)"),
        (Passed, r"{rust} \.\.\. ok(?: <.*>)?"),
        (Failed, r"{rust} \.\.\. FAILED.*"),
        (Failed, r"(?<name>[\w:]+) --- FAILED"),
        (Skipped, r"{rust} \.\.\. ignored.*"),
        (StoppedEarly, r"error: test failed, to rerun .*"),
    ]).yielding_to("nextest"),
    runner("nextest", &[
        (Begin, r" +Starting \d+ tests? across .*"),
        (End, r" +Summary \[[^\]]*\] [\d/]+ tests? run: (?<counts>.*)"),
        (Passed, r" *(?:TRY \d+ )?(?:PASS|LEAK) {nextest}"),
        (Failed, r" *(?:FAIL|TIMEOUT|ABORT|SIG[A-Z]+) {nextest}"),
        (Skipped, r" *SKIP {nextest}"),
        (StoppedEarly, r" *Cancell?ing due to .*"),
    ]),
    runner("pytest", &[
        (Begin, r"=+ test session starts =+"),
        (End, r"(?:=+ )?(?<counts>no tests (?:ran|collected).*?|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)(?:, \d+ [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \(.*\))?(?: =+)?"),
        (End, r"=+ [\d/]+ tests? collected.* =+"),
        (Letters, r"(?<counts>[.FEsxX]+) +\[ *\d+%\]"),
        (Passed, r"{pytest}(?: <- \S+)? (?:PASSED|XPASS)\b.*"),
        (Failed, r"{pytest}(?: <- \S+)? (?:FAILED|ERROR)\b.*"),
        (Skipped, r"{pytest}(?: <- \S+)? (?:SKIPPED|XFAIL)\b.*"),
        (Passed, r"(?:{xdist})?(?:PASSED|XPASS) {pytest}(?: - .*)?"),
        (Failed, r"(?:{xdist})?(?:FAILED|ERROR) {pytest}(?: - .*)?"),
        (Skipped, r"(?:{xdist})?(?:SKIPPED|XFAIL) {pytest}(?: - .*)?"),
        (BrokenAndCounted, r"_+ ERROR (?:collecting|at teardown of) (?<name>.+?) _+"),
        (Details, r"_+ (?:ERROR at setup of )?(?<name>[A-Za-z][\w.]*(?:\[.*\])?) _+"),
        (BrokenAndCounted, r"ERROR (?<name>[^\s:]+\.py)(?: - .*)?"),
        (BrokenAndCounted, r"SUBFAIL(?:ED)?[ (\[].*"),
        (StoppedEarly, r"!+ .*stopping after \d+ failures !+"),
    ]),
    Runner { counts_subtests: true, ..runner("unittest", &[
        (End, r"Ran (?<counts>\d+ tests?) in [\d.]+s"),
        (Count, r"(?:OK|FAILED|NO TESTS RAN) \((?<counts>[a-z ]+=\d+.*)\)"),
        (BrokenAndCounted, r"ERROR: (?<name>\S+) \(unittest\.loader\._FailedTest.*"),
        (Broken, r"ERROR: (?:setUp|tearDown)(?:Class|Module) .*"),
        (Nothing, r"(?:\S+ \(unittest\.loader\.|(?:setUp|tearDown)(?:Class|Module) ).*"),
        (Failed, r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): {unittest}.*"),
        (Passed, r"{unittest} \.\.\. ok"),
        (Skipped, r"{unittest} \.\.\. (?:skipped .*|expected failure)"),
        (Next, r"{unittest}(?: \.\.\..*)?"),
        (Passed, r"(?:.* \.\.\. )?ok"),
        (Skipped, r"(?:.* \.\.\. )?(?:skipped ['\x22].*|expected failure)"),
    ]) },
    runner("jest", &[
        (End, r"Tests: +(?<counts>(?:\d+ \w+, )*\d+ total)"),
        (End, r"No tests found, exiting with code \d"),
        (Begin, r" +● +process\.exit called with .0."),
        (Broken, r" +● Test suite failed to run"),
        (Passed, r" +(?:✓|√) (?<name>.+?){ms}"),
        (Failed, r" +(?:✕|×) (?<name>.+?){ms}"),
        (Failed, r"  ● .* › (?<name>.+)"),
        (Skipped, r" +(?:○ skipped|✎ todo) (?<name>.+)"),
    ]),
    runner("vitest", &[
        (Begin, r" RUN +v\d+\.\d+\S* .*"),
        (End, r" +Tests  (?<counts>no tests|\d+ \w+.*)"),
        (End, r"No test files found, exiting with code \d"),
        (Broken, r" FAIL .* \[ .* \]"),
        (Nothing, r" (?:✓|↓) .*\(\d+(?: tests?.*)?\){ms}.*"),
        (Passed, r" +✓ (?<name>.+?){ms}"),
        (Failed, r" +× (?<name>.+?){ms}"),
        (Skipped, r" +(?:↓|□) (?<name>.+?){ms}"),
    ]),
    runner("mocha", &[
        (End, r"  (?<counts>\d+ passing) \(\d+\w+\)"),
        (Count, r"  (?<counts>\d+ (?:pending|failing))"),
        (BrokenAndCounted, r"    +\d+\) .(?:before|after) (?:all|each). hook.*"),
        (Passed, r"  +(?:✔|✓|√) (?<name>.+?){ms}"),
        (Failed, r"    +\d+\) (?<name>.+)"),
        (Skipped, r"    +- (?<name>.+)"),
    ]),
    runner("node", &[
        (End, r"(?:#|ℹ) (?<counts>pass \d+)"),
        (Count, r"(?:#|ℹ) (?<counts>(?:fail|cancelled|skipped|todo) \d+)"),
        // A file that fails to load, or that reports no test, is shown as one test.
        (BrokenAndCounted, r"(?:not ok \d+ -|✖) (?<name>{script}){ms}"),
        (Passed, r"(?:ok \d+ -|✔) {script}{ms}"),
        (Group, r" *▶ (?<name>.+?){ms}"),
        (Group, r" +type: 'suite'"),
        (Skipped, r" *(?:not )?{tap}{directive}"),
        (Passed, r" *{tap}"),
        (Failed, r" *not {tap}"),
        (Skipped, r" *(?:﹣|✔|✖|⚠) (?<name>.+?) \([\d.]+ms\) # .*"),
        (Passed, r" *✔ (?<name>.+?) \([\d.]+ms\)"),
        (Failed, r" *✖ (?<name>.+?) \([\d.]+ms\)"),
    ]),
    runner("bun", &[
        (Begin, r"bun test v\d.*"),
        (End, r"Ran \d+ tests? across \d+ files?\..*"),
        (Count, r" +(?<counts>\d+ (?:pass|fail|skip|todo|filtered out))"),
        (BrokenAndCounted, r"# Unhandled error between tests"),
        (Passed, r"\(pass\) (?<name>.+?){ms}"),
        (Failed, r"\(fail\) (?<name>.+?){ms}"),
        (Skipped, r"\((?:skip|todo)\) (?<name>.+?){ms}"),
    ]),
    runner("go-v", &[
        (Count, r"=== RUN +\S+"),
        (Passed, r" *--- PASS: (?<name>\S+) \(.*\)"),
        (Failed, r" *--- FAIL: (?<name>\S+) \(.*\)"),
        (Skipped, r" *--- SKIP: (?<name>\S+) \(.*\)"),
        (Broken, r"FAIL\s\S+ \[(?:build|setup) failed\]"),
    ]),
    // Without `-v`, go says nothing of tests that pass, so each package counts as one.
    runner("go", &[
        (End, r"(?:ok|\?) +\t\S+\t.*\[no test(?:s to run| files)\]"),
        (End, r"(?<counts>ok) +\t\S+\t(?:[\d.]+s|\(cached\)).*"),
        (End, r"(?<counts>FAIL)\t\S+\t[\d.]+s"),
        (Failed, r" *--- FAIL: (?<name>\S+) \(.*\)"),
        (Broken, r"FAIL\s\S+ \[(?:build|setup) failed\]"),
    ]).yielding_to("go-v"),
    runner("ctest", &[
        (Begin, r"Test project \S*/.*"),
        (End, r"\d+% tests passed.* out of \d+|No tests were found!!!|Total Tests: \d+"),
        (Passed, r"{ctest} +Passed +[\d.]+ sec"),
        (Skipped, r"{ctest}\*\*\*(?:Skipped|Not Run \(Disabled\)).*"),
        (Failed, r"{ctest}(?:\*\*\*|Subprocess|Child).*"),
    ]),
    runner("maven", &[
        (Begin, r"{maven} T E S T S"),
        (End, r"{maven}(?<counts>Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?"),
        (End, r"\[INFO\] (?:Tests are skipped|No tests to run)\."),
        (Failed, r"{maven}(?<name>\w+)\((?<group>[\w.$]+)\) +Time elapsed: .*<<< \w+!"),
        (Failed, r"{maven}(?<group>[\w.$]+)\.(?<name>\w+)\S* +(?:-- )?Time elapsed: .*<<< \w+!"),
        (StoppedEarly, r"\[INFO\] .* \.+ SKIPPED"),
    ]),
    runner("dotnet", &[
        (End, r"(?:Passed|Failed|Skipped)! +- (?<counts>Failed: +\d+, Passed: +\d+, Skipped: +\d+), Total: .*"),
        (Failed, r"  Failed (?<name>.+?) \[[^\]]*\]"),
        (Skipped, r"  Skipped (?<name>.+?)(?: \[[^\]]*\])?"),
        (End, r"No test (?:is available in|matches the given testcase filter) .*"),
    ]),
    runner("rspec", &[
        (End, r"(?<counts>\d+ examples?, \d+ failures?(?:, \d+ pending)?).*"),
        (Broken, r"An error occurred while loading .*"),
        (Failed, r"rspec \S+ # (?<name>.+)"),
    ]),
    runner("tap", &[
        (Begin, r"TAP version \d+"),
        (Plan, r"1\.\.(?<counts>\d+)(?: +#.*)?"),
        (Skipped, r"(?:not )?{tap}{directive}"),
        (Passed, r"{tap}(?: +#.*)?"),
        (Failed, r"not {tap}(?: +#.*)?"),
        (StoppedEarly, r"Bail out!.*"),
    ]).yielding_to("node"),
    runner("prove", &[
        (End, r"Files=\d+, (?<counts>Tests=\d+), .*"),
        (Count, r"\S+ +\(Wstat: .* (?<counts>Failed: \d+)\)"),
    ]).yielding_to("tap"),
];
