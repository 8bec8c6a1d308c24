//! Finds which lines of the tests are repeated, and by which count.

use super::{Field, Guess, Kind};
use crate::tokens::{Tokens, number};
use std::collections::BTreeSet;

const MAX_PARTS: usize = 12;
const MAX_LAYOUTS: usize = 400;
/// A line with more words than this is no header.
const MAX_COLUMNS: usize = 8;

type Row = Vec<String>;
/// The rows of each part of a layout, in one test or query.
type Case<'t> = Vec<&'t [Row]>;

/// A number on an earlier line, plus an offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Count {
    part: usize,
    column: usize,
    offset: i64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Layout {
    has_queries: bool,
    /// `None` is a single line.
    parts: Vec<Option<Count>>,
}

impl Count {
    fn of(self, row: &Row) -> Option<usize> {
        row.get(self.column)?.parse::<i64>().ok()?.checked_add(self.offset)?.try_into().ok()
    }

    fn all(parts: impl Iterator<Item = (usize, usize)>) -> Vec<Self> {
        let places: Vec<_> = parts.flat_map(|(part, columns)| (0..columns).map(move |column| (part, column))).collect();
        [0, -1, 1]
            .into_iter()
            .flat_map(|offset| places.iter().map(move |&(part, column)| Self { part, column, offset }))
            .collect()
    }

    fn written(self) -> String {
        let offset = if self.offset == 0 { String::new() } else { format!("{:+}", self.offset) };
        name(self.part, self.column) + &offset
    }
}

fn name(part: usize, column: usize) -> String {
    format!("{}{column}", char::from(b'a' + part as u8))
}

impl Layout {
    fn take<'t>(&self, rest: &mut &'t [Row]) -> Option<Case<'t>> {
        let mut case: Case = Vec::new();
        for part in &self.parts {
            let rows = part.map_or(Some(1), |count| count.of(&case[count.part][0]))?;
            case.push(rest.split_off(..rows)?);
        }
        Some(case)
    }

    fn read<'t>(&self, test: &'t Tokens) -> Option<Vec<Case<'t>>> {
        let mut rest = &test.0[..];
        let count: usize = if self.has_queries { rest.split_off_first()?.join(" ").parse().ok()? } else { 1 };
        (0..count).map(|_| self.take(&mut rest)).collect::<Option<_>>().filter(|_| rest.is_empty())
    }

    /// Breadth first, so that the layouts with the fewest parts are found before the search is cut off.
    fn all_of(test: &Tokens, found: &mut BTreeSet<Self>) {
        let mut open: Vec<Self> = [false, true].map(|has_queries| Self { has_queries, parts: Vec::new() }).into();
        for _ in 0..MAX_PARTS {
            let mut next = Vec::new();
            for layout in open.iter().take(MAX_LAYOUTS) {
                let Some(mut rest) = test.0.get(usize::from(layout.has_queries)..) else { continue };
                let Some(case) = layout.take(&mut rest).filter(|_| !rest.is_empty()) else { continue };
                let singles = (0..case.len()).filter(|&part| layout.parts[part].is_none());
                let headers =
                    singles.map(|part| (part, case[part][0].len())).filter(|(_, width)| *width <= MAX_COLUMNS);
                let fits =
                    |count: &Count| count.of(&case[count.part][0]).is_some_and(|rows| (1..=rest.len()).contains(&rows));
                for part in [None].into_iter().chain(Count::all(headers).into_iter().filter(fits).map(Some)) {
                    next.push(Self { has_queries: layout.has_queries, parts: [&layout.parts[..], &[part]].concat() });
                }
            }
            found.extend(next.iter().filter(|layout| layout.read(test).is_some()).take(MAX_LAYOUTS / 4).cloned());
            open = next;
        }
    }

    /// With a cost that is low for a likely format.
    fn guess(&self, cases: &[Case], prefers_arrays: bool) -> Option<(Guess, usize)> {
        let mut guess = Guess::default();
        let mut cost = if self.has_queries { 20 } else { 0 };
        let mut headers: Vec<(usize, usize)> = Vec::new();
        for (part, repeat) in self.parts.iter().enumerate() {
            let rows: Vec<(&Case, &Row)> =
                cases.iter().flat_map(|case| case[part].iter().map(move |row| (case, row))).collect();
            let width = rows.first()?.1.len();
            let is_even = rows.iter().all(|(_, row)| row.len() == width) && (1..=MAX_COLUMNS * 2).contains(&width);
            let array = (0..3).filter(|_| prefers_arrays || !is_even).find_map(|start| {
                let is_length = |count: &Count| {
                    let length =
                        |case: &Case, row| count.of(if count.part == part { row } else { &case[count.part][0] });
                    rows.iter().all(|(case, row)| length(case, row).is_some_and(|length| start + length == row.len()))
                };
                let is_long = rows.iter().any(|(_, row)| row.len() > start + 1);
                let counts = Count::all(headers.iter().copied().chain([(part, start)]));
                // Of two counts that fit, the one that counts nothing yet is the likelier.
                let is_used = |count: &Count| {
                    guess.field(&name(count.part, count.column)).is_some_and(|field| field.is_size)
                        || Some(*count) == *repeat
                };
                counts
                    .into_iter()
                    .filter(|count| is_long && (start == 0 || count.part == part) && is_length(count))
                    .min_by_key(is_used)
                    .map(|count| (start, count))
            });
            let scalars = array.map_or(if is_even { width } else { 0 }, |(start, _)| start);
            let mut fields: Vec<Field> = (0..scalars)
                .map(|column| field(name(part, column), rows.iter().map(|(_, row)| row[column].clone()).collect()))
                .collect();
            if let Some((start, count)) = array {
                let words = rows.iter().flat_map(|(_, row)| &row[start..]).cloned().collect();
                fields.push(Field { length: Some(count.written()), ..field(name(part, start), words) });
                cost += 3 * count.offset.unsigned_abs() as usize;
            } else if !is_even {
                fields.push(field(name(part, 0), rows.iter().map(|(_, row)| row.join(" ")).collect()));
                cost += 25;
            }
            let is_mixed = |column: &usize| {
                let numbers = rows.iter().filter(|(_, row)| number(&row[*column]).is_some()).count();
                numbers > 0 && numbers < rows.len()
            };
            let is_never_many = repeat.is_some() && cases.iter().all(|case| case[part].len() < 2);
            let is_reused = repeat.is_some() && self.parts[..part].contains(repeat);
            cost += 10 + fields.len() + 10 * (0..scalars).filter(is_mixed).count();
            cost += 8 * usize::from(is_never_many) + 4 * usize::from(is_reused);
            cost += repeat.map_or(0, |count| [3, 0, 8][(count.offset + 1) as usize]);
            headers.extend(repeat.is_none().then_some((part, scalars)));
            guess.lines.push((repeat.map(Count::written), guess.fields.len()..guess.fields.len() + fields.len()));
            guess.fields.extend(fields);
            for count in repeat.iter().chain(array.as_ref().map(|(_, count)| count)) {
                let name = name(count.part, count.column);
                guess.fields.iter_mut().find(|field| field.name == name && field.is_integer())?.is_size = true;
            }
        }
        Some((guess, cost))
    }
}

/// The narrowest field that holds these words.
fn field(name: String, words: Vec<String>) -> Field {
    let range = |values: &mut dyn Iterator<Item = i64>| {
        values.fold((i64::MAX, -i64::MAX), |(least, most), value| (least.min(value), most.max(value)))
    };
    let numbers: Option<Vec<(i64, u32)>> =
        words.iter().map(|word| number(word).filter(|(_, decimals)| *decimals <= 9)).collect();
    let (kind, seen) = match numbers {
        Some(numbers) => {
            let decimals = numbers.iter().map(|(_, decimals)| *decimals).max().unwrap_or(0);
            let around = |&(scaled, decimals): &(i64, u32)| {
                let floor = scaled.div_euclid(10i64.pow(decimals));
                let rest = scaled % 10i64.pow(decimals);
                [floor, floor + i64::from(rest != 0)]
            };
            (Kind::Number { decimals }, range(&mut numbers.iter().flat_map(around)))
        }
        None => {
            let seen = range(&mut words.iter().map(|word| word.chars().count() as i64));
            let letters = words.iter().flat_map(|word| word.chars()).collect();
            (Kind::Text { letters, words: words.into_iter().collect() }, seen)
        }
    };
    Field::new(name, kind, seen)
}

/// Formats that these tests may have, the likeliest first.
pub(super) fn guesses(tests: &[Tokens]) -> Vec<Guess> {
    let mut layouts = BTreeSet::new();
    tests.iter().take(4).for_each(|test| Layout::all_of(test, &mut layouts));
    let mut ranked = Vec::new();
    for layout in layouts {
        let read: Vec<Vec<Case>> = tests.iter().filter_map(|test| layout.read(test)).collect();
        let queries = layout.has_queries.then(|| read.iter().map(Vec::len).max().unwrap_or(1));
        for prefers_arrays in [true, false] {
            if let Some((guess, cost)) = layout.guess(&read.concat(), prefers_arrays) {
                ranked.push(((tests.len() - read.len(), cost), Guess { queries, ..guess }));
            }
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.dedup_by_key(|(_, guess)| guess.toml());
    ranked.into_iter().map(|(_, guess)| guess).collect()
}
