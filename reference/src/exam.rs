//! A problem's stored cases together with those drawn from one seed. Every command judges through [`Exam::judge`].

use crate::{InputModel, Oracle, Progress, TableStore, model::Query, random::Random, sampler, table::Table};
use assize_judge::{
    Data, Digest, Error, ExtraCases, Failure, Judgement, Options, Result, Source, TestCase, Verdict, text,
};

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
}

impl Draw {
    pub fn new(seed: u64, count: Option<u64>, exhaustive: bool) -> Self {
        Self { seed, count, exhaustive }
    }
}

pub struct Exam<'a> {
    pub oracle: &'a Oracle<'a>,
    draw: Draw,
    pub(crate) table: Option<Table<'a>>,
    drawn: Vec<TestCase>,
    /// The problem's own failure in drawing, which makes every verdict `JE`.
    fault: Option<String>,
}

impl<'a> Exam<'a> {
    /// Builds the answer table if the problem has one and it is not stored, and draws and answers the cases.
    pub fn prepare(oracle: &'a Oracle<'a>, store: &dyn TableStore, draw: Draw, progress: Progress) -> Result<Self> {
        let mut exam = Self { oracle, draw, table: None, drawn: Vec::new(), fault: None };
        match exam.draw_cases(store, progress) {
            Err(Error::Problem(why)) => exam.fault = Some(why),
            other => other?,
        }
        Ok(exam)
    }

    fn draw_cases(&mut self, store: &dyn TableStore, progress: Progress) -> Result<()> {
        let (oracle, Draw { seed, count, exhaustive }) = (self.oracle, self.draw);
        if exhaustive || oracle.trial.problem.precompute {
            self.table = Some(oracle.table(store, progress)?);
        }
        let Some(model) = oracle.model().filter(|_| oracle.can_answer()) else {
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
        if model.has_format() {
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
        let cases = oracle.trial.judge.for_each(&plans, make)?;
        // The validators may know a rule that the model cannot state, but not one that leaves nothing.
        if let (Some(Err(why)), true) = (cases.first(), cases.iter().all(Result::is_err)) {
            return Err(Error::Problem(format!("The package refuses every input that its assize.toml gives: {why}")));
        }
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
        let answer = match (&self.table, self.oracle.model(), queries) {
            (Some(table), Some(model), Some(queries)) => {
                let rows: Vec<u64> = queries
                    .iter()
                    .cycle()
                    .take(queries.len().max(model.batch().0))
                    .map(|query| table.grid.row(query))
                    .collect();
                let end = if model.queries.is_some() { "\n" } else { "" };
                table.stored.answers(&rows)?.iter().flat_map(|answer| [answer, end]).collect::<String>().into_bytes()
            }
            _ => self.oracle.answer(&input)?,
        };
        self.oracle.trial.problem.new_case(name, input, answer.into()).map(Ok)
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
        if let Some(failure) = &mut judgement.failure {
            failure.query = self.failing_query(failure);
        }
        Ok(judgement)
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

    fn failing_query(&self, failure: &Failure) -> Option<String> {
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

    pub(crate) fn sweep(&self, index: usize) -> Result<TestCase> {
        let (table, model) = self.table.as_ref().zip(self.oracle.model()).expect("a sweep has a table");
        let size = model.batch().1 as u64;
        let rows = index as u64 * size..table.grid.rows.min((index as u64 + 1) * size);
        let queries: Vec<Query> = rows.map(|row| table.grid.query(row)).collect();
        let case =
            self.answered(format!("exhaustive/{}", index + 1), self.rendered(model, &queries), Some(&queries))?;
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
