//! Inputs as text: rendering, and parsing back.

use super::{Input, InputModel, Kind, Line, MAX_VALUES, Query, Value, Variable, expression::Scope};
use std::fmt::Write;

impl Variable {
    pub(super) fn write(&self, value: &Value, text: &mut String) {
        let _ = match (value, &self.kind) {
            (Value::Text(letters), _) => letters.iter().try_for_each(|letter| text.write_char(*letter)),
            (Value::Number(index), Kind::Choice(words)) => text.write_str(&words[*index as usize]),
            (Value::Number(scaled), Kind::Float(decimals @ 1..)) => {
                let sign = if *scaled < 0 { "-" } else { "" };
                let size = scaled.unsigned_abs();
                let scale = 10u64.pow(*decimals);
                write!(text, "{sign}{}.{:0width$}", size / scale, size % scale, width = *decimals as usize)
            }
            (Value::Number(number), _) => write!(text, "{number}"),
        };
    }

    fn read(&self, word: &str) -> Result<Value, String> {
        let wrong = |wanted: String| {
            format!("`{}` must be {wanted}, not `{}`", self.name, assize_judge::text::head(word.as_bytes(), 40))
        };
        match &self.kind {
            Kind::Text(_) => Ok(Value::Text(word.chars().collect())),
            Kind::Int => word.parse().map(Value::Number).map_err(|_| wrong("an integer".into())),
            Kind::Choice(words) => {
                let index = words.iter().position(|choice| choice == word);
                index
                    .map(|index| Value::Number(index as i64))
                    .ok_or_else(|| wrong(format!("one of {}", words.join(", "))))
            }
            Kind::Float(decimals) => {
                let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
                let fraction = fraction.trim_end_matches('0');
                let width = *decimals as usize;
                let is_number = fraction.len() <= width
                    && word.contains(|c: char| c.is_ascii_digit())
                    && !fraction.contains(['-', '+']);
                let scaled = format!("{whole}{fraction:0<width$}").parse().ok().filter(|_| is_number);
                scaled.map(Value::Number).ok_or_else(|| wrong(format!("a number with at most {decimals} decimals")))
            }
        }
    }

    /// A string that may hold spaces runs to the end of its line.
    fn takes_rest_of_line(&self) -> bool {
        matches!(&self.kind, Kind::Text(alphabet) if alphabet.contains(&' '))
    }
}

impl InputModel {
    pub fn render(&self, input: &Input) -> Vec<u8> {
        let mut text = self.queries.map_or_else(String::new, |_| format!("{}\n", input.queries.len()));
        input.queries.iter().for_each(|query| self.write_query(query, &mut text));
        text.into_bytes()
    }

    /// A valid input of at most a batch of queries.
    pub(crate) fn input_of(&self, queries: &[Query]) -> assize_judge::Data {
        let count = queries.len().max(self.batch().0);
        let mut text = self.queries.map_or_else(String::new, |_| format!("{count}\n"));
        queries.iter().cycle().take(count).for_each(|query| self.write_query(query, &mut text));
        text.into_bytes().into()
    }

    pub(crate) fn query_text(&self, query: &Query) -> String {
        let mut text = String::new();
        self.write_query(query, &mut text);
        text
    }

    pub(super) fn parse_query(&self, text: &str) -> Result<Query, String> {
        let mut reader = LineReader { lines: text.lines(), number: 0 };
        let query = self.read_query(&mut reader)?;
        if reader.next().is_ok() { Err("the query goes on after its end".into()) } else { Ok(query) }
    }

    pub(super) fn write_query(&self, query: &Query, text: &mut String) {
        for line in &self.lines {
            for row in 0..query.0[line.variables.start].len() {
                let values = line
                    .variables
                    .clone()
                    .flat_map(|index| query.0[index][row].iter().map(move |value| (index, value)));
                for (place, (index, value)) in values.enumerate() {
                    text.extend((place > 0).then_some(' '));
                    self.variables[index].write(value, text);
                }
                text.push('\n');
            }
        }
    }

    /// Reads an input and checks it against the model. The error names the line.
    pub fn parse(&self, bytes: &[u8]) -> Result<Input, String> {
        let text = String::from_utf8_lossy(bytes);
        let mut reader = LineReader { lines: text.lines(), number: 0 };
        let mut parse = || {
            let (least, most) = self.batch();
            let count = match self.queries {
                None => Some(1),
                Some(_) => reader.next()?.trim().parse().ok().filter(|count| (least..=most).contains(count)),
            };
            let count = count.ok_or_else(|| format!("the number of queries must be from {least} to {most}"))?;
            let queries = (0..count).map(|_| self.read_query(&mut reader)).collect::<Result<_, _>>()?;
            while let Ok(line) = reader.next() {
                if !line.trim().is_empty() {
                    return Err("the input goes on after its end".to_owned());
                }
            }
            Ok(Input { queries })
        };
        parse().map_err(|why| format!("line {}: {why}", reader.number))
    }

    fn read_query(&self, reader: &mut LineReader) -> Result<Query, String> {
        let mut query = Query(vec![Vec::new(); self.variables.len()]);
        let mut scope = Scope::new(self.variables.len());
        for line in &self.lines {
            for row in 0..count(line.repeat.as_ref(), &scope)? {
                self.read_row(line, row, reader.next()?, &mut scope, &mut query)?;
            }
        }
        self.check(&query).map_err(|fault| fault.why)?;
        Ok(query)
    }

    fn read_row(
        &self,
        line: &Line,
        row: usize,
        mut rest: &str,
        scope: &mut Scope,
        query: &mut Query,
    ) -> Result<(), String> {
        for index in line.variables.clone() {
            let variable = &self.variables[index];
            let mut cell = Vec::new();
            scope.position = row + 1;
            for place in 0..count(variable.length.as_ref(), scope)? {
                let word = if variable.takes_rest_of_line() {
                    std::mem::take(&mut rest)
                } else {
                    let word;
                    (word, rest) = rest.trim_start().split_once([' ', '\t']).unwrap_or((rest.trim_start(), ""));
                    word
                };
                if word.is_empty() && !matches!(variable.kind, Kind::Text(_)) {
                    return Err(format!("the line ends before `{}` is complete", variable.name));
                }
                let value = variable.read(word)?;
                scope.position = 1 + if variable.length.is_some() { place } else { row };
                variable.check_value(&value, scope)?;
                scope.latest[index] = value.measure();
                cell.push(value);
            }
            query.0[index].push(cell);
        }
        if rest.trim().is_empty() { Ok(()) } else { Err("the line has more values than the model gives it".into()) }
    }
}

/// How many lines or array elements there are; one where nothing says.
pub(super) fn count(expression: Option<&super::Expression>, scope: &Scope) -> Result<usize, String> {
    let count = expression.map_or(Some(1), |expression| expression.evaluate(scope)?.try_into().ok());
    count.filter(|count| *count <= MAX_VALUES).ok_or_else(|| format!("a count must be from 0 to {MAX_VALUES}"))
}

struct LineReader<'a> {
    lines: std::str::Lines<'a>,
    number: usize,
}

impl<'a> LineReader<'a> {
    fn next(&mut self) -> Result<&'a str, String> {
        self.number += 1;
        self.lines.next().ok_or_else(|| "the input ends too early".into())
    }
}
