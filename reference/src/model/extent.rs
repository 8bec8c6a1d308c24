//! How far some inputs go towards the model's bounds.

use super::{Input, InputModel, Kind, Query, Value, expression::Scope};

/// A bound that is nearer to 0 than this is left alone, since every test is then a small one.
const LEAST_BOUND: i64 = 100;
/// A value is near a bound once it is this part of it.
const NEAR_PART: i64 = 4;

/// The least and the greatest of some numbers.
type Span = Option<(i64, i64)>;

fn widen(span: &mut Span, number: i64) {
    *span = Some(span.map_or((number, number), |(least, most)| (least.min(number), most.max(number))));
}

/// What some inputs hold.
pub(crate) struct Extent<'m> {
    model: &'m InputModel,
    most_queries: usize,
    /// For each variable, of its numbers or of its strings' lengths.
    values: Vec<Span>,
    /// For each variable, of its bounds as they are in those inputs.
    bounds: Vec<Span>,
}

impl<'m> Extent<'m> {
    pub fn new(model: &'m InputModel) -> Self {
        let nothing = vec![None; model.variables.len()];
        Self { model, most_queries: 0, values: nothing.clone(), bounds: nothing }
    }

    pub fn add(&mut self, input: &Input) {
        self.most_queries = self.most_queries.max(input.queries.len());
        input.queries.iter().for_each(|query| self.add_query(query));
    }

    fn add_query(&mut self, query: &Query) {
        let mut scope = Scope::new(self.model.variables.len());
        for (index, (variable, column)) in self.model.variables.iter().zip(&query.0).enumerate() {
            let mut own = None;
            column.iter().flatten().for_each(|value| widen(&mut own, value.measure()));
            let Some((least, most)) = own else { continue };
            scope.position = column.iter().map(Vec::len).max().unwrap_or(0).max(column.len());
            if let Ok((lower, upper)) = variable.bounds(&scope) {
                widen(&mut self.bounds[index], lower);
                widen(&mut self.bounds[index], upper);
            }
            widen(&mut self.values[index], least);
            widen(&mut self.values[index], most);
            scope.latest[index] = most;
        }
    }

    /// The numbers next to each bound, on its wrong side, as an input would have them.
    pub fn just_beyond(&self) -> Vec<String> {
        let mut numbers = Vec::new();
        for (variable, bounds) in self.model.variables.iter().zip(&self.bounds) {
            let (Kind::Int, Some((lower, upper))) = (&variable.kind, bounds) else { continue };
            numbers.extend([i128::from(*lower) - 1, i128::from(*upper) + 1].map(|number| number.to_string()));
        }
        numbers.sort();
        numbers.dedup();
        numbers
    }

    /// A clause for each bound that these inputs stay far from. `possible` has valid inputs at the bounds, since a rule
    /// or a validator may keep every input away from one.
    pub fn shortfalls(&self, possible: &Self) -> Vec<String> {
        let is_far = |reached: i64, bound: i64, unit: i64| bound / unit >= LEAST_BOUND && reached < bound / NEAR_PART;
        let mut clauses = Vec::new();
        if is_far(self.most_queries as i64, possible.most_queries as i64, 1) {
            let noun = if self.model.has_line_answers() { "queries" } else { "cases" };
            let most = self.model.batch().1;
            clauses.push(format!("the number of {noun} is at most {}, and may be {most}", self.most_queries));
        }
        for (index, variable) in self.model.variables.iter().enumerate() {
            let spans = (self.values[index], self.bounds[index], possible.values[index]);
            let (Some((least, most)), Some((lower, upper)), Some((lowest, highest))) = spans else { continue };
            let name = match variable.kind {
                Kind::Choice(_) => continue,
                Kind::Text(_) => format!("the length of `{}`", variable.name),
                Kind::Int | Kind::Float(_) => format!("`{}`", variable.name),
            };
            let shown = |number| {
                let mut text = String::new();
                variable.write(&Value::Number(number), &mut text);
                text
            };
            if is_far(most, upper.min(highest), variable.unit()) {
                clauses.push(format!("{name} is at most {}, and may be {}", shown(most), shown(upper)));
            }
            if is_far(least.saturating_neg(), lower.max(lowest).saturating_neg(), variable.unit()) {
                clauses.push(format!("{name} is at least {}, and may be {}", shown(least), shown(lower)));
            }
        }
        clauses
    }
}
