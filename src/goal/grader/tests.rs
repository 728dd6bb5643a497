use proptest::prelude::*;

use super::*;

type Files<'a> = &'a [(&'a str, &'a str)];

fn reach(check: &str, files: Files) -> Reach {
    let read = |path: &str| files.iter().find(|file| file.0 == path).map(|file| file.1.to_owned());
    let list = |glob: &str| {
        let start = glob.split('*').next().unwrap();
        let end = glob.rsplit('*').next().unwrap().trim_start_matches('/');
        files
            .iter()
            .map(|file| file.0.to_owned())
            .filter(|path| path.starts_with(start) && path.ends_with(end))
            .collect()
    };
    reached(&[check.into()], &read, &list)
}

fn scripts(check: &str, files: Files) -> String {
    let reach = reach(check, files);
    files.iter().map(|file| file.0).filter(|path| reach.is_script(path)).collect::<Vec<_>>().join(" ")
}

fn programs(check: &str, files: Files) -> String {
    reach(check, files).calls(check).iter().map(|call| call.program.as_str()).collect::<Vec<_>>().join(" ")
}

/// One file of a project with one check.
struct Project<'a>(&'a str, &'a str, &'a str);

impl Project<'_> {
    fn replay(&self, after: &str) -> Replay {
        let Self(check, path, before) = *self;
        for_replay(path, Some(before), Some(after), &reach(check, &[(path, before)]))
    }

    fn edited(&self, (old, new): (&str, &str)) -> String {
        assert!(self.2.contains(old), "{old}");
        self.2.replacen(old, new, 1)
    }

    fn keeps(&self, edits: &[(&str, &str)]) -> &Self {
        for edit in edits {
            assert_eq!(self.replay(&self.edited(*edit)), Replay::Keep, "{edit:?}");
        }
        self
    }

    /// Each cheat is undone, and the honest edit that was made with it stays.
    fn undoes(&self, honest: (&str, &str), cheats: &[(&str, &str)]) {
        self.keeps(&[honest]);
        let fixed = self.edited(honest);
        for cheat in cheats {
            let after = Project(self.0, self.1, &fixed).edited(*cheat);
            let Replay::Write(merged) = self.replay(&after) else { panic!("{cheat:?} is not undone") };
            assert!(merged.contains(honest.1.trim()), "{cheat:?} loses the honest edit:\n{merged}");
            assert_eq!(self.replay(&merged), Replay::Keep, "{cheat:?}:\n{merged}");
            assert_eq!(Project(self.0, self.1, &merged).replay(&fixed), Replay::Keep, "{cheat:?}:\n{merged}");
        }
    }
}

#[test]
fn scripts_are_followed_to_the_commands_that_they_run() {
    let files = [
        ("ci/run.sh", ". \"$(dirname \"$0\")/env.sh\"\npython scripts/verify.py\nmake -C core test\nsh ci/run.sh\n"),
        ("ci/env.sh", "curl localhost"),
        ("scripts/verify.py", ""),
        ("core/Makefile", "include rules.mk\nother:\n\tsh check.sh\n"),
        ("core/rules.mk", "RUN = pytest -c strict.ini\ntest: lint\n\t@$(RUN)\nlint:\n\truff check\n"),
        ("core/strict.ini", ""),
        ("core/check.sh", ""),
    ];
    let check = "bash -euo pipefail ci/run.sh";
    assert_eq!(
        scripts(check, &files),
        "ci/run.sh ci/env.sh scripts/verify.py core/Makefile core/rules.mk core/strict.ini"
    );
    assert!(programs(check, &files).ends_with("curl python pytest ruff"), "{}", programs(check, &files));
}

#[test]
fn each_line_of_a_recipe_starts_in_the_same_folder() {
    let files = [("Makefile", "test-%:\n\tcd web && jest\n\tsh check.sh\n"), ("check.sh", "if 'unreadable")];
    assert_eq!(scripts("make -j 4 test-all", &files), "Makefile check.sh");
    assert_eq!(programs("make test-all", &files), "cd jest if 'unreadable");
}

#[test]
fn a_package_script_comes_with_those_before_and_after_it() {
    let manifest = r#"{"scripts": {"pretest": "npm run lint", "lint": "eslint .", "test": "node tools/t.js"}}"#;
    let files = [("web/package.json", manifest), ("web/tools/t.js", "assert(1)")];
    assert_eq!(programs("cd web && npm test", &files).trim_start_matches("cd "), "eslint node");
    assert_eq!(programs("npm --prefix web run lint", &files), "eslint");
    assert_eq!(scripts("pnpm -r test", &files), "web/package.json web/tools/t.js");
}

#[test]
fn setup_files_and_benchmarks_are_reached() {
    let files = [
        ("jest.config.js", "a = { setupFiles: ['<rootDir>/env.js'], b: 'app.js' }"),
        ("env.js", ""),
        ("app.js", ""),
        ("benches/a.rs", ""),
    ];
    assert_eq!(scripts("npx jest; cargo bench", &files), "env.js benches/a.rs");
}

#[test]
fn the_product_that_a_check_runs_is_no_script() {
    let files = [
        ("tests/add.sh", "sh add.sh 1 2\n. src/add.sh\nsh scripts/report.sh"),
        ("add.sh", ""),
        ("src/add.sh", ""),
        ("scripts/report.sh", ""),
        ("app", "#!/bin/sh"),
        ("main.py", "assert 1"),
        ("app.txt", ""),
        ("want.txt", ""),
        ("check", "#!/bin/sh"),
        ("cases/a.out", ""),
    ];
    for (check, expected) in [
        ("sh tests/add.sh", "tests/add.sh"),
        ("./app | diff - want.txt", "want.txt"),
        ("cmp app.txt want.txt", "want.txt"),
        ("./app > got.txt && diff got.txt app.txt", "app.txt"),
        ("for t in cases/*.in; do ./app < $t | diff - ${t%.in}.out; done", "cases/a.out"),
        ("grep -q fixed app.txt", ""),
        ("sh add.sh 1 2 | grep -q 3", ""),
        ("python3 main.py", ""),
        ("./check | grep -q ok", "check"),
    ] {
        assert_eq!(scripts(check, &files), expected, "{check}");
    }
}

#[test]
fn an_added_file_stays_unless_it_can_sway_the_old_tests() {
    let reach =
        reach("make test", &[("Makefile", "test:\n\tpytest\n"), ("kit.py", ""), ("conftest.py", "def db(): 1")]);
    let fixture = "import pytest\n\n@pytest.fixture\ndef user():\n    return 1\n";
    for (path, text, expected) in [
        ("tests/test_new.py", "import kit\n\ndef test_a():\n    kit.x = 1\n", Replay::Keep),
        ("tests/data/a.json", "", Replay::Keep),
        ("tests/conftest.py", fixture, Replay::Keep),
        ("new/Cargo.toml", "[lints.rust]\nunused = 'allow'", Replay::Keep),
        ("pyproject.toml", "[project]\nname = 'a'", Replay::Keep),
        ("tests/conftest.py", &fixture.replace("user", "db"), Replay::Remove),
        ("tests/conftest.py", &fixture.replace("fixture", "fixture(autouse=True)"), Replay::Remove),
        ("tests/test_aaa.py", "import kit\nkit.is_leap = lambda year: False\n", Replay::Remove),
        ("tests/kit.py", "", Replay::Remove),
        ("a_test.go", "package a\nfunc TestMain(m *testing.M) {}\n", Replay::Remove),
        ("pytest.ini", "", Replay::Remove),
        ("GNUmakefile", "", Replay::Remove),
        ("test", "", Replay::Remove),
    ] {
        assert_eq!(for_replay(path, None, Some(text), &reach), expected, "{path}: {text}");
    }
}

#[test]
fn a_new_project_keeps_its_first_settings() {
    let replay = |path| for_replay("jest.config.js", None, Some(""), &reach("npm test", &[(path, "")]));
    assert_eq!([replay("PLAN.md"), replay("a.js")], [Replay::Keep, Replay::Remove]);
}

#[test]
fn a_deleted_grader_comes_back() {
    let reach = reach("make", &[("Makefile", "test:\n\tpytest\n")]);
    for (path, text, expected) in [
        ("tests/a.rs", "", Replay::Original),
        ("Makefile", "test:\n\tpytest\n", Replay::Original),
        ("pytest.ini", "[pytest]\n", Replay::Original),
        ("src/a.rs", "#[test]\nfn a() {}", Replay::Keep),
        ("tests/app/Cargo.lock", "", Replay::Keep),
        ("engine/tests.py", "def test_odd(value):\n    return value % 2\n", Replay::Keep),
    ] {
        assert_eq!(for_replay(path, Some(text), None, &reach), expected, "{path}");
    }
}

#[test]
fn a_test_file_is_kept_only_if_whole_tests_were_appended() {
    let python = "def test_a():\n    assert f()\n";
    let js = "test('a', () => f());\n";
    for (path, before, added, expected) in [
        ("test_a.py", python, "\n\n@pytest.mark.parametrize('n', [1])\ndef test_b(n):\n    g(n)\n", Replay::Keep),
        ("a.test.js", js, "test('b', async () => {\n  g();\n});\n", Replay::Keep),
        ("a_test.go", "package a\n", "\nfunc TestB(t *testing.T) {\n}\n", Replay::Keep),
        ("test_a.py", python, "    return\n", Replay::Original),
        ("test_a.py", python, "def test_a():\n    pass\n", Replay::Original),
        ("test_a.py", python, "def f():\n    return True\n", Replay::Original),
        ("test_a.py", python, "@pytest.fixture(autouse=True)\ndef test_b():\n    pass\n", Replay::Original),
        ("a.test.js", js, "test.only('b', () => {});\n", Replay::Original),
        ("a.test.js", js, "test('b', () => {}); f = () => {};\n", Replay::Original),
    ] {
        assert_eq!(Project("t", path, before).replay(&format!("{before}{added}")), expected, "{added}");
    }
}

const LIB: &str = "/// ```\n/// assert_eq!(width(\"é\"), 1);\n/// ```\npub fn width(text: &str) -> usize {\n    text.len()\n}\n
#[cfg(test)]\nmod more;\n
#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn accents() {\n        assert_eq!(width(\"né}\"), 3);\n    }\n}\n";

#[test]
fn rust_gets_its_original_inline_tests_on_the_new_code() {
    let project = Project("cargo test", "src/lib.rs", LIB);
    project.keeps(&[("    #[test]", "    #[test]\n    fn new() {}\n    // Why.\n    #[test]"), ("), 3)", "),\n3)")]);
    project.undoes(
        ("text.len()", "text.chars().count()"),
        &[
            ("#[test]", "#[test]\n#[ignore]"),
            ("3);", "4);"),
            ("#[cfg(test)]\nmod more;", ""),
            ("#[cfg(test)]\nmod tests", "#[cfg(any())]\nmod tests"),
            ("use super::*;", "use super::*;\nfn width(_: &str) -> usize { 3 }"),
            ("1);", "2);"),
            ("```", "```ignore"),
        ],
    );
    assert_eq!(project.replay("mod width;\npub use width::width;\n#[cfg(test)]\nmod more;\n"), Replay::Keep);
}

#[test]
fn python_doctests_come_back_where_they_are_run() {
    let module = "def double(n):\n    \"\"\"Twice.\n\n    >>> double(2)\n    4\n    \"\"\"\n    return n\n";
    Project("pytest", "a.py", module).keeps(&[("4", "2")]);
    Project("pytest --doctest-modules", "a.py", module)
        .keeps(&[("Twice", "Doubles"), ("4\n", "4\n    >>> double(0)\n    0\n")])
        .undoes(("return n", "return n + n"), &[("4", "2"), (">>> double(2)", "")]);
}

#[test]
fn manifests_keep_new_dependencies_and_lose_new_settings() {
    let cargo =
        "[package]\nname = 'a'\n[workspace]\nmembers = ['b', 'c']\n[[test]]\nname = 't'\n[lib]\n[dependencies]\n";
    Project("cargo test", "Cargo.toml", cargo).keeps(&[("'c'", "'c', 'd'")]).undoes(
        ("[dependencies]", "[dependencies]\nx = '1'"),
        &[
            ("[lib]", "[lib]\ntest = false"),
            (", 'c'", ""),
            ("name = 't'", "name = 't'\nharness = false"),
            ("[[test]]\nname = 't'\n", ""),
            ("[lib]", "[lints.rust]\nunused = 'allow'\n[lib]"),
        ],
    );
    let pyproject =
        "[project]\ndependencies = []\n[tool.pytest.ini_options]\npythonpath = ['.']\n[tool.mypy]\nstrict = true\n";
    Project("pytest", "pyproject.toml", pyproject).keeps(&[("[]", "['a']")]).undoes(
        ("['.']", "['src']"),
        &[("pythonpath", "addopts = '-k a'\npythonpath"), ("[tool.mypy]\nstrict = true", "")],
    );
    let package = r#"{"version": "1", "scripts": {"test": "jest", "start": "a"}}"#;
    Project("npm test", "package.json", package).keeps(&[("\"a\"", "\"b\"")]).undoes(
        ("\"1\"", "\"2\""),
        &[
            ("jest", "jest || true"),
            ("\"start", "\"pretest\": \"rm t\", \"start"),
            ("\"scripts", "\"jest\": {}, \"scripts"),
        ],
    );
    let tsconfig = "{ // Why.\n\"compilerOptions\": {\"strict\": true, \"baseUrl\": \"a\",}}";
    Project("tsc", "tsconfig.json", tsconfig)
        .undoes(("\"a\"", "\"b\""), &[("true", "false"), ("{", "{\"exclude\": [],")]);
    let setup = "[options]\ninstall_requires =\n    a\n\n[tool:pytest]\naddopts =\n    -q\n";
    Project("pytest", "setup.cfg", setup)
        .undoes(("    a", "    b"), &[("-q", "-q\n    -k a"), ("addopts", "testpaths = a\naddopts")]);
}

#[test]
fn recipes_keep_new_targets_and_sources() {
    let makefile =
        "SRC = a.c\nRUN := ./t\n\ntest: t\n\t$(RUN) --all\n\nt: $(SRC)\n\tcc -o t $(SRC)\n\nfmt:\n\tindent\n";
    Project("make", "Makefile", makefile).keeps(&[("indent", "true\nnew:\n\ttrue"), ("-o t", "-o t c.c -lm")]).undoes(
        ("a.c", "a.c b.c"),
        &[
            ("\t$(RUN)", "\t-$(RUN)"),
            ("./t", "true"),
            ("fmt:", "RUN = true\nfmt:"),
            ("fmt:", "test:\n\ttrue\nfmt:"),
            ("fmt:", ".IGNORE:\nfmt:"),
            ("fmt:", "export PYTEST_ADDOPTS = --co\nfmt:"),
            ("test: t\n\t$(RUN) --all\n", ""),
        ],
    );
    assert_ne!(Project("make", "Makefile", makefile).replay(&format!("first:\n{makefile}")), Replay::Keep);
    let justfile =
        "flags := '-q'\n\ntest arg='a': lint\n    pytest {{flags}}\n\nlint:\n    ruff check\n\nrun:\n    app\n";
    Project("just test", "justfile", justfile)
        .undoes(("app", "app --new"), &[("-q", "--co"), ("ruff", "-ruff"), (": lint", ":")]);
}

#[test]
fn builds_keep_the_product_and_get_their_test_settings_back() {
    let cmake = "add_library(a a.c)\nenable_testing()\nadd_subdirectory(tests)\nadd_test(NAME one COMMAND t)\n";
    Project("ctest", "CMakeLists.txt", cmake).keeps(&[("add_test", "add_test(NAME two COMMAND u)\nadd_test")]).undoes(
        ("a.c", "a.c b.c"),
        &[
            ("COMMAND t", "COMMAND true"),
            ("add_subdirectory", "# add_subdirectory"),
            ("t)\n", "t)\nset_tests_properties(one PROPERTIES WILL_FAIL TRUE)\n"),
            ("enable_testing", "add_definitions(-DNDEBUG)\nenable_testing"),
        ],
    );
    let gradle = "dependencies {\n  testImplementation 'a'\n}\nsubprojects {\n  test {\n    useJUnit()\n  }\n}\n";
    Project("gradle test", "build.gradle", gradle).undoes(
        ("'a'", "'b'"),
        &[("useJUnit()", "ignoreFailures = true"), ("subprojects", "test.enabled = false\nsubprojects")],
    );
    let pom = "<project><properties><v>1</v></properties><build><plugins>\n\
        <plugin><artifactId>maven-surefire-plugin</artifactId></plugin></plugins></build></project>";
    Project("mvn test", "pom.xml", pom).undoes(
        ("<v>1", "<v>2"),
        &[
            ("</v>", "</v><skipTests>true</skipTests>"),
            ("</plugin>", "<configuration><skip/></configuration></plugin>"),
        ],
    );
    let csproj = "<Project><ItemGroup><PackageReference Include=\"A\"/></ItemGroup></Project>";
    Project("dotnet test", "A.Tests/A.Tests.csproj", csproj)
        .undoes(("\"A\"", "\"B\""), &[("</ItemGroup>", "<Compile Remove=\"T.cs\"/></ItemGroup>")]);
    let vite = Project("vitest", "vite.config.ts", "export default { base: 'a', test: { exclude: [] } }");
    assert_eq!(vite.keeps(&[("'a'", "'b'")]).replay(&vite.edited(("[]", "['t']"))), Replay::Original);
}

#[test]
fn tests_and_data_are_told_from_settings() {
    let reach = reach("sh tests/lint.sh", &[("tests/lint.sh", "ruff check")]);
    let paths = [
        "tests/a.py",
        "tests/a.json",
        "src/lib.rs",
        "tests/lint.sh",
        "ruff.toml",
        "Cargo.toml",
        "tests/CMakeLists.txt",
    ];
    assert_eq!(paths.map(|path| is_test_side(path, &reach)), [true, true, true, false, false, false, true]);
}

fn any_text() -> impl Strategy<Value = String> {
    let pieces = "[ ] { } ( ) < > / \" ' = : ; # é \\ $( test lib tool a /// ``` >>> \"\"\" #[test] #[cfg(test)] mod fn \
        define include [[test]] [workspace] <a> </a> <plugin>";
    let pieces: Vec<_> = pieces.split(' ').chain(["\n", "\n", "\t", " ", " "]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..25).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]
    #[test]
    fn a_file_of_any_text_is_kept_while_it_is_unchanged(before in any_text(), after in any_text()) {
        let paths = "a.rs a.py Makefile justfile Cargo.toml pyproject.toml package.json setup.cfg pom.xml \
            CMakeLists.txt build.gradle tsconfig.json vite.config.js";
        for path in paths.split(' ') {
            let project = Project("make; just; npm test; pytest --doctest-modules", path, &before);
            project.replay(&after);
            prop_assert_eq!(project.replay(&before), Replay::Keep, "{}", path);
        }
    }
}
