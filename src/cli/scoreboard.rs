//! `assize scoreboard`.

use super::{
    Status, bad_input,
    terminal::{Terminal, counted, safe_line},
};
use anyhow::Result;
use assize_contest::{Cell, Dialect, Record, Row, Scoreboard, Sight, feed, objects::Scoring};
use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

/// Of a team's name in the table.
const NAME_WIDTH: usize = 40;

/// Rank the teams of a contest by its CLICS event feed
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assize scoreboard event-feed.ndjson\n  assize scoreboard event-feed.ndjson --public --json"
)]
pub struct Arguments {
    /// A file with one event on each line, or - for standard input
    event_feed: PathBuf,
    /// Show only what the public may see: until the feed thaws the scoreboard, frozen results are pending
    #[arg(long)]
    public: bool,
    /// Show the scoreboard as it stood frozen at the end, even if the feed thaws it
    #[arg(long)]
    frozen: bool,
}

fn content_of(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut content = Vec::new();
    source.take(feed::MAX_BYTES + 1).read_to_end(&mut content)?;
    if content.len() as u64 > feed::MAX_BYTES {
        return Err(io::Error::other(format!("a feed may have {} GiB", feed::MAX_BYTES >> 30)));
    }
    Ok(content)
}

fn cell_in_words(scoring: Scoring, cell: &Cell) -> String {
    let result = match (scoring, cell.time) {
        _ if cell.judged == 0 => String::new(),
        (Scoring::Score, _) => cell.score.to_string(),
        (Scoring::PassFail, Some(time)) => format!("{}/{}", cell.judged, time.minutes()),
        (Scoring::PassFail, None) => format!("{}/-", cell.judged),
    };
    let first = if cell.is_first { "*" } else { "" };
    let pending = if cell.pending > 0 { format!("?{}", cell.pending) } else { String::new() };
    format!("{result}{first}{pending}")
}

fn table(record: &Record, board: &Scoreboard) -> Vec<Vec<String>> {
    let has_penalty = board.scoring == Scoring::PassFail;
    let totals = if has_penalty { &["Solved", "Penalty"][..] } else { &["Score"] };
    let mut heading = Vec::from_iter(["Rank", "Team"].iter().chain(totals).map(|word| word.to_string()));
    heading.extend(board.problems.iter().map(|problem| safe_line(&problem.label)));
    let line = |row: &Row| {
        let name = safe_line(record.teams[&row.team].shown_name());
        let name = console::truncate_str(&name, NAME_WIDTH, "…").into_owned();
        let mut line = vec![row.rank.to_string(), name, row.points.to_string()];
        line.extend(has_penalty.then(|| row.penalty.to_string()));
        line.extend(row.cells.iter().map(|cell| cell_in_words(board.scoring, cell)));
        line
    };
    [heading].into_iter().chain(board.rows.iter().map(line)).collect()
}

pub fn run(terminal: &Terminal, arguments: &Arguments) -> Result<Status> {
    let path = arguments.event_feed.display();
    let content =
        content_of(&arguments.event_feed).map_err(|cause| bad_input(format!("cannot read {path}: {cause}")))?;
    let feed = feed::read(&content).map_err(|cause| bad_input(format!("{path}, {cause}")))?;
    feed.doubts.iter().for_each(|doubt| terminal.warn(&format!("{path}, {doubt}")));
    let sight = match arguments {
        Arguments { frozen: true, .. } => Sight::Frozen,
        Arguments { public: true, .. } => Sight::Public,
        _ => Sight::Whole,
    };
    let board = Scoreboard::of(&feed.record, sight);
    let pending = board.rows.iter().flat_map(|row| &row.cells).map(|cell| cell.pending as usize).sum();
    if pending > 0 && sight == Sight::Whole {
        let verdicts = counted(pending, "verdict");
        terminal.warn(&format!("{path} lacks {verdicts}, so these ranks may not be the final ones"));
    }
    if terminal.json {
        terminal.document(&board.as_json(&feed.record, feed.time(), Dialect::Extended))?;
        return Ok(Status::Fine);
    }
    terminal.say(format!("{}\n", safe_line(&feed.record.contest.name)));
    terminal.table(&table(&feed.record, &board));
    let legend = if board.scoring == Scoring::PassFail { "tries/minute" } else { "score" };
    terminal.say(format!("\n{legend}, * first to solve, ? pending"));
    Ok(Status::Fine)
}
