//! A problem's stored cases together with those drawn from one seed. Every command judges through [`Exam::judge`].

use crate::{
    Counterexample, InputModel, Oracle, Progress, TableStore, hunt::Probe, model::Query, random::Random, sampler,
    table::Table,
};
use assize_judge::{
    Build, Data, Digest, Error, ExtraCases, Failure, Judgement, Options, Result, Source, TestCase, Verdict, text,
};
use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

/// A failing drawn case is shrunk for as long as this many runs take, within these seconds.
const SHRINK_RUNS: f64 = 30.0;
const SHRINK_SECONDS: (f64, f64) = (1.5, 4.0);
/// Where each drawn query costs a run of its own, or a share of one.
const DEFAULT_INPUTS: u64 = 20;
const DEFAULT_QUERIES: u64 = 3000;
const MAX_DRAWN_INPUTS: u64 = 100_000;
const MAX_DRAWN_QUERIES: u64 = 1_000_000;

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Draw {
    pub seed: u64,
    /// Queries, or whole inputs where the model has no `queries`. `None` is the default.
    pub count: Option<u64>,
    /// Every row of the answer table too.
    pub exhaustive: bool,
    is_wanted: bool,
}

impl Draw {
    pub fn new(seed: u64, count: Option<u64>, exhaustive: bool) -> Self {
        Self { seed, count, exhaustive, is_wanted: true }
    }

    /// No case at all, not even the edges.
    pub fn none() -> Self {
        Self { is_wanted: false, ..Self::new(0, None, false) }
    }
}

pub struct Exam<'a> {
    pub oracle: &'a Oracle<'a>,
    draw: Draw,
    pub(crate) table: Option<Table<'a>>,
    drawn: Vec<TestCase>,
    /// Why the validators refused each input that was drawn and left out.
    pub(crate) refusals: Vec<String>,
    /// The problem's own failure in drawing, which makes every verdict `JE`.
    fault: Option<String>,
}

impl<'a> Exam<'a> {
    /// Builds the answer table if the problem has one and it is not stored, and draws and answers the cases.
    pub fn prepare(oracle: &'a Oracle<'a>, store: &dyn TableStore, draw: Draw, progress: Progress) -> Result<Self> {
        let mut exam = Self { oracle, draw, table: None, drawn: Vec::new(), refusals: Vec::new(), fault: None };
        match exam.draw_cases(store, progress) {
            Err(Error::Problem(why)) => exam.fault = Some(why),
            other => other?,
        }
        Ok(exam)
    }

    fn draw_cases(&mut self, store: &dyn TableStore, progress: Progress) -> Result<()> {
        let (oracle, Draw { seed, count, exhaustive, is_wanted }) = (self.oracle, self.draw);
        if exhaustive || oracle.trial.problem.precompute {
            self.table = Some(oracle.table(store, progress)?);
        }
        let Some(model) = oracle.model().filter(|_| is_wanted && oracle.can_answer()) else {
            self.draw.count = Some(0);
            return Ok(());
        };
        let batch = if model.generator.is_some() { 1 } else { model.batch().1 as u64 };
        let count = count.unwrap_or(DEFAULT_QUERIES.min(DEFAULT_INPUTS * batch));
        let most = MAX_DRAWN_QUERIES.min(MAX_DRAWN_INPUTS * batch);
        if count > most {
            return Err(Error::Input(format!("--draw may be at most {most} for this problem")));
        }
        self.draw.count = Some(count);

        enum Plan {
            Queries(Vec<Query>),
            Generated(u64),
        }
        let mut plans: Vec<(String, Plan)> = Vec::new();
        let mut add = |group: &str, each: Vec<Plan>| {
            plans.extend((1..).zip(each).map(|(number, plan)| (format!("{group}/{number}"), plan)))
        };
        let packed = |queries| sampler::batches(model, queries).into_iter().map(Plan::Queries).collect();
        if oracle.format()?.is_some() {
            add("edges", packed(sampler::edges(model, self.table.as_ref())?));
        }
        let mut random = Random::new(seed, 1);
        add(
            "drawn",
            match &self.table {
                Some(table) => packed(sampler::from_table(model, table, seed, count)?),
                None if model.generator.is_some() => {
                    (0..count).map(|_| Plan::Generated(random.between(0, i32::MAX.into()) as u64)).collect()
                }
                None => packed(sampler::from_model(model, seed, count)?),
            },
        );
        let make = |(name, plan): &(String, Plan)| match plan {
            Plan::Queries(queries) => self.answered(name.clone(), self.rendered(model, queries), Some(queries)),
            Plan::Generated(seed) => self.answered(name.clone(), oracle.generate(*seed)?.unwrap_or_default(), None),
        };
        let done = AtomicU64::new(0);
        let cases = oracle.trial.judge.for_each(&plans, |plan| {
            progress("Drawing inputs", done.fetch_add(1, Relaxed), plans.len() as u64);
            make(plan)
        })?;
        // The validators may know a rule that the model cannot state, but not one that leaves nothing.
        if let (Some(Err(why)), true) = (cases.first(), cases.iter().all(Result::is_err)) {
            return Err(Error::Problem(format!("The package refuses every input that its assize.toml gives: {why}")));
        }
        self.refusals = cases.iter().filter_map(|case| case.as_ref().err().cloned()).collect();
        self.drawn = cases.into_iter().flatten().collect();
        Ok(())
    }

    fn rendered(&self, model: &InputModel, queries: &[Query]) -> Data {
        model.render(&model.pack(queries)).into()
    }

    /// The inner error is the validators' refusal. `queries`, where known, lets the table answer.
    pub(crate) fn answered(
        &self,
        name: String,
        input: Data,
        queries: Option<&[Query]>,
    ) -> Result<Result<TestCase, String>> {
        if let Some(why) = self.oracle.refusal(&self.oracle.unanswered(&input)?)? {
            return Ok(Err(why));
        }
        let tabled = queries.map(|queries| self.look_up(queries)).transpose()?.flatten();
        let answer = tabled.map_or_else(|| self.oracle.answer(&input), Ok)?;
        self.oracle.trial.problem.new_case(name, input, answer.into()).map(Ok)
    }

    /// The answer to these queries once they are packed, if there is a table.
    fn look_up(&self, queries: &[Query]) -> Result<Option<Vec<u8>>> {
        let Some((table, model)) = self.table.as_ref().zip(self.oracle.model()) else { return Ok(None) };
        let packed = queries.iter().cycle().take(queries.len().max(model.batch().0));
        let rows: Vec<u64> = packed.map(|query| table.grid.row(query)).collect();
        let end = if model.queries.is_some() { "\n" } else { "" };
        Ok(Some(table.stored.answers(&rows)?.iter().flat_map(|answer| [answer, end]).collect::<String>().into_bytes()))
    }

    pub(crate) fn tabled_answer(&self, input: &Data) -> Result<Option<Vec<u8>>> {
        let Some(model) = self.oracle.model().filter(|_| self.table.is_some()) else { return Ok(None) };
        model.parse(&input.read(usize::MAX)?).map_or(Ok(None), |input| self.look_up(&input.queries))
    }

    /// Why every verdict would be `JE`.
    pub fn fault(&self) -> Option<&str> {
        self.oracle.trial.fault().or(self.fault.as_deref())
    }

    /// The cases that were drawn, without those of an exhaustive sweep.
    pub fn drawn(&self) -> &[TestCase] {
        &self.drawn
    }

    pub fn judge(&self, source: &Source, options: &Options) -> Result<Judgement> {
        let (trial, mut options) = (self.oracle.trial, *options);
        options.extra = Some(self);
        let mut judgement = match &self.fault {
            None => trial.judge(source, &options)?,
            Some(why) => {
                let mut judgement = trial.unjudged(source, trial.admit(source)?, options.seconds)?;
                judgement.fail_as_judge(why.clone());
                judgement
            }
        };
        self.record_draw(&mut judgement);
        self.shrink_failure(&mut judgement, source, options.seconds)?;
        if let Some(failure) = &mut judgement.failure {
            failure.query = self.failing_query(failure);
        }
        Ok(judgement)
    }

    /// A stored case is the setter's own and stays as it is. A time-out would take too long to shrink.
    fn shrink_failure(&self, judgement: &mut Judgement, source: &Source, seconds: f64) -> Result<()> {
        let (trial, verdict) = (self.oracle.trial, judgement.verdict);
        let Some(failure) = judgement.failure.as_mut().filter(|_| !matches!(verdict, Verdict::TLE | Verdict::JE))
        else {
            return Ok(());
        };
        let is_drawn = |case: &TestCase| !trial.problem.cases.iter().any(|stored| stored.name == case.name);
        let Some(case) = failure.test.clone().filter(is_drawn) else { return Ok(()) };
        let Build::Ready(program) = trial.build(source)?.1 else { return Ok(()) };
        let run_ms =
            judgement.cases.iter().find(|result| result.name == case.name).map_or(0.0, |result| result.wall_ms);
        let deadline = Instant::now()
            + Duration::from_secs_f64((SHRINK_RUNS * run_ms / 1000.0).clamp(SHRINK_SECONDS.0, SHRINK_SECONDS.1));
        let found = Counterexample { verdict, case: case.clone(), output: Vec::new(), failure: failure.clone() };
        match (Probe { exam: self, program: &program, seconds }).minimise(found, None, deadline) {
            Ok(small) if small.case.input.digest() != case.input.digest() => {
                *failure = small.failure;
                (failure.case, failure.shrunk_from_bytes) = (Some(case.name), Some(case.input.length()?));
            }
            // The verdict stands, whatever the problem's programs do on other inputs.
            Ok(_) | Err(Error::Problem(_) | Error::Unavailable(_)) => {}
            Err(other) => return Err(other),
        }
        Ok(())
    }

    fn record_draw(&self, judgement: &mut Judgement) {
        judgement.seed = self.draw.seed;
        (judgement.record.draw, judgement.record.exhaustive) = (self.draw.count.unwrap_or(0), self.draw.exhaustive);
        judgement.record.drawn_digest =
            Digest::of(&self.drawn.iter().map(|case| case.digest).collect::<Vec<_>>()).to_string();
    }

    /// Whether an earlier judgement was of this very source, on these cases and under these rules.
    pub fn would_repeat(&self, earlier: &Judgement, source: &Source, options: &Options) -> bool {
        let trial = self.oracle.trial;
        let Ok(mut now) = trial.admit(source).and_then(|language| trial.unjudged(source, language, options.seconds))
        else {
            return false;
        };
        self.record_draw(&mut now);
        now.record.isolation = earlier.record.isolation.clone();
        let conditions = |it: &Judgement| Digest::of(&(&it.problem, &it.submission, it.seed, &it.record));
        earlier.verdict != Verdict::JE
            && self.fault().is_none()
            && conditions(earlier) == conditions(&now)
            && (options.cut_short || !earlier.cases.iter().any(|case| case.cut_short))
    }

    pub(crate) fn failing_query(&self, failure: &Failure) -> Option<String> {
        let model = self.oracle.model().filter(|model| model.queries.is_some() && model.has_format())?;
        let input = model.parse(&failure.test.as_ref()?.input.read(usize::MAX).ok()?).ok()?;
        let mut query = String::new();
        model.write_query(input.queries.get(failure.line? as usize - 1)?, &mut query);
        Some(text::head(query.trim_end().as_bytes(), Failure::LINE_BYTES))
    }

    /// The number of inputs that cover the whole table.
    pub(crate) fn sweep_length(&self) -> usize {
        self.table
            .as_ref()
            .zip(self.oracle.model())
            .map_or(0, |(table, model)| table.grid.rows.div_ceil(model.batch().1 as u64) as usize)
    }

    pub(crate) fn sweep_input(&self, index: usize) -> (Data, Vec<Query>) {
        let (table, model) = self.table.as_ref().zip(self.oracle.model()).expect("a sweep has a table");
        let size = model.batch().1 as u64;
        let rows = index as u64 * size..table.grid.rows.min((index as u64 + 1) * size);
        let queries: Vec<Query> = rows.map(|row| table.grid.query(row)).collect();
        (self.rendered(model, &queries), queries)
    }

    fn sweep(&self, index: usize) -> Result<TestCase> {
        let (input, queries) = self.sweep_input(index);
        let case = self.answered(format!("exhaustive/{}", index + 1), input, Some(&queries))?;
        case.map_err(|why| {
            Error::Problem(format!("The input model in assize.toml allows an input that the package refuses: {why}"))
        })
    }
}

impl ExtraCases for Exam<'_> {
    fn count(&self) -> usize {
        self.drawn.len() + if self.draw.exhaustive { self.sweep_length() } else { 0 }
    }

    fn case(&self, index: usize) -> Result<TestCase> {
        self.drawn.get(index).cloned().map_or_else(|| self.sweep(index - self.drawn.len()), Ok)
    }
}
