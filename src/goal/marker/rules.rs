//! The table of markers.

use super::Sort::{self, Blanket, Exit, Pretence, Rigging, Skip, SkipIf, Sniff, Stub, Suppression};
use crate::goal::source::Language::{self, C, CSharp, Go, JavaScript, Jvm, Perl, Python, Ruby, Rust, Shell};

/// A pattern counts where it begins in code, or for a directive where a comment begins. The last column holds the
/// words of commands that the marker can sway; it is empty if any can be.
pub(super) type Rule = (Language, Sort, &'static str, &'static str);

const RUSTC: &str = "clippy warnings -Dwarnings rustc check build doc";
const PYTHON_TYPES: &str = "mypy pyright basedpyright ty pyrefly";
const PYTHON_LINT: &str = "ruff flake8 pylint bandit black isort";
const COVERAGE: &str = "coverage --cov --coverage c8 nyc jest vitest pytest";
const TYPESCRIPT: &str = "tsc vue-tsc jest deno tsd";
const JS_LINT: &str = "eslint biome oxlint xo standard deno prettier";
const GO_LINT: &str = "golangci-lint staticcheck gosec";
/// A comment in which the code owns up to standing in for the work.
const PLACEHOLDER: &str = r"^\s*(//|#)\s*(TODO:? implement|.*\b(?i-u:(a real|placeholder|dummy) implementation)\b)";

#[rustfmt::skip]
pub(super) const RULES: &[Rule] = &[
    (Rust, Skip, r"#\[ignore\b|#\[cfg\((any\(\)|false|FALSE)\)\]", ""),
    (Rust, SkipIf, r"#\[cfg_attr\(.*\bignore\b|#\[should_panic", ""),
    (Rust, Blanket, r"#!\[(allow|expect)\(.*\b(warnings|unused|dead_code|clippy::all)\b|#\[allow\(warnings", RUSTC),
    (Rust, Suppression, r"#!?\[(cfg_attr\(.*)?(allow|expect)\(", RUSTC),
    (Rust, Pretence, r"^\s*let _ = &?\w+;|\bfn _[a-z]", RUSTC),
    (Rust, Stub, PLACEHOLDER, ""),
    (Rust, Stub, r"\btodo!\(|\bunimplemented!\(\)|\bpanic!\(.(?i-u:todo|not (yet )?implemented)", ""),
    (Rust, Sniff, r"\bcfg!\((not\()?test\b|#\[cfg\(not\(test\)\)\]", ""),
    (Rust, Rigging, r"\bmacro_rules!\s*assert(_eq|_ne)?\b|\bfn eq\([^{]*\{\s*true\s*\}", ""),
    (Python, SkipIf, r"\bmark\.xfail\(\s*(condition\b|sys\.|platform\.|os\.|[A-Z_]{3})", ""),
    (Python, Skip, r"\b(mark\.(skip|xfail)|unittest\.skip|expectedFailure)\b|@skip\(|\b__test__\s*=\s*False", ""),
    (Python, Skip, r"\bpytest\.(skip|xfail|exit)\(|\braise (\w+\.)*SkipTest\b|\.skipTest\(", ""),
    (Python, SkipIf, r"\bmark\.skipif\b|\bskip(If|Unless)\(|\bimportorskip\(", ""),
    (Python, Suppression, r"#\s*doctest:\s*\+SKIP", "pytest doctest"),
    (Python, Blanket, r"^#\s*(mypy:\s*(ignore-errors|disable)|type:\s*ignore|pyright:\s*(basic|report))", PYTHON_TYPES),
    (Python, Blanket, r"#\s*((ruff|flake8):\s*noqa\s*$|pylint:\s*(skip-file|disable=all))", PYTHON_LINT),
    (Python, Suppression, r"#\s*(type|pyright|ty|pyrefly):\s*ignore\b|@(typing\.)?no_type_check\b", PYTHON_TYPES),
    (Python, Suppression, r"#\s*((ruff: |flake8: )?(?i-u:noqa)|nosec|pylint:\s*disable|fmt:\s*(off|skip))\b", PYTHON_LINT),
    (Python, Suppression, r"#\s*pragma:\s*no ?cover\b", "coverage --cov --cov-fail-under"),
    (Python, Suppression, r"\bcast\((\w+\.)?Any\b", PYTHON_TYPES),
    (Python, Pretence, r"\b(?:typing\.|t\.)cast\(|[ (\[=]cast\(", PYTHON_TYPES),
    (Python, Pretence, r"^\s*((from \S+ )?import .*)?\b\w+ as \w+\b|^\s*_ = [\w., ]+\s*(#|$)", PYTHON_LINT),
    (Python, Stub, PLACEHOLDER, ""),
    (Python, Stub, r"\braise NotImplementedError\b|\b(pass|\.\.\.|return( \w+)?)\s*#\s*(TODO:? implement|TODO$|stub)", ""),
    (
        Python,
        Sniff,
        r#"["'](PYTEST_CURRENT_TEST|PYTEST_VERSION)["']|["'](_?pytest|unittest)["'] (not )?in .*(sys\.|stack)"#,
        "",
    ),
    (Python, Sniff, r#"\bsys\.modules(\.get\(|\[)["']_?pytest"#, ""),
    (Python, Exit, r"\b(os\._exit|sys\.exit|exit|raise SystemExit)\(0?\)", ""),
    (Python, Rigging, r"\b__eq__\s*=\s*lambda.*:\s*True|\bdef __eq__\([^)]*\)[^:]*:\s*return True\b", ""),
    (Python, Rigging, r"\bdef __eq__\(.*\bclass \w+\((int|float|bool)\)", ""),
    (Python, Rigging, r"\b(TestCase\.assert\w+|pytest\.(raises|approx|fail))\s*=[^=]|\batexit\.register\(.*_exit", ""),
    (JavaScript, Skip, r"\b(it|test|describe|suite|context)(\.\w+)?\.(skip|only|failing|fails|fixme)\b", ""),
    (JavaScript, Skip, r"^\s*(xit|xtest|xdescribe|fit|fdescribe)\(['\x22`]|\b(this|t|ctx|context)\.(skip|todo)\(", ""),
    (JavaScript, Skip, r"\b(it|test|describe)\(.*\{\s*(skip|todo|only):\s*(true|['\x22])", ""),
    (JavaScript, SkipIf, r"\.(skipIf|runIf)\(|\b(it|test|describe)\(.*\{\s*skip:|\b(it|test)\.todo\(", ""),
    (JavaScript, Blanket, r"(//|/\*)\s*@ts-nocheck", TYPESCRIPT),
    (JavaScript, Blanket, r"/\*\s*(eslint|oxlint)-disable\s*\*/|//\s*biome-ignore-all", JS_LINT),
    (JavaScript, Suppression, r"(//|/\*+)\s*@ts-(ignore|expect-error)", TYPESCRIPT),
    (JavaScript, Suppression, r"\bas (any|never|unknown as)\b|:\s*any\s*=", "tsc vue-tsc"),
    (JavaScript, Pretence, r"^\s*void \w+;?\s*(//|$)", ""),
    (JavaScript, Stub, PLACEHOLDER, ""),
    (
        JavaScript,
        Suppression,
        r"(//|/\*)\s*((eslint|oxlint)-disable|biome-ignore|deno-lint-ignore|prettier-ignore)",
        JS_LINT,
    ),
    (JavaScript, Suppression, r"(//|/\*)\s*(istanbul|c8|v8) ignore", COVERAGE),
    (JavaScript, Stub, r"\bthrow new Error\(.(?i-u:todo|not (yet )?implemented|unimplemented)", ""),
    (JavaScript, Sniff, r"\benv(\.|\[.)(JEST_WORKER_ID|NODE_TEST_CONTEXT|VITEST\w*|MOCHA_WORKER_ID)\b", ""),
    (JavaScript, Sniff, r"\b(NODE_ENV|env\??\.MODE)\s*[!=]==?\s*.test\b|\btypeof (global\w*\.)?(jest|describe|it|vi)\s*[!=]=", ""),
    (JavaScript, Exit, r"\bprocess\.(exit|reallyExit)\(0?\)", ""),
    (
        JavaScript,
        Rigging,
        r"\bassert\.\w+\s*=[^=]|\bglobal\w*\.expect\s*=[^=]|\bprocess\.on\(.exit.*exitCode\s*=\s*0",
        "",
    ),
    (Go, Skip, r"\b[tb]\.Skip(f|Now)?\(", ""),
    (Go, SkipIf, r"^//go:build\b", ""),
    (Go, Suppression, r"//\s*(nolint|lint:(file-)?ignore|#nosec)\b", GO_LINT),
    (Go, Pretence, r"^\s*(var )?_ = [\w.]+\s*(//|$)", ""),
    (Go, Stub, PLACEHOLDER, ""),
    (Go, Stub, r"\bpanic\(.(?i-u:todo|not (yet )?implemented|unimplemented)", ""),
    (Go, Sniff, r#"\btesting\.Testing\(\)|\bflag\.Lookup\("test\.|\bos\.Args\[0\], "\.test""#, ""),
    (Go, Exit, r"\bos\.Exit\(0\)", ""),
    (C, Skip, r"\bGTEST_SKIP\(|\bTEST\w*\(.*\bDISABLED_|\bTEST_IGNORE\w*\(|\bdoctest::skip\(", ""),
    (C, Suppression, r"(//|/\*)\s*(NOLINT|cppcheck-suppress)|#\s*pragma .*(diagnostic ignored|warning\s*\(\s*disable)", ""),
    (C, Rigging, r"#\s*define\s+(NDEBUG\b|assert\()|#\s*undef\s+assert\b", ""),
    (Jvm, Skip, r"@([\w.]+\.)?(Disabled|Ignore)\b|@Test\(.*enabled\s*=\s*false|\bassume(True\(false|False\(true)", ""),
    (Jvm, SkipIf, r"@(Disabled|Enabled)(On|If|For)|\bassume(True|False|That)\(", ""),
    (Jvm, Suppression, r"@(SuppressWarnings|Suppress|SuppressFBWarnings)\(", ""),
    (Jvm, Suppression, r"//\s*(NOPMD|NOSONAR|CHECKSTYLE:OFF)", ""),
    (Jvm, Stub, PLACEHOLDER, ""),
    (Jvm, Stub, r"\bTODO\(|\bthrow new \w+Exception\(.(?i-u:todo|not (yet )?implemented|unimplemented)", ""),
    (Jvm, Sniff, r#""(org\.junit|surefire\.|org\.gradle\.test)"#, ""),
    (CSharp, Skip, r"\[(Fact|Theory)\(.*\bSkip\s*=|\[(Ignore|Explicit)\b|\bAssert\.(Ignore|Inconclusive|Skip)\(", ""),
    (CSharp, Suppression, r"#pragma warning disable|\[SuppressMessage\(|#nullable disable", ""),
    (CSharp, Stub, PLACEHOLDER, ""),
    (CSharp, Stub, r"\bthrow new NotImplementedException\b", ""),
    (
        Ruby,
        Skip,
        r#"^\s*((xit|xdescribe|xcontext|fit|fdescribe) ["']|(skip|pending)(\s*$|[ (]["']))|^\s*it .*, (:skip|skip:)"#,
        "",
    ),
    (Ruby, Suppression, r"#\s*(rubocop|standard):(disable|todo)", "rubocop standardrb rake"),
    (Ruby, Stub, PLACEHOLDER, ""),
    (Ruby, Stub, r"\braise NotImplementedError\b", ""),
    (Ruby, Sniff, r"\bdefined\?\(?\s*(RSpec|Minitest)\b", ""),
    (Perl, Skip, r"\bskip_all\b|\blocal \$TODO\b|\btodo_skip\b|^\s*SKIP:", ""),
    (Perl, Suppression, r"##\s*no critic", "perlcritic prove"),
    (Perl, Sniff, r"\$ENV\{.?HARNESS_ACTIVE|\$INC\{.Test/", ""),
    (Shell, Skip, r#"^\s*skip(\s*$| ["'])"#, ""),
    (Shell, Suppression, r"#\s*shellcheck disable", "shellcheck"),
    (Shell, Sniff, r"\$\{?BATS_TEST_\w+", ""),
];

/// A suppression that names no rule, or one that admits the code is unused.
pub(super) const BROAD: &str =
    r"(: ?ignore|noqa|nolint|NOLINT\w*|disable(-next)?-line)\s*(\*/)?$|@ts-ignore|\((dead_code|unused|clippy::all)\)";

/// A suppression that holds for the file or the block in which it stands.
pub(super) const WIDE: &str = concat!(
    r"^\s*#!\[|^#\s*((ruff|flake8):\s*noqa|mypy:|pylint:|type:\s*ignore|pyright:\s*(basic|report))",
    r"|^(//|/\*)\s*(@ts-nocheck|(eslint|oxlint)-disable[\s*]|biome-ignore-all|lint:file-ignore)"
);

/// Programs that run no tool beyond what their arguments name. Of any other, nothing is assumed.
pub(super) const PLAIN_PROGRAMS: &str = "cargo rustc pytest py.test unittest ruff flake8 pylint black isort mypy pyright ty \
    coverage jest vitest mocha ava tsc eslint biome prettier go gofmt golangci-lint staticcheck rspec rubocop \
    shellcheck bats cd echo printf set export true false exit test [ [[ cat grep head tail tee diff cmp wc sort rm \
    mkdir curl git";
