//! An assignment's column in the export of Canvas's gradebook. Canvas takes scores as they stand, and scales nothing.

use crate::sheet::{self, Row, cell};

pub enum CanvasAssignment {
    Found {
        place: usize,
        /// With its id, as in `Lab 2 (555)`.
        heading: String,
        points: Option<f64>,
        /// Whether it has the assignment's name. If not, it is the export's only one.
        is_certain: bool,
    },
    /// The teacher has named one that the export lacks.
    New,
    /// The headings of those that it may be.
    Unclear(Vec<String>),
}

/// The title in an assignment's heading.
fn title(heading: &str) -> Option<&str> {
    let (title, id) = heading.strip_suffix(')')?.rsplit_once(" (")?;
    id.parse::<u64>().is_ok().then_some(title)
}

impl CanvasAssignment {
    /// `None` where the rows have no assignment at all. `is_named` says that `wanted` is the teacher's own word.
    pub(super) fn find(rows: &[Row], wanted: &str, is_named: bool) -> Option<Self> {
        let header = &rows[0];
        let is_points_row = |row: &&Row| row.iter().any(|cell| sheet::heading(cell) == "pointspossible");
        let points_row = rows.iter().take(5).find(is_points_row);
        let assignments: Vec<usize> = (0..header.len()).filter(|&place| title(&header[place]).is_some()).collect();
        let having = |is_same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..header.len()).filter(|&at| is_same(&header[at]) || title(&header[at]).is_some_and(is_same)).collect()
        };
        let mut named = having(&|name| name == wanted);
        if named.is_empty() {
            named = having(&|name| sheet::heading(name) == sheet::heading(wanted));
        }
        named.retain(|place| assignments.contains(place) || assignments.is_empty() && points_row.is_some());
        let found = |place: usize, is_certain| {
            let points = points_row.and_then(|row| sheet::number(cell(row, Some(place))));
            Self::Found { place, heading: header[place].clone(), points: points.filter(|it| *it > 0.0), is_certain }
        };
        let unclear = |places: &[usize]| Self::Unclear(places.iter().map(|&place| header[place].clone()).collect());
        Some(match (&named[..], &assignments[..]) {
            (&[place], _) => found(place, true),
            ([], []) => return None,
            ([], _) if is_named => Self::New,
            ([], &[place]) => found(place, false),
            ([], several) | (several, _) => unclear(several),
        })
    }

    pub(super) fn place(&self) -> Option<usize> {
        if let Self::Found { place, .. } = self { Some(*place) } else { None }
    }
}
