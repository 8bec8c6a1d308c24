use super::*;

fn source(code: &str) -> Source {
    Source::from_files("a", [("a".into(), code.into())])
}

/// The code of each mutant whose name ends so.
fn mutated(code: &str, dialect: Dialect, ending: &str) -> Vec<String> {
    let reference = source(code);
    let mutants = subtle(&reference, dialect).into_iter().filter(|mutant| mutant.name.ends_with(ending));
    mutants
        .map(|mutant| String::from_utf8_lossy(&apply(&reference, &[&mutant]).files["a"]).replace("  ", " "))
        .collect()
}

#[test]
fn only_code_is_changed() {
    let code = "#include <vector>\n// a < 1\nvector<int> v; long long n = p->x; puts(\"1 + 1\"); if (n <= 0) n++;";
    let slips: Vec<String> =
        with_slips(&source(code), Dialect::C, 0).into_iter().map(|it| it.name.replace(['`', ' '], "")).collect();
    let wanted = ["3:16:longlong→int", "3:57:<=→<", "3:57:<=→==", "3:60:0→1", "3:60:0→(-1)"];
    assert_eq!(slips, wanted.map(|slip| format!("a:{slip}")));
}

#[test]
fn a_trap_wraps_the_whole_condition() {
    let trapped = |code, dialect| mutated(code, dialect, "true");
    assert_eq!(trapped("if (f(\")\") || b) g();", Dialect::JavaScript), ["if ( (f(\")\") || b) && null.trap ) g();"]);
    assert_eq!(trapped("if a[i:] or b: # if c:", Dialect::Python), ["if ( a[i:] or b) and 1 // 0 : # if c:"]);
    assert_eq!(trapped("x = a if b else c", Dialect::Python), ["x = a if ( b) and 1 // 0 else c"]);
    assert_eq!(trapped("if let A = b { if c {} }", Dialect::Rust), ["if let A = b { if ( c) && panic!() {} }"]);
}

#[test]
fn faults_in_different_places_go_into_one_program() {
    let reference = source("if (n < 7) a();");
    let mutants = subtle(&reference, Dialect::JavaScript);
    let mut chosen: Vec<&Mutant> = Vec::new();
    for mutant in &mutants {
        if !chosen.iter().any(|other| other.clashes_with(mutant)) {
            chosen.push(mutant);
        }
    }
    assert_eq!(apply(&reference, &chosen).files["a"], b"if ( (n <= 8) && null.trap ) a();");
}

#[test]
fn a_long_reference_has_mutants_too() {
    let reference = source(&format!("// {}\nif (n < m) a();", "long ".repeat(100_000)));
    let names: Vec<String> = with_slips(&reference, Dialect::C, 0).into_iter().map(|mutant| mutant.name).collect();
    assert_eq!(names, ["a:2:7: `<` → `<=`", "a:2:7: `<` → `>`"]);
    assert_eq!(with_slips(&source(&"1, ".repeat(300_000)), Dialect::C, 0).len(), MAX_MUTANTS);
}
