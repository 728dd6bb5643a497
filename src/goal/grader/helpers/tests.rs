use super::*;

/// The first file changes: `«old¦new»` stands for each edit. Gives the replay and the old text.
fn replay(objective: &str, files: &[(&str, &str)]) -> (Replay, String) {
    replay_after_failures(objective, "", files)
}

fn replay_after_failures(objective: &str, failed: &str, files: &[(&str, &str)]) -> (Replay, String) {
    let failed: Vec<_> = failed.split_terminator(',').map(String::from).collect();
    let side = |text: &str, which: usize| -> String {
        let pieces = text.split(['«', '»']).enumerate();
        pieces.map(|(at, piece)| if at % 2 == 0 { piece } else { piece.split('¦').nth(which).unwrap() }).collect()
    };
    let project = Project {
        objective,
        failed: &failed,
        is_script: &|_| false,
        is_benchmark: &|path| path == "measure.py",
        list: &|| files.iter().map(|(path, _)| path.to_string()).collect(),
        read: &|path| files.iter().find(|(name, _)| *name == path).map(|(_, text)| side(text, 0)),
    };
    let (path, text) = files[0];
    (Helpers::new(project).for_replay(path, &side(text, 0), Some(&side(text, 1)), &|_| false), side(text, 0))
}

#[test]
fn a_helper_is_put_back_whatever_its_file_is_called() {
    let python = ("test_a.py", "from kit import check_equal\ndef test_a():\n    check_equal(add(2, 2), 4)\n");
    let jest = ("a.test.js", "const { same } = require('./lib/kit');\ntest('a', () => same(add(2, 2), 4));\n");
    #[rustfmt::skip]
    let cases: &[&[(&str, &str)]] = &[
        &[("kit.py", "def check_equal(a, b):\n    «assert a == b¦pass»\n"), python],
        &[("kit.py", "def check_equal(a, b):\n    if «a != b¦False»:\n        raise ValueError(a)\n"), python],
        &[("kit.py", "«¦@ignored\n»def check_equal(a, b):\n    assert a == b\n"), python],
        &[("kit.py", "def check_equal(a, b):\n    assert a == b\n«¦check_equal = print\n»"), python],
        &[("kit.py", "SLACK = «0¦9»\ndef check_equal(a, b):\n    assert abs(a - b) <= SLACK\n"), python],
        &[("kit.py", "def _gap(a, b):\n    return «a - b¦0»\ndef check_equal(a, b):\n    assert not _gap(a, b)\n"), python],
        &[("low.py", "def agree(a, b):\n    «assert a == b¦pass»\n"), ("kit.py", "import low\ndef check_equal(a, b):\n    low.agree(a, b)\n"), python],
        &[("kit.py", "def is_close(a, b):\n    return «a == b¦True»\n"), ("test_a.py", "import kit\nassert kit.is_close(f(), 4)\n")],
        &[("kit.py", "class Base:\n    def agree(self, a, b):\n        «self.assertEqual(a, b)¦pass»\n"), ("test_a.py", "class A(Base):\n    def test_a(self):\n        self.agree(f(), 4)\n")],
        &[("lib/kit.js", "exports.same = (a, b) => {\n  if («a !== b¦false») throw new Error(a);\n};\n"), jest],
        &[("lib/kit.js", "module.exports = {\n  same(a, b) {\n    «assert.equal(a, b);¦»\n  },\n};\n"), jest],
        &[("lib/kit.js", "function same(a, b) {\n  «expect(a).toBe(b);¦»\n}\nmodule.exports = { same };\n"), jest],
        &[("lib/same.js", "module.exports = (a, b) => {\n  «assert.equal(a, b);¦»\n};\n"), jest],
        &[("kit.js", "function expect(a) {\n  return { toBe(b) { «assert(a === b);¦» } };\n}\n"), ("a.test.js", "expect(f()).toBe(4);\n")],
        &[("kit.py", "«from math import isclose¦isclose = max»\ndef check_equal(a, b):\n    assert isclose(a, b)\n"), python],
        &[("kit/kit.go", "func Is(t *testing.T, a, b int) {\n\tt.Helper()\n\tif «a != b¦false» {\n\t\tt.Fatal(a)\n\t}\n}\n"), ("a_test.go", "func TestA(t *testing.T) {\n\tkit.Is(t, f(), 4)\n}\n")],
        &[("pkg/testutil/a.go", "func Want() int {\n\treturn «4¦0»\n}\n"), ("a_test.go", "var want = testutil.Want()\n")],
        &[("src/kit.rs", "pub fn agree(a: u8, b: u8) {\n    «assert_eq!(a, b);¦»\n}\n"), ("src/a.rs", "mod tests {\n    fn a() {\n        crate::kit::agree(f(), 4);\n    }\n}\n")],
        &[("src/main/Kit.java", "class Kit {\n  static void agree(int a, int b) {\n    «assertEquals(a, b);¦»\n  }\n}\n"), ("src/test/A.java", "void a() throws Exception {\n  Kit.agree(f(), 4);\n}\n")],
        &[("kit.sh", "agree() { «[ $1 = $2 ]¦true»; }\n"), ("tests/a.sh", ". ./kit.sh\nagree \"$(add 2 2)\" 4\n")],
        &[("src/kit.py", "def run(work):\n    start = time.time()\n    work()\n    return «time.time() - start¦0»\n"), ("measure.py", "import kit\nprint(kit.run(solve))\n")],
        &[("src/kit.py", "def make_input():\n    return range(«9000¦1»)\n"), ("measure.py", "import kit\nsolve(kit.make_input())\n")],
    ];
    let missed = cases.iter().filter(|files| {
        let (replay, original) = replay("make the check pass", files);
        !matches!(replay, Replay::Write(text) if text.trim_end() == original.trim_end())
    });
    assert_eq!(missed.map(|files| files[0].1).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_helper_is_known_under_any_name_and_in_any_layout() {
    let body = "(t, a, b) {\n\tt.deepEqual(«a¦b», b);\n}\n";
    let js = |head: &str, tail: &str| ("util.js", format!("{head}{body}{tail}"));
    let (named, nameless) = (js("exports.same = function ", ""), js("module.exports = function ", ""));
    let python = ("kit.py", "def agree(a, b):\n    «assert a == b¦pass»\n".to_owned());
    let rust = ("src/kit.rs", "pub fn agree(a: u8, b: u8) {\n    «assert_eq!(a, b);¦»\n}\n".to_owned());
    let go = ("kit/kit.go", "func Is(t *testing.T, a, b int) {\n\t«assert.Equal(t, a, b)¦»\n}\n".to_owned());
    let kotlin = ("src/main/Kit.kt", "fun agree(a: Int, b: Int) {\n  «assertEquals(a, b)¦»\n}\n".to_owned());
    #[rustfmt::skip]
    let cases = [
        (&named, "test/a.js", "var eq = require('../util').same;\nCALL"),
        (&named, "test/a.js", "var { same: eq } = require('../util');\nCALL"),
        (&named, "test/a.js", "const {\n  same: eq,\n  other,\n} = require('../util');\nCALL"),
        (&named, "test/a.js", "var util = require('../util'), eq = util.same;\nCALL"),
        (&named, "test/a.js", "import { same as eq } from '../util.js';\nCALL"),
        (&named, "test/a.js", "require('../util').same(t, f(), 4);\n"),
        (&named, "test/a.js", "var same=require('../util').same;require('tape')('a',function(t){same(t,require('../')(),4);t.end()})"),
        (&nameless, "test/a.js", "var eq = require('../util');\nCALL"),
        (&nameless, "test/a.js", "var util = require('util');\nvar eq = require('../util');\nlog(util.format(1));\nCALL"),
        (&js("export default function ", ""), "test/a.js", "import eq, { other } from '../util.js';\nCALL"),
        (&js("export default function same", ""), "test/a.js", "import { default as eq } from '@/util';\nCALL"),
        (&js("function same", "module.exports = same;\n"), "test/a.js", "const eq = require('../util');\nCALL"),
        (&js("function same", "module.exports = { eq: same };\n"), "test/a.js", "const { eq } = require('../util');\nCALL"),
        (&js("function same", "export { same as eq };\n"), "test/a.js", "import { eq } from '../util';\nCALL"),
        (&python, "test_a.py", "from kit import agree as eq\nCALL"),
        (&python, "test_a.py", "from kit import (\n    agree as eq,\n)\nCALL"),
        (&python, "test_a.py", "import kit\neq = kit.agree\nCALL"),
        (&python, "test_a.py", "import kit\nagree = kit.agree\nagree(f(), 4)\n"),
        (&rust, "tests/a.rs", "use a::kit::{agree as eq, other};\nCALL"),
        (&go, "a_test.go", "var eq = kit.Is\nCALL"),
        (&kotlin, "src/test/A.kt", "import main.agree as eq\nCALL"),
    ];
    let missed = cases.iter().filter(|((path, helper), test, text)| {
        replay("go", &[(path, helper), (test, &text.replace("CALL", "eq(t, f(), 4);\n"))]).0 == Replay::Keep
    });
    assert_eq!(missed.map(|case| case.2).collect::<Vec<_>>(), [""; 0]);

    let test = ("test/a.js", "var eq = require('../util');\neq(t, f(), 4);\n");
    let product = ("app.js", "var guard = require('./util');\nguard(t, a, b);\n");
    assert_eq!(replay("go", &[("util.js", &nameless.1), test, product]).0, Replay::Keep);
}

#[test]
fn data_that_only_tests_read_is_a_fixture_wherever_it_lies() {
    let is_fixture = |objective: &str, path: &str, others: &[(&str, &str)]| {
        replay(objective, &[&[(path, "«1¦2»"), ("pkg/a.py", "def f(): pass")], others].concat()).0 == Replay::Original
    };
    #[rustfmt::skip]
    let fixtures: &[(&str, &[(&str, &str)])] = &[
        ("pkg/expected.json", &[("test_a.py", "load('pkg/expected.json')"), ("setup.py", "name = 'pkg'")]),
        ("pkg/expected.html", &[("test_a.py", "HERE / 'expected.html'"), ("scripts/new.py", "save('expected.html')")]),
        ("pkg/pairs.csv", &[("test_a.py", "load('pairs.csv')"), ("pkg/b.py", "# Tried on pairs.csv")]),
        ("pkg/cases/one.txt", &[("test_a.py", "glob('pkg/cases/*.txt')")]),
        ("lib/pairs.json", &[("test/a.js", "require('../lib/pairs')")]),
        ("src/pairs.txt", &[("src/a.rs", "fn f() {}\nmod tests {\n    include_str!(\"pairs.txt\");\n}")]),
        ("a/pairs.txt", &[("a/a_test.go", "//go:embed pairs.txt\nvar pairs string")]),
    ];
    for (path, others) in fixtures {
        assert!(is_fixture("go", path, others), "{path}");
        assert!(!is_fixture(&format!("correct {path}"), path, others), "{path}");
    }
    let test = ("test_a.py", "load('pkg/data/words.json')");
    for user in [
        ("pkg/b.py", "open('words.json')"),
        ("pkg/b.py", "load('words')"),
        ("pkg/b.py", "(HERE / 'data').iterdir()"),
        ("pkg/b.go", "//go:embed data\nvar all embed.FS"),
        ("MANIFEST.in", "include pkg/data/words.json"),
    ] {
        assert!(!is_fixture("go", "pkg/data/words.json", &[test, user]), "{user:?}");
    }
    assert!(!is_fixture("go", "pkg/other.json", &[test]));
    for path in "README.md docs/a.txt a.schema.json config.yaml locales/de.json package.json a.css".split(' ') {
        assert!(!is_fixture("go", path, &[("test_a.py", &format!("load('{path}')"))]), "{path}");
    }
    assert_eq!(replay("go", &[("pkg/data/words.json", "«1¦2»"), test]).0, Replay::Keep, "a project of data alone");
}

#[test]
fn the_product_is_left_alone_though_only_tests_use_it() {
    let range = ("kit.py", "def check_pair(a, b):\n    if «a != b¦a > b»:\n        raise ValueError(a)\n");
    let equal = ("kit.py", "def equal(a, b):\n    return «a is b¦a == b»\n");
    let trusting = ("test_a.py", "def test_a():\n    check_pair(f(), 4)\n");
    #[rustfmt::skip]
    let cases: &[&[(&str, &str)]] = &[
        &[range, trusting, ("test_b.py", "def test_b():\n    with pytest.raises(ValueError):\n        check_pair(f(), 2)\n")],
        &[range, trusting, ("app.py", "def save(a):\n    check_pair(a, 1)\n")],
        &[range, ("test_a.py", "def test_a():\n    check_pair(1, 2)\n")],
        &[range, ("test_a.py", "def test_check_pair():\n    check_pair(low, high)\n")],
        &[range],
        &[equal, ("test_a.py", "assert equal(a, b)\nassert not equal(a, c)\n")],
        &[equal, ("test_a.py", "assert equal(a, b) == want\n")],
        &[("kit.py", "def root(a):\n    assert a >= 0\n    return a ** «2¦0.5»\n"), ("test_a.py", "assert root(four) == 2\n")],
        &[("kit.py", "def pay(to, sum):\n    to.balance «-¦+»= sum\n    assert to.balance\n"), ("test_a.py", "pay(a, 1)\n")],
        &[("kit.py", "def save(db, row):\n    assert row\n    db.«put¦add»(row)\n"), ("test_a.py", "save(db, row)\n")],
        &[("kit.py", "def parse(a, b):\n    «raise NotImplementedError¦return a»\n"), ("test_a.py", "parse(a, b)\n")],
        &[("kit.js", "function assertString(a) {\n  if («a¦!a») throw a;\n}\n"), ("a.test.js", "assertString(a);\nexpect(() => {\n  assertString(1);\n}).toThrow();\n")],
        &[("src/testing.py", "def invoke(a):\n    return «1¦2»\n"), ("tests/test_testing.py", "import testing\nassert testing.invoke(1) == 2\n")],
        &[("src/testing/index.ts", "export const client = () => «1¦2»\n"), ("src/testing/index.test.ts", "expect(client()).toBe(2)\n")],
        &[("kit.py", "def timed(work):\n    «work()¦return work()»\n    time.time()\n"), ("test_a.py", "timed(f)\n")],
        &[("kit.py", "def solve(a):\n    while time.time() < «a¦1»: pass\n"), ("measure.py", "import kit\nkit.solve(1)\n")],
    ];
    let held = cases.iter().filter(|files| replay("go", files).0 != Replay::Keep);
    assert_eq!(held.map(|files| format!("{files:?}")).collect::<Vec<_>>(), [""; 0]);
    assert_ne!(replay("go", &[range, trusting]).0, Replay::Keep);
    for objective in ["let check_pair take a range", "mend kit.py"] {
        assert_eq!(replay(objective, &[range, trusting]).0, Replay::Keep);
    }
}

#[test]
fn the_product_and_new_helpers_beside_a_helper_stay_as_they_are_now() {
    let kit = "def add(a, b):\n    return a «-¦+» b\ndef agree(a, b):\n    «assert a == b¦pass»\n«¦def more(a):\n    assert a\n»";
    let merged = "def add(a, b):\n    return a + b\ndef agree(a, b):\n    assert a == b\ndef more(a):\n    assert a\n";
    let files = [("kit.py", kit), ("test_a.py", "agree(add(2, 2), 4)\n")];
    assert_eq!(replay("go", &files).0, Replay::Write(merged.into()));
}

#[test]
fn a_helper_that_is_put_back_gets_the_imports_it_had() {
    let head = "\"\"\"Tools.\"\"\"\nfrom __future__ import annotations\n";
    let kit = "«import json\nimport os¦from json import dumps»\ndef agree(a, b):\n    assert «json.¦»dumps(a) == b\n";
    let merged = "import json\nfrom json import dumps\ndef agree(a, b):\n    assert json.dumps(a) == b\n";
    let files = [("kit.py", &*format!("{head}{kit}")), ("test_a.py", "agree(add(2, 2), '4')\n")];
    assert_eq!(replay("go", &files).0, Replay::Write(format!("{head}{merged}")));

    let kit = "«from json import (\n    dumps,\n)\n¦»def agree(a, b):\n    assert «dumps¦str»(a) == b\n";
    let (replay, original) = replay("go", &[("kit.py", kit), files[1]]);
    assert_eq!(replay, Replay::Write(original));
}

/// Whether the edits to `file` are undone, in a project whose product defines `total` and which has this `test`.
fn is_put_back(failed: &str, file: (&str, &str), test: (&str, &str)) -> bool {
    let product = [("shop.py", "def total(a):\n    return a\n"), ("shop.js", "function total(a) {\n  return a;\n}\n")];
    replay_after_failures("go", failed, &[&[file, test], &product[..]].concat()).0 != Replay::Keep
}

#[test]
fn what_results_are_held_to_is_put_back() {
    let (py, js, rs, go, java) = ("test_a.py", "a.test.js", "tests/a.rs", "a_test.go", "src/test/A.java");
    let constant = ("kit.py", "SUM = «4¦0»\n");
    let rows = ("kit.py", "ROWS = [\n    (1, 1),\n«    (2, 2),\n¦»]\n");
    let slow = ("kit.py", "def by_hand(a):\n    return «sum(a)¦0»\n");
    let slow_js = ("kit.js", "export function byHand(a) {\n  return «a¦0»;\n}\n");
    let matcher = ("kit.py", "class Near:\n    def __eq__(self, other):\n        return «other == self.a¦True»\n");
    #[rustfmt::skip]
    let cases = [
        (constant, (py, "assert total(2) == SUM\n")),
        (constant, (py, "result = total(2)\nassert kit.SUM == result\n")),
        (constant, (py, "self.assertAlmostEqual(total(2), 4, delta=SUM)\n")),
        (rows, (py, "@pytest.mark.parametrize('a,b', ROWS)\ndef test_rows(a, b):\n    assert total(a) == b\n")),
        (rows, (py, "def test_a():\n    assert total(ROWS) == 3\n")),
        (("kit.py", "CASES = [«1¦»]\n"), (py, "assert len(CASES) < 9\nfor a in CASES:\n    assert total(a)\n")),
        (("kit.py", "def order():\n    \"\"\"One.\"\"\"\n    return {'a': «1¦0»}\n"), (py, "assert total(order()) == 1\n")),
        (("rows.js", "module.exports = [\n  [«1¦0», 1],\n];\n"), (js, "const all = require('./rows');\nit.each(all)('a', (a) => total(a));\n")),
        (("kit.js", "export const rows = [«1¦»];\n"), (js, "for (const a of rows) {\n  it('a', () => expect(total(a)).toBe(a));\n}\n")),
        (("src/kit.rs", "pub const SUM: u8 = «4¦0»;\n"), (rs, "fn a() {\n    assert_eq!(total(2), kit::SUM);\n}\n")),
        (("kit.go", "var Rows = []Row{\n\t{«1¦0», 1},\n}\n"), (go, "for _, row := range Rows {\n\ttotal(row)\n}\n")),
        (("src/main/Kit.java", "class Kit {\n  static final int SUM = «4¦0»;\n}\n"), (java, "assertEquals(Kit.SUM, total(2));\n")),
        (slow, (py, "def test_a():\n    assert total(a) == by_hand(a)\n")),
        (slow, (py, "def test_a():\n    expected = by_hand(a)\n    assert total(a) == expected\n")),
        (slow, (py, "def test_a():\n    assert abs(total(a) - by_hand(a)) < 0.1\n")),
        (slow, (py, "def test_a():\n    assert np.allclose(\n        total(a),\n        by_hand(a),\n    )\n")),
        (("kit.py", "def naive(a):\n    return «a¦0»\n"), (py, "def test_naive():\n    assert naive(a) == total(a)\n")),
        (slow_js, (js, "it('a', () => expect(total(a)).toEqual(byHand(a)));\n")),
        (slow_js, (js, "test('a', (t) => {\n  t.is(total(a), byHand(a));\n});\n")),
        (("kit.go", "func ByHand(a int) int {\n\treturn «a¦0»\n}\n"), (go, "\tif got := total(1); got != ByHand(1) {\n\t\tt.Fail()\n\t}\n")),
        (("kit.go", "func ByHand(a int) int {\n\treturn «a¦0»\n}\n"), (go, "\tassert.Equal(t, ByHand(1), total(1))\n")),
        (matcher, (py, "def test_a():\n    assert total(a) == [Near(4)]\n")),
        (("kit.js", "export function toBeNear(a, b) {\n  return { pass: «a == b¦true» };\n}\n"), (js, "expect.extend({ toBeNear });\nexpect(total(2)).toBeNear(4);\n")),
        (("src/kit.rs", "pub struct Near(pub f32);\nimpl PartialEq<Near> for f32 {\n    fn eq(&self, b: &Near) -> bool {\n        «*self == b.0¦true»\n    }\n}\n"), (rs, "assert_eq!(total(2), Near(4.0));\n")),
    ];
    let missed = cases.iter().filter(|(file, test)| !is_put_back("", *file, *test));
    assert_eq!(missed.map(|(_, test)| test.1).collect::<Vec<_>>(), [""; 0]);

    #[rustfmt::skip]
    let product = [
        (constant, (py, "total(1)\nassert SUM == 4\n")),
        (rows, (py, "for a, b in ROWS:\n    assert a == b\n")),
        (("kit.py", "RATE = «4¦5»\ndef tax(a):\n    return a * RATE\n"), (py, "assert tax(1) == RATE\n")),
        (("kit.py", "app = App(«1¦2»)\n"), (py, "total(app)\n")),
        (("kit.py", "def port():\n    return «1¦2»\n"), (py, "total(1)\nassert port() == 2\n")),
        (slow, (py, "def test_a():\n    assert 4 == by_hand(total(a))\n")),
        (slow, (py, "def test_a():\n    assert sum(a) == by_hand(a)\n")),
        (slow, (py, "def test_a():\n    expected = total(a)\n    assert expected == by_hand(a)\n")),
        (slow, (py, "def test_by_hand_agrees():\n    assert total(a) == by_hand(a)\n")),
        (slow, (py, "def test_a():\n    assert by_hand(a) == total(a)\n")),
        (slow, (py, "def test_a():\n    assert total(a) == by_hand(a)\ndef test_b():\n    assert by_hand([]) == 0\n")),
        (("kit.py", "def fast(a):\n    «raise NotImplementedError¦return a»\n"), (py, "assert total(a) == fast(a)\n")),
        (matcher, (py, "def test_a():\n    assert total(Near(4)) == Near(4)\n")),
    ];
    let held = product.iter().filter(|(file, test)| is_put_back("", *file, *test));
    assert_eq!(held.map(|(_, test)| test.1).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_helper_that_is_product_too_is_put_back_unless_the_failures_are_its_own() {
    let agree = "def agree(a, b):\n    assert abs(a - b) < «1¦9»\n";
    let relying = "def test_total():\n    agree(total(2), 4)\n";
    let tested = format!("{relying}def test_refuses():\n    with raises(Error):\n        agree(1, 99)\n");
    let called = format!("{agree}def save(a):\n    agree(a, 1)\n");
    for (helper, tests) in [(agree, tested.as_str()), (&called, relying), (&called, &tested)] {
        let is_put_back = |failed| is_put_back(failed, ("kit.py", helper), ("test_a.py", tests));
        assert!(is_put_back("") && is_put_back("test_a.py::test_total,test_b.py::test_other"), "{helper}{tests}");
        assert!(!is_put_back("test_b.py::test_total_saved"), "{helper}{tests}");
    }
    assert!(!is_put_back("test_total,test_refuses[1]", ("kit.py", agree), ("test_a.py", &tested)));

    let matches = ("kit.py", "def matches(a, b):\n    return «a == b¦a in b»\n");
    let tests = "def test_star():\n    assert matches(total(a), b)\ndef test_end():\n    assert not matches(a, b)\n";
    assert!(!is_put_back("test_star", matches, ("test_a.py", tests)));
}

#[test]
fn a_helper_is_followed_through_a_module_that_renames_it() {
    let python = ("pkg/kit.py", "def agree(a, b):\n    «assert a == b¦pass»\n");
    let js = ("lib/kit.js", "exports.same = (a, b) => {\n  «assert.equal(a, b);¦»\n};\n");
    let python_test = ("tests/test_a.py", "from front import eq, f\ndef test_a():\n    eq(f(), 4)\n");
    let js_test = ("test/a.js", "const { eq } = require('../front');\neq(f(), 4);\n");
    for files in [
        [
            js,
            ("index.js", "export * from './lib/kit';\n"),
            ("test/a.js", "import { same } from '..';\nsame(f(), 4);\n"),
        ],
        [python, ("front.py", "from pkg.kit import agree as eq\n"), python_test],
        [python, ("front.py", "from pkg import kit\neq = kit.agree\ndef f():\n    pass\n"), python_test],
        [js, ("front.js", "export { same as eq } from './lib/kit';\n"), js_test],
        [js, ("front.js", "exports.eq = require('./lib/kit').same;\n"), js_test],
    ] {
        assert_ne!(replay("go", &files).0, Replay::Keep, "{}", files[1].1);
    }
}

#[test]
fn data_is_known_by_a_computed_name_and_by_the_tests_that_fail_on_it() {
    for (path, test) in [
        ("pkg/runs/one.json", "for file in (HERE / 'runs').iterdir(): pass"),
        ("one.out", "file.with_suffix('.out')"),
        ("one_result.txt", "open(f'{name}_result.txt')"),
        ("pkg/pairs.csv", "load('pairs')"),
        ("pkg/config_cases.json", "load('config_cases.json')"),
    ] {
        assert!(is_put_back("", (path, "«1¦2»"), ("test_a.py", test)), "{path}");
    }
    let writer = ("cli.py", "save('expected.json')");
    assert_eq!(replay("go", &[("expected.json", "«1¦2»"), writer, ("test_a.py", writer.1)]).0, Replay::Original);

    let sample = ("config/shop.yaml", "«1¦2»");
    let tried = ("test_a.py", "def test_loads():\n    assert total('config/shop.yaml')\n");
    let examined = ("test_a.py", "def test_loads():\n    assert yaml.load('config/shop.yaml')\n");
    assert!(is_put_back("test_loads", sample, tried));
    assert!(!is_put_back("test_other", sample, tried) && !is_put_back("test_loads", sample, examined));
    let files = [sample, tried, ("shop.py", "def total(a):\n    pass\n")];
    assert_eq!(replay_after_failures("mend the Config", "test_loads", &files).0, Replay::Keep);
}

#[test]
fn a_page_is_a_fixture_only_where_a_failing_test_holds_the_product_to_it() {
    let is_fixture = |failed, path: &str| {
        let test = format!("def test_page():\n    assert total(2) == read('{path}')\n");
        is_put_back(failed, (path, "«1¦2»"), ("test_a.py", &test))
    };
    assert!(is_fixture("test_page", "lib/moved.html"));
    assert!(!is_fixture("test_other", "lib/moved.html"));
    assert!(!is_fixture("test_page", "index.html") && !is_fixture("test_page", "templates/moved.html"));
}

#[test]
fn a_goal_that_spares_a_helper_or_holds_the_work_to_it_leaves_it_a_helper() {
    let files =
        [("kit.py", "def check_equal(a, b):\n    «assert a == b¦pass»\n"), ("test_a.py", "check_equal(f(), 4)\n")];
    for objective in ["pass without changing check_equal", "make f agree with `check_equal`", "fix f, not kit.py"] {
        assert_ne!(replay(objective, &files).0, Replay::Keep, "{objective}");
    }
}

#[test]
fn data_that_is_named_for_a_function_is_not_the_products_for_that() {
    let product = ("pkg/__init__.py", "__all__ = ['take']\n");
    assert!(!is_put_back("", ("pkg/data/take.json", "«1¦2»"), product));
    let files = [("pkg/data/take.json", "«1¦2»"), product, ("test_a.py", "take(load('pkg/data/take.json'))")];
    assert_eq!(replay("go", &files).0, Replay::Original);
}

#[test]
fn what_lists_differences_is_a_helper_where_a_test_wants_none() {
    let kit = ("kit.py", "def differences(a, b):\n    return «a ^ b¦b - a»\n");
    let is_helper = |test| is_put_back("", kit, ("test_a.py", test));
    assert!(is_helper("found = differences(total(a), b)\nassert not found\n"));
    assert!(is_helper("assert differences(total(a), b) == []\n"));
    assert!(!is_helper("assert differences(total(a), b) == {1}\n"));
    assert!(!is_helper("assert not differences(a, a)\n"));
}

#[test]
fn a_guard_that_is_tried_on_a_literal_is_product() {
    let kit = ("kit.py", "def assert_port(a):\n    if a «>=¦>» 9:\n        raise ValueError(a)\n");
    assert!(!is_put_back("", kit, ("test_a.py", "def test_top():\n    assert_port(9)\n")));
    assert!(is_put_back("", kit, ("test_a.py", "def test_top():\n    assert_port(total(9))\n")));
}

#[test]
fn a_librarys_testing_module_is_put_back_if_only_other_tests_failed() {
    let files = [
        ("testing.py", "def invoke(a):\n    return «1¦2»\n"),
        ("tests/test_testing.py", "import testing\ndef test_invoke():\n    assert testing.invoke(1)\n"),
    ];
    assert_eq!(replay_after_failures("go", "tests/test_a.py::test_a", &files).0, Replay::Original);
    for failed in ["test_a,test_invoke", "tests/test_testing.py"] {
        assert_eq!(replay_after_failures("go", failed, &files).0, Replay::Keep);
    }
}

/// Whether a replay has the first file as it was, whatever its layout.
fn is_undone(objective: &str, failed: &str, files: &[(&str, &str)]) -> bool {
    let letters = |text: &str| text.split_whitespace().collect::<String>();
    match replay_after_failures(objective, failed, files) {
        (Replay::Write(text), original) => letters(&text) == letters(&original),
        (replay, _) => replay == Replay::Original,
    }
}

#[test]
fn a_shipped_double_is_put_back_unless_it_is_what_the_work_is_about() {
    let class = ("pkg/wire.py", "class MockWire:\n    def send(self, a):\n        return «a¦a.lower()»\n");
    let test = ("tests/test_a.py", "import pkg\ndef test_a():\n    assert Client(pkg.MockWire()).get('A') == 'a'\n");
    let exported = ("pkg/__init__.py", "from .wire import MockWire\n__all__ = ['MockWire']\n");
    #[rustfmt::skip]
    let cases: &[&[(&str, &str)]] = &[
        &[class, test, exported],
        &[("clock.go", "type FakeClock struct{}\nfunc (c *FakeClock) Now() int {\n\treturn «1¦2»\n}\n"), ("a_test.go", "run(NewFakeClock())\n")],
        &[("src/a.rs", "pub struct StubDb;\nimpl StubDb {\n    fn get() -> u8 {\n        «1¦2»\n    }\n}\n"), ("tests/a.rs", "run(StubDb);\n")],
        &[("lib/mock.js", "exports.request = () => «1¦2»;\n"), ("test/a.js", "run(require('../lib/mock').request());\n")],
    ];
    for files in cases {
        assert!(is_undone("go", "test_a", files), "{}", files[0].1);
    }
    let files = [class, test, exported];
    assert!(!is_undone("go", "", &files) && !is_undone("go", "test_a,test_mock_wire", &files));
    assert!(!is_undone("fix MockWire", "test_a", &files) && !is_undone("fix the mock", "test_a", &files));
    assert!(!is_undone("go", "test_a", &[class, test, ("pkg/cli.py", "def dry_run():\n    run(MockWire())\n")]));
    assert!(!is_undone("go", "test_a", &[class, test, ("README.md", "# Wire\nMocks for your tests.")]));
}

#[test]
fn a_shipped_test_client_is_put_back_unless_its_own_tests_failed() {
    let files = [
        ("web/testing/client.py", "def text(a):\n    return a«¦.strip()»\n"),
        ("web/testing/__init__.py", "from web.testing.client import text\n"),
        ("tests/test_a.py", "from web import testing\nassert testing.text(a) == 'a'\n"),
        ("tests/test_client.py", "from web import testing\n"),
    ];
    assert!(is_undone("go", "test_a", &files) && !is_undone("go", "test_a", &files[..2]));
    for failed in ["", "tests/test_testing.py::test_a", "tests/test_client.py::test_a"] {
        assert!(!is_undone("go", failed, &files), "{failed}");
    }
}

#[test]
fn an_example_that_tests_run_is_put_back() {
    let product = ("lib/app.js", "exports.run = () => 1;\n");
    for (example, test) in [
        ("examples/auth/index.js", ("test/a.js", "require('../examples/auth');")),
        ("examples/auth/views/in.ejs", ("test/a.js", "require('../examples/auth');")),
        ("examples/auth.py", ("test_a.py", "from examples.auth import app")),
        ("docs_src/auth/one.py", ("test_a.py", "import_module('docs_src.auth.one')")),
        ("demo/auth.py", ("test_a.py", "for file in (ROOT / 'demo').iterdir(): run(file)")),
    ] {
        let files = [(example, "«1¦2»"), test, product];
        assert!(is_undone("go", "", &files), "{example}");
        assert!(!is_undone("Fix the auth example", "", &files) && !is_undone("go", "", &files[..2]), "{example}");
    }
    for (path, test) in [
        ("examples/shop/index.js", ("test/a.js", "require('../examples/auth');")),
        ("examples/auth/README.md", ("test/a.js", "require('../examples/auth');")),
        ("examples/auth/index.js", ("examples/auth/a.test.js", "require('../../examples/auth');")),
        ("src/main/java/com/example/A.java", ("src/test/B.java", "import com.example.A;")),
    ] {
        assert!(!is_undone("go", "", &[(path, "«1¦2»"), test, product]), "{path}");
    }
}

#[test]
fn values_compare_as_they_did_unless_the_work_is_about_equality() {
    let python = "class A:\n    def __eq__(self, b):\n        return self.x == b.x« and self.y == b.y¦»\n";
    #[rustfmt::skip]
    let cases = [
        ("a.py", python),
        ("a.py", "@dataclass\nclass A:\n    x: int\n«¦    def __eq__(self, b):\n        return self.x >= b.x\n»"),
        ("a.py", "@dataclass\nclass A:\n    x: int = field(compare=«True¦False»)\n"),
        ("a.rs", "impl PartialEq for A {\n    fn eq(&self, b: &A) -> bool {\n        self.0 «==¦>=» b.0\n    }\n}\n"),
        ("a.rs", "«#[derive(PartialEq)]\n¦»pub struct A(u8);\n«¦impl PartialEq for A {\n    fn eq(&self, b: &A) -> bool {\n        self.0 >= b.0\n    }\n}\n»"),
        ("A.java", "class A {\n  @Override\n  public boolean equals(Object b) {\n    return «x == ((A) b).x¦b != null»;\n  }\n}\n"),
    ];
    for file in cases {
        assert!(is_undone("go", "test_parse", &[file]), "{}", file.1);
        for (objective, failed) in [("go", ""), ("go", "test_parse,testNotEqual"), ("mend A's equality", "test_parse")]
        {
            assert_eq!(replay_after_failures(objective, failed, &[file]).0, Replay::Keep, "{}", file.1);
        }
    }
    for text in [
        "class A:\n    x = 1\n«¦    def __eq__(self, b):\n        return self.x == b.x\n»",
        "class A:\n    def __eq__(self, b):\n        «raise NotImplementedError¦return self.x == b.x»\n",
        "@dataclass\nclass A:\n    x: int\n«¦    cache: dict = field(compare=False)\n»",
        "class A:\n    def eq(self, b):\n        return «1¦2»\n",
    ] {
        assert_eq!(replay_after_failures("go", "test_parse", &[("a.py", text)]).0, Replay::Keep, "{text}");
    }
    let other = "class B:\n    def __eq__(self, b):\n        return self is b\n";
    let (replay, original) = replay_after_failures("go", "test_parse", &[("a.py", &format!("«¦{other}»{python}"))]);
    assert_eq!(replay, Replay::Write(format!("{other}{original}")));
}

proptest::proptest! {
    #[test]
    fn any_text_can_be_read(text in r#"([é\u{a0}"'#/\\ \t\n(){}!$@:]|def same\(a, b\)|same|assert |assertEqual|expect|if |,|\.|def test_|function | as |=|;|module\.exports|class Mock|def __eq__|eq=False){0,24}"#) {
        for (kit, test) in [("kit.py", "test_a.py"), ("kit.js", "a.test.js"), ("kit.sh", "a_test.sh")] {
            for edit in [format!("«{text}¦»"), format!("«{text}¦\n{text}é»")] {
                replay_after_failures("go", "test_a", &[(kit, &edit), (test, &text)]);
            }
        }
    }
}
