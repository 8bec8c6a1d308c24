//! Covers the paths of a source's functions, by searching over their arguments.

use crate::{
    Aim, Call, Coverage, Domain, Executor, Listing, Settings,
    arguments::Arguments,
    confirm::Confirmer,
    instrument::{Rewritten, grammar_of},
    methods,
    outline::Outline,
    runtime::{self, Part},
    search::{Ground, Outcome},
    server::Service,
    targets::Paths,
};
use assize_judge::{
    Build, Error, Limits, Program, Recipe, Result, Source,
    function::{Scalar, Shape, driver},
    text,
};
use assize_reference::{Constants, Progress};
use assize_syntax::tree::Grammar;
use std::collections::BTreeSet;

/// A decision is recorded for this many turns of a loop.
const MOST_HITS: usize = 20_000;
const MAX_PRINTED_BYTES: usize = 4 << 10;

/// A source whose functions can be listed and covered.
pub struct Functions<'a> {
    recipe: Recipe<'a>,
    grammar: Grammar,
    outline: Outline,
    constants: Constants,
    name: String,
}

/// One function, and how to search it.
pub struct Request {
    /// Its place in [`Functions::list`].
    pub function: usize,
    pub settings: Settings,
    pub domain: Domain,
}

impl Request {
    pub fn new(function: usize, settings: Settings, domain: Domain) -> Self {
        Self { function, settings, domain }
    }
}

pub struct Instrumented {
    /// The rewritten sources and their runtime, by name. They build and run as the original does.
    pub files: Vec<(String, Vec<u8>)>,
    /// What was left as it is.
    pub notes: Vec<String>,
}

fn not_compiling(name: &str, message: &str) -> Error {
    Error::Input(format!("{name} does not compile:\n{message}"))
}

pub(crate) fn built(recipe: &Recipe, name: &str) -> Result<Program> {
    match recipe.build()? {
        Build::Ready(program) => Ok(*program),
        Build::Failed(message) => Err(not_compiling(name, &message)),
    }
}

impl<'a> Functions<'a> {
    /// Nothing is built yet.
    pub fn read(judge: &'a assize_judge::Judge, source: &Source) -> Result<Self> {
        let recipe = Recipe::alone(judge, source)?;
        let grammar = grammar_of(&recipe)?;
        let outline = Rewritten::new(&recipe, true)?.outline;
        Ok(Self { recipe, grammar, outline, constants: Constants::of([source]), name: source.name.clone() })
    }

    pub fn list(&self) -> Vec<Listing> {
        (0..self.outline.functions.len()).map(|index| self.listing(&self.outline, index)).collect()
    }

    fn listing(&self, outline: &Outline, index: usize) -> Listing {
        Listing::of(outline, index, self.recipe.own_name(&outline.functions[index].file))
    }

    /// The functions of this name, with or without its class. Each must be one that can be searched.
    pub fn named(&self, name: &str) -> Result<Vec<usize>> {
        let all = || self.outline.functions.iter().map(|function| &function.signature).enumerate();
        let named: Vec<_> = all().filter(|(_, it)| [&it.name, &it.full_name].iter().any(|own| *own == name)).collect();
        let usable: Vec<usize> =
            named.iter().filter(|(_, it)| it.refusal().is_none()).map(|(index, _)| *index).collect();
        if !usable.is_empty() {
            return Ok(usable);
        }
        // A slip in the source can hide a function from the parser too.
        self.check()?;
        let known = all().map(|(_, it)| it.full_name.as_str()).collect::<Vec<_>>().join(", ");
        Err(Error::Input(match named.first().and_then(|(_, it)| it.refusal()) {
            Some(why) => format!(
                "`{name}` cannot be searched: {why}. Write a function that calls it, and cover that with --problem or on its own"
            ),
            None if known.is_empty() => {
                format!("{} has no function `{name}`, nor any other; cover it whole with --problem", self.name)
            }
            None => format!("{} has no function `{name}`; it has {}", self.name, text::head(known.as_bytes(), 2000)),
        }))
    }

    fn attach_driver(&self, recipe: &mut Recipe, outline: &Outline, functions: &[usize]) {
        let numbers = BTreeSet::from_iter(functions.iter().copied());
        let callees: Vec<_> = numbers.into_iter().map(|number| outline.callee(number)).collect();
        driver::attach(recipe, self.grammar, &outline.declarations, &callees);
    }

    /// The source as it is, with a driver for these functions.
    fn driven(&self, functions: &[usize]) -> Recipe<'a> {
        let mut recipe = self.recipe.clone();
        self.attach_driver(&mut recipe, &self.outline, functions);
        recipe
    }

    fn original(&self, functions: &[usize]) -> Result<Program> {
        built(&self.driven(functions), &self.name)
    }

    /// Fails, with the compiler's message, unless the source compiles. It needs no `main`.
    pub fn check(&self) -> Result<()> {
        self.original(&[]).map(drop)
    }

    /// Takes out the functions that turn out not to be callable, and says why for each.
    pub fn sift(&self, functions: &mut Vec<usize>) -> Result<Vec<String>> {
        let mut refusals = Vec::new();
        loop {
            let Build::Failed(message) = self.driven(functions).build()? else { return Ok(refusals) };
            let mut uncallable = driver::uncallable(&message);
            uncallable.retain(|(function, _)| functions.contains(function));
            if uncallable.is_empty() {
                return Err(not_compiling(&self.name, &message));
            }
            self.check()?;
            for (function, why) in uncallable {
                functions.retain(|other| *other != function);
                refusals.push(format!(
                    "`{}` cannot be called on its own: {why}",
                    self.outline.functions[function].signature.full_name
                ));
            }
        }
    }

    pub fn instrumented(&self) -> Result<Instrumented> {
        self.check()?;
        let attach = |rewritten: &mut Rewritten| self.attach_driver(&mut rewritten.recipe, &rewritten.outline, &[]);
        let (Rewritten { recipe, outline }, _) = Rewritten::build(&self.recipe, true, &attach)?;
        let is_wanted =
            |name: &str| !["assize_driver.", "assize_calls.", "AssizeDriver."].iter().any(|it| name.starts_with(it));
        // A Java file has to be named after its class.
        let named = |name| if self.grammar == Grammar::Java { name } else { self.recipe.own_name(name) };
        let files = recipe
            .files()
            .filter(|(name, _)| is_wanted(name))
            .map(|(name, content)| (named(name).into(), content.into()));
        Ok(Instrumented { files: files.collect(), notes: outline.notes_on(None).collect() })
    }

    fn arguments(&self, index: usize, domain: &Domain) -> Result<Arguments> {
        let function = &self.outline.functions[index];
        let refusal = function.signature.refusal().map_or(Ok(()), Err);
        let arguments = refusal.and_then(|()| {
            Arguments::new(&function.signature, driver::header(self.grammar, self.outline.callee(index)), domain)
        });
        arguments.map_err(|why| Error::Input(format!("{}: {why}", function.signature.full_name)))
    }

    /// Fails unless each request's domain suits its function.
    pub fn admit(&self, requests: &[Request]) -> Result<()> {
        let Some(chosen) =
            requests.iter().map(|it| self.outline.functions.get(it.function)).collect::<Option<Vec<_>>>()
        else {
            return Err(Error::Input(format!("{} has no function of that number", self.name)));
        };
        let known: Vec<&str> =
            chosen.iter().flat_map(|it| &it.signature.parameters).map(|it| it.name.as_str()).collect();
        if let Some(unknown) = requests.iter().flat_map(|it| it.domain.names()).find(|name| !known.contains(name)) {
            return Err(Error::Input(format!(
                "a range names `{unknown}`, which is no parameter; there are: {}",
                known.join(", ")
            )));
        }
        let has_length = |name: &str| {
            let mut named = chosen.iter().flat_map(|it| &it.signature.parameters).filter(|it| it.name == name);
            named.any(|it| !matches!(it.shape, Some(Shape::One(scalar)) if scalar != Scalar::Text))
        };
        if let Some(name) = requests.iter().flat_map(|it| it.domain.names_with_lengths()).find(|it| !has_length(it)) {
            return Err(Error::Input(format!("a length names `{name}`, which is no array or string; give it a range")));
        }
        requests.iter().try_for_each(|it| self.arguments(it.function, &it.domain).map(drop))
    }

    /// The cases have no ids yet.
    pub fn cover(&self, requests: &[Request], progress: Progress) -> Result<Vec<Coverage>> {
        let judge = self.recipe.judge();
        let functions = Vec::from_iter(BTreeSet::from_iter(requests.iter().map(|it| it.function)));
        self.admit(requests)?;
        progress("Compiling", 0, 0);
        let original = self.original(&functions)?;
        let (Rewritten { outline, .. }, program) = Rewritten::build(&self.recipe, true, &|rewritten| {
            self.attach_driver(&mut rewritten.recipe, &rewritten.outline, &functions);
            runtime::add(&mut rewritten.recipe, self.grammar, Part::Server);
        })?;
        let limits = Limits::default();
        let cover_one = |Request { function, settings, domain }: &Request| {
            let arguments = self.arguments(*function, domain)?;
            let listing = self.listing(&outline, *function);
            let mut paths = Paths::new(&outline.functions[*function].flow, settings.max_paths);
            let label = format!("Covering {}", listing.name);
            let progress = |_, covered: usize, all: usize| progress(&label, covered as u64, all as u64);
            let ground = self.ground(&outline, *function, &arguments, settings, &progress);
            let service = Service {
                judge,
                program: &program,
                main: original.main(),
                memory_mib: limits.memory_mib,
                time_limit: settings.call_time,
            };
            let outcome = service.with(|executor| methods::search(ground, &mut paths, executor))?;
            // A new process has a runtime to start, too.
            let seconds = settings.call_time.as_secs_f64() + 1.0;
            let confirmer = Confirmer {
                judge,
                outline: &outline,
                run_original: &|input| {
                    let ran = original.answer(judge, &input.to_vec().into(), &[], seconds, &limits)?;
                    Ok(ran.map_err(|failure| driver::without_own_frames(&failure)))
                },
                settings,
                retrace: None,
                describe: &|point, output| {
                    let (printed, result) = driver::split_output(output);
                    let printed = text::head(printed.as_bytes(), MAX_PRINTED_BYTES);
                    Call::Function { arguments: arguments.json(&point.values), result, printed }
                },
            };
            let mut coverage =
                confirmer.report(listing, if paths.is_basis { Aim::Basis } else { Aim::Paths }, &paths, &outcome)?;
            coverage.ranges = arguments.ranges(&self.outline.functions[*function].signature);
            if paths.is_basis {
                coverage
                    .notes
                    .push(format!("there are more than {} paths, so the targets are basis paths", settings.max_paths));
            }
            coverage.notes.extend(outline.notes_on(Some(*function)));
            Ok(coverage)
        };
        requests.iter().map(cover_one).collect()
    }

    fn ground<'g>(
        &'g self,
        outline: &'g Outline,
        function: usize,
        genome: &'g Arguments,
        settings: &'g Settings,
        progress: &'g dyn Fn(u64, usize, usize),
    ) -> Ground<'g> {
        Ground {
            outline,
            function: Some(function),
            genome,
            constants: &self.constants,
            settings,
            most_hits: MOST_HITS,
            progress,
        }
    }

    /// For experiments: how many executions a method takes to cover enough, if it does. The executor runs
    /// [`Self::instrumented`], in a way of its own.
    pub fn measure(&self, request: &Request, executor: &mut dyn Executor) -> Result<Option<u64>> {
        let Request { function, settings, domain } = request;
        let arguments = self.arguments(*function, domain)?;
        let mut paths = Paths::new(&self.outline.functions[*function].flow, settings.max_paths);
        let ground = self.ground(&self.outline, *function, &arguments, settings, &|_, _, _| {});
        let Outcome { stop, last_gain, .. } = methods::search(ground, &mut paths, executor)?;
        Ok((stop == crate::Stop::Covered).then_some(last_gain))
    }
}
