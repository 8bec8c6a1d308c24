use super::*;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

const EXTENSIONS: [&str; 9] = ["c", "cpp", "java", "py", "js", "go", "rs", "cs", "rb"];
const PIECES: &str = "{ } ( ) [ ] ; , = += ++ < > + . : :: -> => \" ' # // /* */ \n \n\t for while if else in range return \
    def fn func class int let var main a b c 0 1 é .. ! switch case lambda";

fn symbols(extension: &str, text: &str) -> Vec<u64> {
    let file = File { name: format!("a.{extension}"), text: text.into() };
    let mut statements = outline(&[file], &Given::default(), &FxHashSet::default()).statements;
    // The order of the source has fingerprints of its own.
    statements.iter_mut().for_each(|statement| statement.place = 0..0);
    fingerprints::set_of(&statements)
}

#[test]
fn the_ways_to_write_one_thing_have_one_outline() {
    for (extension, one, other) in [
        (
            "c",
            "int main() { int s = 0, t = 1; for (int i = 0; i < 9; i++) { s += i; t *= 2; } printf(\"%d\", s - t); }",
            "int main() { long y = 1; long x = 0, k, z = 5; k = 0; while (9 > k) { y = y * 2; x = x + k; z++; ++k; }
             if (0) { puts(\"\"); } printf(\"%ld\", (x - y)); } void unused(int q) { }",
        ),
        (
            "py",
            "n = int(input())\ns = 0\nfor i in range(1, n):\n    s += i * i\nprint(f'{s}')\n",
            "'''Mine'''\nt = 0\nm = int(input())\nj = 1\nwhile j < m:\n    t = t + j * j\n    j += 1\nprint(f'Sum {t}')\n",
        ),
        (
            "rs",
            "fn main() { let mut s = 0; for i in 0..9 { s += i * i; } println!(\"{s}\"); }",
            "fn main() { let mut k: u64 = 0; let mut t = 0; while k < 9 { t = t + k * k; k += 1; } println!(\"Sum: {t}\"); }",
        ),
        (
            "go",
            "package main\nfunc main() { s := 0\n for i := 0; i < 9; i++ { s += i * i }\n fmt.Println(s) }",
            "package main\nfunc main() { var k int = 0\n var t = 0\n for k < 9 { t = t + k*k\n k += 1 }\n fmt.Println(t) }",
        ),
        (
            "cs",
            "class A { static void Main() { int s = 0; for (int i = 0; i < 9; i++) s += i * i; Console.WriteLine(s); } }",
            "class B { public static void Main() { var k = 0; var t = 0; while (k < 9) { t = t + k * k; ++k; } Console.Write(t); } }",
        ),
        (
            "js",
            "let s = 0; for (let i = 0; i < 9; i++) s += i * i; console.log(s);",
            "var k = 0, t = 0, u = 1\nwhile (k < 9) { t = t + k * k; k += 1 }\nconsole.log(t)",
        ),
    ] {
        assert!(!symbols(extension, one).is_empty(), "{one}");
        assert_eq!(symbols(extension, one), symbols(extension, other), "{other}");
    }
}

/// It is long enough to be taken for a whole program.
const WORK: &str = "a = f(1); b = a * 2 + 3; c = b - a / 4; d = c % 5 * b; e = d + c - 6; g = e * d + 7; h = g / e - 8; \
    k = h * g % 9; m = k + h * 2; f(m, 1);";

#[test]
fn padding_is_dropped_and_what_a_framework_calls_is_not() {
    for (extension, frame, addition, counts) in [
        ("py", "WORK\nMORE", "u = []\nu.append(a)\n", false),
        ("js", "WORK MORE", "const u = (x) => { console.log(x * 2 + 1, x) }", false),
        ("go", "package main\nfunc main() { WORK MORE }", "u := 1; _ = u", false),
        ("java", "class A { static void main() { WORK } MORE }", "void paint(int x) { g(x * 2 + 1, x, 3); }", false),
        (
            "java",
            "class A extends B { static void main() { WORK } MORE }",
            "void paint(int x) { g(x * 2 + 1, x, 3); }",
            true,
        ),
        ("py", "WORK\nMORE", "@app.route('/')\ndef home(x):\n    return g(x * 2 + 1, x, 3)\n", true),
    ] {
        let [bare, with_more] =
            ["", addition].map(|more| symbols(extension, &frame.replace("WORK", WORK).replace("MORE", more)));
        assert_eq!(bare != with_more, counts, "{addition}");
    }
}

#[test]
fn an_order_that_matters_is_kept() {
    let [one, other] = ["a = a * 2\nb = a + 3", "b = a + 3\na = a * 2"].map(|it| format!("a = f()\n{it}\nprint(a, b)"));
    assert_ne!(symbols("py", &one), symbols("py", &other));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_has_a_score_and_parts_within_it(
        pieces in vec(select(Vec::from_iter(PIECES.split(' '))), 0..150),
        extension in select(&EXTENSIONS[..]),
    ) {
        let program = [File { name: format!("a.{extension}"), text: pieces.join(" ") }];
        let comparison = Comparison::of(&[&program, &program], &[], &[]);
        let pair = comparison.pairs(true)[0];
        prop_assert!(pair.score > 0.999 || pair.score >= 0.0 && comparison.size(0) < TINY);
        for place in comparison.parts(pair).concat().concat() {
            prop_assert!(program[0].text.get(place.bytes).is_some());
        }
    }
}
