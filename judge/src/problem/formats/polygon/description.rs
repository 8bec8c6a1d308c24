//! What `problem.xml` says, with each value checked. Whether its files exist is not known here.

use super::xml::Element;
use crate::problem::formats::metadata::{MEBIBYTES, NamedStreams, SECONDS};
use std::path::{Component, Path, PathBuf};

/// Polygon itself allows a thousand.
const MAX_TESTS: usize = 10_000;
const MAX_POINTS: f64 = 1e9;

#[derive(Debug, Default)]
pub(crate) struct Description {
    pub title: Option<String>,
    /// The one in English comes first.
    pub statements: Vec<Statement>,
    pub streams: NamedStreams,
    pub seconds: Option<f64>,
    pub memory_mib: Option<f64>,
    /// The name of the set of tests that is judged.
    pub testset: String,
    pub other_testsets: Vec<String>,
    pub tests: Vec<Test>,
    pub groups: Vec<Group>,
    /// The checker's points are a percentage of the test's.
    pub points_are_percent: bool,
    /// What any program may include.
    pub resources: Vec<PathBuf>,
    /// What is compiled with each submission.
    pub graders: Vec<PathBuf>,
    pub executables: Vec<Tool>,
    pub checker: Option<Tool>,
    pub interactor: Option<Tool>,
    pub validators: Vec<Tool>,
    pub solutions: Vec<Solution>,
    pub validator_tests: Vec<ToolTest>,
    pub checker_tests: Vec<ToolTest>,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub path: PathBuf,
    pub language: String,
    pub charset: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Test {
    pub input: PathBuf,
    pub answer: PathBuf,
    /// As its files have it, such as `07`.
    pub number: String,
    pub command: Option<String>,
    /// Which of the generator's files it is, where that writes several.
    pub from_file: Option<String>,
    pub is_sample: bool,
    pub group: Option<String>,
    pub points: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub name: String,
    pub is_all_or_nothing: bool,
    pub points: Option<f64>,
    pub dependencies: Vec<String>,
}

/// A program of the package.
#[derive(Debug)]
pub(crate) struct Tool {
    pub path: PathBuf,
    /// Polygon's name for its compiler, such as `cpp.g++17`.
    pub kind: String,
}

#[derive(Debug)]
pub(crate) struct Solution {
    pub source: Tool,
    pub tag: String,
    /// (group, tag)
    pub tags_of_groups: Vec<(String, String)>,
}

/// A test of a validator, which has only an input, or of the checker.
#[derive(Debug)]
pub(crate) struct ToolTest {
    pub input: PathBuf,
    /// (the output to check, the answer)
    pub outputs: Option<(PathBuf, PathBuf)>,
    pub group: Option<String>,
    pub must_pass: bool,
}

/// The set of tests that Polygon's judges run: `tests`, or the only one.
pub(super) fn judged_testset(root: &Element) -> Result<&Element, String> {
    let judging = root.required("judging")?;
    match &judging.all("testset")[..] {
        [only] => Ok(only),
        all => {
            let usual = all.iter().find(|testset| testset.attribute("name") == Some("tests"));
            usual.copied().ok_or_else(|| judging.fault("there is no <testset> named `tests`"))
        }
    }
}

fn path_within(element: &Element, written: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(written.replace('\\', "/"));
    match path.components().all(|part| matches!(part, Component::Normal(_))) && !written.is_empty() {
        true => Ok(path),
        false => Err(element.fault(format!("`{written}` is no path within the package"))),
    }
}

fn path_of(element: &Element) -> Result<PathBuf, String> {
    path_within(element, element.required_attribute("path")?)
}

/// A test's file by a pattern such as `tests/%02d.a`, and its number as the pattern writes it.
pub(super) fn numbered(testset: &Element, kind: &str, number: usize) -> Result<(PathBuf, String), String> {
    let pattern = testset.required(&format!("{kind}-path-pattern"))?;
    let filled = pattern.text.split_once('%').and_then(|(before, rest)| {
        let (width, after) = rest.split_once('d')?;
        let width = if width.is_empty() { 0 } else { width.parse().ok().filter(|width| *width < 20)? };
        let number = format!("{number:0width$}");
        Some((format!("{before}{number}{after}"), number))
    });
    let (path, number) =
        filled.ok_or_else(|| pattern.fault(format!("`{}` is no pattern such as tests/%02d", pattern.text)))?;
    Ok((path_within(pattern, &path)?, number))
}

/// `unit` is how many of the file's units make one of ours.
fn limit(testset: &Element, name: &str, unit: f64, (least, most): (f64, f64)) -> Result<f64, String> {
    let element = testset.required(name)?;
    let value = element.text.parse().ok().map(|value: f64| value / unit).filter(|it| (least..=most).contains(it));
    value.ok_or_else(|| {
        element.fault(format!("<{name}> must be from {} to {}, not `{}`", least * unit, most * unit, element.text))
    })
}

fn points(element: &Element) -> Result<Option<f64>, String> {
    let parse = |written: &str| {
        let points = written.parse().ok().filter(|points| (0.0..=MAX_POINTS).contains(points));
        points.ok_or_else(|| element.fault(format!("`points` must be from 0 to a billion, not `{written}`")))
    };
    element.attribute("points").map(parse).transpose()
}

fn is_true(element: &Element, attribute: &str) -> bool {
    element.attribute(attribute).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

fn named_stream(judging: &Element, attribute: &str) -> Result<Option<String>, String> {
    let standard = ["stdin", "stdout", "standard input", "standard output"];
    match judging.attribute(attribute).filter(|name| !standard.contains(name)) {
        Some(name) if Path::new(name).file_name().is_none_or(|whole| whole != name) => {
            Err(judging.fault(format!("`{attribute}` must be a file's name, not `{name}`")))
        }
        name => Ok(name.map(String::from)),
    }
}

/// Where a language comes among those of a problem.
fn preference(element: &Element) -> bool {
    element.attribute("language") != Some("english")
}

impl Tool {
    fn read(holder: &Element) -> Result<Self, String> {
        let source = holder.required("source")?;
        Ok(Self { path: path_of(source)?, kind: source.attribute("type").unwrap_or_default().into() })
    }

    /// Where the file's extension does not tell it.
    pub fn language(&self) -> Option<String> {
        let id = match self.kind.split_once('.')? {
            ("cpp", _) => "cpp",
            ("python", "2" | "pypy2") => "python2",
            ("python", "3") => "python3",
            _ => return None,
        };
        Some(id.into())
    }
}

impl Test {
    fn read(testset: &Element, test: &Element, number: usize) -> Result<Self, String> {
        let (input, written_number) = numbered(testset, "input", number)?;
        let is_generated = test.attribute("method") == Some("generated");
        Ok(Self {
            input,
            answer: numbered(testset, "answer", number)?.0,
            number: written_number,
            command: is_generated.then(|| test.required_attribute("cmd")).transpose()?.map(String::from),
            from_file: test.attribute("from-file").map(String::from),
            is_sample: is_true(test, "sample"),
            group: test.attribute("group").map(String::from),
            points: points(test)?.unwrap_or(0.0),
        })
    }
}

impl Group {
    fn read(group: &Element) -> Result<Self, String> {
        let is_all_or_nothing = match group.attribute("points-policy") {
            Some("complete-group") => true,
            Some("each-test") | None => false,
            Some(other) => return Err(group.fault(format!("the points policy `{other}` is not known"))),
        };
        let dependency = |element: &Element| element.required_attribute("group").map(String::from);
        Ok(Self {
            name: group.required_attribute("name")?.into(),
            is_all_or_nothing,
            points: points(group)?,
            dependencies: each(group, "dependencies/dependency", dependency)?,
        })
    }
}

impl Solution {
    fn read(solution: &Element) -> Result<Self, String> {
        // Those of a whole set of tests have no group.
        let of_group = |tag: &Element| Some((tag.attribute("group")?.into(), tag.attribute("tag")?.into()));
        Ok(Self {
            source: Tool::read(solution)?,
            tag: solution.required_attribute("tag")?.into(),
            tags_of_groups: solution.all("extra-tags/extra-tag").into_iter().filter_map(of_group).collect(),
        })
    }
}

impl ToolTest {
    /// Those that expect the tool to crash are left out.
    fn read_all(testset: &Element, has_outputs: bool) -> Result<Vec<Self>, String> {
        let mut tests = Vec::new();
        for (number, test) in (1..).zip(testset.all("tests/test")) {
            let must_pass = match test.attribute("verdict") {
                Some("valid" | "ok") => true,
                Some("invalid" | "wrong-answer" | "presentation-error") => false,
                _ => continue,
            };
            let file = |kind| numbered(testset, kind, number).map(|(path, _)| path);
            tests.push(Self {
                input: file("input")?,
                outputs: if has_outputs { Some((file("output")?, file("answer")?)) } else { None },
                group: test.attribute("group").map(String::from),
                must_pass,
            });
        }
        Ok(tests)
    }
}

fn each<T>(parent: &Element, path: &str, read: impl Fn(&Element) -> Result<T, String>) -> Result<Vec<T>, String> {
    parent.all(path).into_iter().map(read).collect()
}

impl Description {
    /// The error names its line.
    pub(super) fn parse(document: &str) -> Result<Self, String> {
        let root = Element::parse(document)?;
        if root.name != "problem" {
            return Err(root.fault(format!("it must hold a <problem>, not a <{}>", root.name)));
        }
        let mut description = Self::default();
        description.read_judging(&root)?;
        description.read_programs(&root)?;
        description.read_statements(&root)?;
        Ok(description)
    }

    fn read_judging(&mut self, root: &Element) -> Result<(), String> {
        let judging = root.required("judging")?;
        if let Some(count) = judging.attribute("run-count").filter(|count| *count != "1") {
            return Err(judging.fault(format!("a problem with `run-count=\"{count}\"` is not supported")));
        }
        self.streams.input = named_stream(judging, "input-file")?;
        self.streams.output = named_stream(judging, "output-file")?;
        self.points_are_percent = is_true(judging, "treat-points-from-checker-as-percent");

        let testset = judged_testset(root)?;
        self.testset = testset.attribute("name").unwrap_or("tests").into();
        let names = judging.all("testset").into_iter().filter_map(|other| other.attribute("name"));
        self.other_testsets = names.filter(|name| *name != self.testset).map(String::from).collect();
        self.seconds = Some(limit(testset, "time-limit", 1000.0, SECONDS)?);
        self.memory_mib = Some(limit(testset, "memory-limit", 1_048_576.0, MEBIBYTES)?.ceil());

        let listed = testset.all("tests/test");
        let groups = testset.all("groups/group");
        if listed.is_empty() || listed.len().max(groups.len()) > MAX_TESTS {
            return Err(testset.fault(format!("there must be from 1 to {MAX_TESTS} tests, and no more groups")));
        }
        if let Some(count) = testset.first("test-count").filter(|count| count.text.parse() != Ok(listed.len())) {
            return Err(count.fault(format!("<test-count> is {}, and {} tests are listed", count.text, listed.len())));
        }
        self.tests = (1..).zip(listed).map(|(at, test)| Test::read(testset, test, at)).collect::<Result<_, _>>()?;
        self.groups = groups.into_iter().map(Group::read).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn read_programs(&mut self, root: &Element) -> Result<(), String> {
        for file in root.all("files/resources/file") {
            let is_grader = file.all("assets/asset").iter().any(|asset| asset.attribute("name") == Some("solution"));
            self.resources.push(path_of(file)?);
            self.graders.extend(is_grader.then(|| path_of(file)).transpose()?);
        }
        self.executables = each(root, "files/executables/executable", Tool::read)?;

        let checker = root.required("assets")?.required("checker")?;
        let name = checker.attribute("name").unwrap_or("of this package");
        if let Some(kind) = checker.attribute("type").filter(|kind| *kind != "testlib") {
            return Err(checker.fault(format!("the checker type `{kind}` is not known; only `testlib` is")));
        }
        if checker.first("source").is_none() {
            return Err(checker.fault(format!("the checker {name} is not known, since it has no <source>")));
        }
        self.checker = Some(Tool::read(checker)?);
        self.checker_tests =
            each(checker, "testset", |it| ToolTest::read_all(it, true))?.into_iter().flatten().collect();
        self.interactor = root.first("assets/interactor").map(Tool::read).transpose()?;

        // Early packages have one validator, with no list around it.
        for validator in [root.all("assets/validators/validator"), root.all("assets/validator")].concat() {
            self.validators.push(Tool::read(validator)?);
            let tests = each(validator, "testset", |testset| ToolTest::read_all(testset, false))?;
            self.validator_tests.extend(tests.into_iter().flatten());
        }
        self.solutions = each(root, "assets/solutions/solution", Solution::read)?;
        Ok(())
    }

    fn read_statements(&mut self, root: &Element) -> Result<(), String> {
        let name = root.all("names/name").into_iter().min_by_key(|name| preference(name));
        self.title = name.and_then(|name| name.attribute("value")).map(String::from);
        let mut statements = root.all("statements/statement");
        statements.sort_by_key(|statement| preference(statement));
        for statement in statements {
            self.statements.push(Statement {
                path: path_of(statement)?,
                language: statement.attribute("language").unwrap_or_default().into(),
                charset: statement.attribute("charset").map(String::from),
            });
        }
        Ok(())
    }

    pub fn gives_points(&self) -> bool {
        self.tests.iter().any(|test| test.points > 0.0) || self.groups.iter().any(|it| it.points > Some(0.0))
    }

    /// Every program that it names.
    pub fn programs(&self) -> impl Iterator<Item = &Tool> {
        let solutions = self.solutions.iter().map(|solution| &solution.source);
        self.checker.iter().chain(&self.interactor).chain(&self.validators).chain(&self.executables).chain(solutions)
    }

    /// The solution whose output is the answer.
    pub fn main_solution(&self) -> Option<&Tool> {
        let tagged = |tag| self.solutions.iter().find(|solution| solution.tag == tag);
        Some(&tagged("main").or(tagged("accepted"))?.source)
    }
}
