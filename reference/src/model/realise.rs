//! Makes a valid query out of a draft: what fits is kept, what does not is mended, and what is missing is chosen.
//!
//! Sampling starts from an empty draft. Mutating and shrinking edit a query freely, and let this repair it.

use super::{
    InputModel, Kind, MAX_VALUES, Query, Style, Taste, Value, Variable, check::Fault, definition::error_at,
    expression::Scope, figure::Figure, text::count,
};
use crate::random::Random;
use std::collections::{HashMap, HashSet};

/// The values that a `distinct` variable has taken, with a way past each run of taken numbers.
#[derive(Default)]
struct Taken {
    texts: HashSet<Vec<char>>,
    next_number: HashMap<i64, i64>,
}

impl Taken {
    fn first_free(&mut self, from: i64) -> Option<i64> {
        let mut at = from;
        let mut passed = Vec::new();
        while let Some(&next) = self.next_number.get(&at) {
            passed.push(at);
            at = Some(next).filter(|next| *next != at)?;
        }
        self.next_number.extend(passed.into_iter().map(|number| (number, at)));
        Some(at)
    }

    fn take_number(&mut self, wanted: i64, least: i64, most: i64) -> Option<i64> {
        let free = [wanted, least].into_iter().find_map(|from| self.first_free(from).filter(|free| *free <= most))?;
        self.next_number.insert(free, free.saturating_add(1));
        Some(free)
    }
}

impl Variable {
    pub(super) fn unit(&self) -> i64 {
        if let Kind::Float(decimals) = self.kind { 10i64.pow(decimals) } else { 1 }
    }

    /// Where there is no draft, `wanted` goes before the style's own choice.
    fn realise(
        &self,
        draft: Option<&Value>,
        wanted: Option<i64>,
        scope: &Scope,
        taken: &mut Taken,
        style: &mut Style,
    ) -> Result<Value, String> {
        let (least, most) = self.bounds(scope)?;
        let measure = match draft.map(Value::measure).or(wanted) {
            Some(measure) => measure.clamp(least, most),
            None if self.is_size => style.count(least, most),
            None => style.number(least, most, self.unit()),
        };
        let too_few = || format!("there are too few values for `{}` to be distinct", self.name);
        let Kind::Text(alphabet) = &self.kind else {
            let number = if self.distinct { taken.take_number(measure, least, most) } else { Some(measure) };
            return number.map(Value::Number).ok_or_else(too_few);
        };
        if !(0..=MAX_VALUES as i64).contains(&measure) {
            return Err(format!("the length of `{}` must be from 0 to {MAX_VALUES}", self.name));
        }
        let mut text = if let Some(Value::Text(text)) = draft { text.clone() } else { Vec::new() };
        let length = measure as usize;
        text.truncate(length);
        for place in text.len()..length {
            let letters = (0, alphabet.len() as i64 - 1);
            let patterned = style.pattern.map(|pattern| pattern.value((place, length), 0, letters, style.random));
            text.push(patterned.map_or_else(|| style.letter(alphabet), |letter| alphabet[letter as usize]));
        }
        for attempt in 0..100 {
            if !self.distinct || taken.texts.insert(text.clone()) {
                return Ok(Value::Text(text));
            }
            let length = style.random.between(measure, most.min(measure + attempt));
            text = (0..length).map(|_| *style.random.pick(alphabet)).collect();
        }
        Err(too_few())
    }
}

impl InputModel {
    pub(super) fn realise(&self, draft: Option<&Query>, style: &mut Style) -> Result<Query, Fault> {
        let mut query = Query(vec![Vec::new(); self.variables.len()]);
        let mut scope = Scope::new(self.variables.len());
        let mut taken: Vec<Taken> = self.variables.iter().map(|_| Taken::default()).collect();
        style.made = 0;
        for line in &self.lines {
            let rows =
                count(line.repeat.as_ref(), &scope).map_err(|why| self.variables[line.variables.start].fault(why))?;
            for (row, index) in (0..rows).flat_map(|row| line.variables.clone().map(move |index| (row, index))) {
                let variable = &self.variables[index];
                let drafted = draft.and_then(|draft| draft.0[index].get(row)).map_or(&[][..], Vec::as_slice);
                scope.position = row + 1;
                let length = count(variable.length.as_ref(), &scope).map_err(|why| variable.fault(why))?;
                let mut cell = Vec::with_capacity(length);
                let is_one_of_many = variable.length.is_some() || line.repeat.is_some();
                let places = if variable.length.is_some() { length } else { rows };
                let column = index - line.variables.start;
                for place in 0..length {
                    scope.position = 1 + if variable.length.is_some() { place } else { row };
                    let wanted = match (&self.graph, style.pattern) {
                        (Some(graph), _) if variable.is_size => graph.wanted_count(self, index, &mut scope, style),
                        (_, Some(pattern)) if is_one_of_many && !variable.is_size => {
                            let bounds = variable.bounds(&scope).map_err(|why| variable.fault(why))?;
                            Some(pattern.value((scope.position - 1, places), column, bounds, style.random))
                        }
                        _ => None,
                    };
                    let value = variable
                        .realise(drafted.get(place), wanted, &scope, &mut taken[index], style)
                        .map_err(|why| variable.fault(why))?;
                    scope.latest[index] = value.measure();
                    style.made += 1 + if let Value::Text(text) = &value { text.len() } else { 0 };
                    if style.made > MAX_VALUES {
                        return Err(variable.fault(format!("an input may hold at most {MAX_VALUES} values")));
                    }
                    cell.push(value);
                }
                if variable.length.is_some() {
                    taken[index] = Taken::default();
                }
                if variable.sorted {
                    cell.sort();
                }
                query.0[index].push(cell);
            }
            // Whole lines move, so that a bound on another value of the line still holds.
            if let Some(key) = line
                .variables
                .clone()
                .find(|&index| self.variables[index].sorted && self.variables[index].length.is_none())
            {
                let mut order: Vec<usize> = (0..rows).collect();
                order.sort_by_key(|&row| &query.0[key][row]);
                for index in line.variables.clone() {
                    query.0[index] = order.iter().map(|&row| std::mem::take(&mut query.0[index][row])).collect();
                }
            }
        }
        if let Some(graph) = &self.graph {
            graph.repair(self, &mut query, &scope, draft.is_none(), style)?;
        }
        self.check(&query).map(|()| query)
    }

    /// A query in this style. Where the style keeps breaking a rule, it is loosened until one fits.
    pub(crate) fn sample(&self, style: &mut Style) -> Result<Query, Fault> {
        self.sample_within(style, usize::MAX)
    }

    /// Like [`Self::sample`], but two in three graphs are some figure.
    pub(crate) fn sample_any_figure(&self, style: &mut Style) -> Result<Query, Fault> {
        if let Some(graph) = self.graph.as_ref().filter(|_| !style.random.one_in(3)) {
            style.figure = Some(Figure::any(style.random)).filter(|(figure, _)| graph.allows(*figure));
            let figured = self.realise(None, style);
            style.figure = None;
            if figured.is_ok() {
                return figured;
            }
        }
        self.sample(style)
    }

    /// Gives up once attempts that cannot be made smaller have wasted `patience` values.
    fn sample_within(&self, style: &mut Style, mut patience: usize) -> Result<Query, Fault> {
        for attempt in 1..200 {
            match self.realise(None, style) {
                Ok(query) => return Ok(query),
                Err(_) if style.size > 64 => style.size = style.size.min(MAX_VALUES as u64) / 2,
                Err(fault) => {
                    patience = patience.checked_sub(style.made).ok_or(fault)?;
                    if attempt % 4 == 0 {
                        style.taste = Taste::Mixed;
                        style.full = false;
                        style.size += 1;
                    }
                }
            }
        }
        // A group may leave only the top of a range, which chance seldom meets.
        self.realise(None, style).or_else(|fault| {
            self.realise(None, &mut Style::new(style.random, Taste::Greatest, style.size)).map_err(|_| fault)
        })
    }

    pub(super) fn prove_satisfiable(&self) -> assize_judge::Result<()> {
        let mut random = Random::new(0, 0);
        let mut attempt = |taste, size| self.sample_within(&mut Style::new(&mut random, taste, size), MAX_VALUES);
        let sampled = attempt(Taste::Simplest, 0).or_else(|fault| attempt(Taste::Greatest, 1 << 16).map_err(|_| fault));
        sampled.map(drop).map_err(Into::into)
    }
}

impl From<Fault> for assize_judge::Error {
    fn from(fault: Fault) -> Self {
        error_at(fault.line, format!("no input satisfies the model: {}", fault.why))
    }
}
