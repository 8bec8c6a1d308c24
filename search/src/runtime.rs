//! The files that are built into a program beside its own.

use crate::syntax::Dialect;
use assize_judge::Recipe;

#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// Records the trace.
    Probe,
    /// Runs the program once for each request. In C and C++, the probe does that too.
    Server,
    /// Has each process of an MPI job write its trace to a file.
    Job,
    /// Calls one function. It needs the probe.
    Driver,
}

macro_rules! embedded {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../runtime/", $name)))),*] };
}

pub(crate) fn add(recipe: &mut Recipe, dialect: Dialect, part: Part) {
    let (files, entry): (&[(&str, &str)], _) = match (dialect, part) {
        (Dialect::C | Dialect::Cpp, Part::Probe | Part::Server) => {
            (embedded!("assize_probe.h", "assize_probe.c"), None)
        }
        (Dialect::C | Dialect::Cpp, Part::Driver) => (embedded!("assize_driver.h", "assize_driver.c"), None),
        (_, Part::Job) => {
            recipe.flags.push("-DASSIZE_MPI".into());
            (embedded!("assize_mpi.h"), None)
        }
        (Dialect::Java, Part::Probe) => (embedded!("AssizeProbe.java"), None),
        (Dialect::Java, Part::Server) => (embedded!("AssizeServer.java"), Some("assize.AssizeServer")),
        (Dialect::Java, Part::Driver) => (embedded!("AssizeDriver.java"), Some("assize.AssizeDriver")),
        (Dialect::Python, Part::Probe) => (embedded!("assize_probe.py"), None),
        (Dialect::Python, Part::Server) => (embedded!("assize_server.py"), Some("assize_server.py")),
        (Dialect::Python, Part::Driver) => (embedded!("assize_driver.py"), Some("assize_driver.py")),
    };
    for (name, content) in files {
        match name.strip_suffix(".c").filter(|_| dialect == Dialect::Cpp) {
            Some(stem) => recipe.put(&format!("{stem}.cpp"), *content),
            None => recipe.put(name, *content),
        }
    }
    if let (Dialect::Python, Part::Server) = (dialect, part) {
        recipe.put("assize_warm.py", assize_judge::PYTHON_DRIVER);
    }
    recipe.entry = entry.map(String::from).or(recipe.entry.take());
}
