//! The files that are built into a program beside its own.

use assize_judge::Recipe;
use assize_syntax::tree::Grammar;

#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// Records the trace.
    Probe,
    /// Runs the program once for each request. In C and C++, the probe does that too.
    Server,
    /// Has each process of an MPI job write its trace to a file.
    Job,
}

macro_rules! embedded {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../runtime/", $name)))),*] };
}

pub(crate) fn add(recipe: &mut Recipe, grammar: Grammar, part: Part) {
    let (files, entry): (&[(&str, &str)], _) = match (grammar, part) {
        (Grammar::C | Grammar::Cpp, Part::Probe | Part::Server) => {
            (embedded!("assize_probe.h", "assize_probe.c"), None)
        }
        (_, Part::Job) => {
            recipe.flags.push("-DASSIZE_MPI".into());
            (embedded!("assize_mpi.h"), None)
        }
        (Grammar::Java, Part::Probe) => (embedded!("AssizeProbe.java"), None),
        (Grammar::Java, Part::Server) => (embedded!("AssizeServer.java"), Some("assize.AssizeServer")),
        (Grammar::Python, Part::Probe) => (embedded!("assize_probe.py"), None),
        (Grammar::Python, Part::Server) => (embedded!("assize_server.py"), Some("assize_server.py")),
    };
    for (name, content) in files {
        match name.strip_suffix(".c").filter(|_| grammar == Grammar::Cpp) {
            Some(stem) => recipe.put(&format!("{stem}.cpp"), *content),
            None => recipe.put(name, *content),
        }
    }
    if let (Grammar::Python, Part::Server) = (grammar, part) {
        recipe.put("assize_warm.py", assize_judge::PYTHON_DRIVER);
    }
    recipe.entry = entry.map(String::from).or(recipe.entry.take());
}
