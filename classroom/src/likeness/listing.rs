//! One side of a pair, line by line, with its matching parts and with what could name its author.

use super::Work;
use assize_similarity::{File, Part, prose_in};
use std::ops::Range;

/// Of one program in the report.
const MOST_LINES: usize = 1500;
const LONGEST_LINE_BYTES: usize = 400;
/// A shorter word of a name is as likely to be a variable.
const SHORTEST_NAME: usize = 3;

pub struct Listing<'w> {
    pub name: &'w str,
    pub lines: Vec<Line<'w>>,
    pub lines_left_out: usize,
}

#[derive(Default)]
pub struct Line<'w> {
    /// Each with whether it could name the author.
    pub pieces: Vec<(&'w str, bool)>,
    /// The number of the part that it is shown in, from 1.
    pub part: Option<usize>,
    /// The parts whose first line it is.
    pub starts: Vec<usize>,
}

/// For each byte: whether it is in a comment, a quoted text, or a word of the author's name or id.
fn telling_bytes(file: &File, work: &Work) -> Vec<bool> {
    let mut are_telling = vec![false; file.text.len()];
    prose_in(file).into_iter().for_each(|prose| are_telling[prose].fill(true));
    let label = work.label();
    let words = label.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() >= SHORTEST_NAME);
    let pattern = Vec::from_iter(words.map(regex::escape)).join("|");
    if let Ok(names) = regex::Regex::new(&format!("(?i){pattern}")) {
        names.find_iter(&file.text).for_each(|found| are_telling[found.range()].fill(true));
    }
    are_telling
}

fn line_at<'w>(text: &'w str, bytes: &Range<usize>, are_telling: &[bool]) -> Line<'w> {
    let end = text.floor_char_boundary(bytes.end.min(bytes.start + LONGEST_LINE_BYTES));
    let mut start = bytes.start;
    let mut pieces = Vec::new();
    for run in are_telling[start..end].chunk_by(|one, next| one == next) {
        pieces.push((text[start..start + run.len()].trim_end_matches('\n'), run[0]));
        start += run.len();
    }
    pieces.extend((end < bytes.end).then_some(("…", false)));
    Line { pieces, ..Line::default() }
}

/// A listing for each file that has a part. `side` is 0 or 1.
pub fn of<'w>(work: &'w Work, parts: &[Part], &side: &usize) -> Vec<Listing<'w>> {
    let mut listings = Vec::new();
    let mut lines_left = MOST_LINES;
    for (number, file) in work.files.iter().enumerate() {
        let own_parts = Vec::from_iter((1..).zip(parts).filter(|(_, part)| part[0][side].file == number));
        if own_parts.is_empty() {
            continue;
        }
        let mut end = 0;
        let ranges = Vec::from_iter(file.text.split_inclusive('\n').map(|line| {
            end += line.len();
            end - line.len()..end
        }));
        let are_telling = telling_bytes(file, work);
        let mut lines = Vec::from_iter(ranges.iter().take(lines_left).map(|it| line_at(&file.text, it, &are_telling)));
        let line_of = |byte: usize| ranges.partition_point(|line| line.end <= byte);
        for (part_number, part) in own_parts {
            let places = part.iter().map(|places| &places[side].bytes);
            let last_of =
                |bytes: &Range<usize>| bytes.start + file.text.get(bytes.clone()).map_or(0, |it| it.trim_end().len());
            for bytes in places.clone() {
                let touched = lines.iter_mut().take(line_of(last_of(bytes).max(1) - 1) + 1).skip(line_of(bytes.start));
                touched.for_each(|line| line.part = line.part.or(Some(part_number)));
            }
            let first = places.map(|bytes| line_of(bytes.start)).min().and_then(|first| lines.get_mut(first));
            first.into_iter().for_each(|line| line.starts.push(part_number));
        }
        lines_left -= lines.len();
        listings.push(Listing { name: &file.name, lines_left_out: ranges.len() - lines.len(), lines });
    }
    listings
}
