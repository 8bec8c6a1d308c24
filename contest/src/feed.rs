//! Reads an event feed that any contest system has written: since 2020-03, when each line had an `op`.

use crate::{Event, Kind, Moment, Record, objects::Scoring, scoring::effect_of};
use assize_judge::{Error, Result, text};
use serde_json::Value;
use std::collections::HashMap;

/// Many times a World Finals with all its runs.
pub const MAX_BYTES: u64 = 1 << 30;
/// Teams times problems.
const MAX_CELLS: usize = 5_000_000;

/// A feed that has been read to its end.
pub struct Feed {
    /// Without languages, clarifications and awards, which no rank depends on.
    pub record: Record,
    /// Why its scoreboard may not be the final one.
    pub doubts: Vec<String>,
}

#[derive(Default)]
struct Reader {
    record: Record,
    /// The last that gave each object, by its kind and its id. One that is deleted stays here.
    lines: HashMap<(Kind, String), usize>,
}

fn on_line(number: usize, why: impl std::fmt::Display) -> Error {
    Error::Input(format!("line {number}: {why}"))
}

/// The parser counts lines too, and sees only one.
fn without_place(cause: &serde_json::Error) -> String {
    cause.to_string().replace("at line 1 column", "at column")
}

impl Reader {
    fn take_object(&mut self, kind: Kind, data: Value, number: usize) -> Result<(), String> {
        let event = Event::of(kind, data).map_err(|cause| format!("this `{}` event is wrong: {cause}", kind.name()))?;
        self.lines.insert((kind, event.id().unwrap_or_default().into()), number);
        self.record.apply(event);
        Ok(())
    }

    fn take_line(&mut self, line: &str, number: usize) -> Result<(), String> {
        if line.trim() == "[" {
            return Err("this starts a JSON list; a feed has one event on each line, as `jq -c '.[]'` writes".into());
        }
        let mut event: Value = serde_json::from_str(line).map_err(|cause| match cause.is_eof() {
            true => "it is cut short; download the feed again, or remove this line to rank what comes before it".into(),
            false => format!("it is not JSON ({}); a feed has one event on each line", without_place(&cause)),
        })?;
        let name = event["type"].as_str().ok_or("it is no event, since it has no `type`")?;
        let kind = Kind::named(if name == "contests" { "contest" } else { name });
        let is_needed = |kind: &Kind| !matches!(kind, Kind::Language | Kind::Clarification | Kind::Award);
        let Some(kind) = kind.filter(is_needed) else { return Ok(()) };
        let data = event.get_mut("data").map(Value::take);
        match data.ok_or("its event has no `data`")? {
            Value::Array(all) => {
                self.record.clear(kind);
                all.into_iter().try_for_each(|data| self.take_object(kind, data, number))
            }
            data if data.is_null() || event["op"] == "delete" => {
                let id = data["id"].as_str().or(event["id"].as_str()).ok_or("it deletes an object and names none")?;
                self.record.apply(Event::Deleted(kind, id.into()));
                Ok(())
            }
            data => self.take_object(kind, data, number),
        }
    }

    fn has_had(&self, kind: Kind, id: &str) -> bool {
        self.lines.contains_key(&(kind, id.into()))
    }

    fn fault_of(&self, kind: Kind, id: &str, why: String) -> Error {
        on_line(self.lines[&(kind, id.into())], why)
    }

    /// Objects may come in any order, so this waits for the end.
    fn check_references(&self) -> Result<()> {
        for submission in self.record.submissions.values() {
            let references = [(Kind::Problem, Some(&submission.problem_id)), (Kind::Team, submission.team_id.as_ref())];
            for (kind, id) in references {
                if let Some(id) = id.filter(|id| !self.has_had(kind, id)) {
                    let why = format!("this submission names `{id:.40}`, which is not among the {}", kind.name());
                    return Err(self.fault_of(Kind::Submission, &submission.id, why));
                }
            }
        }
        for judgement in self.record.judgements.values() {
            let Some(verdict) = judgement.verdict() else { continue };
            let needs_score = self.record.contest.scoring() == Scoring::Score && verdict == "AC";
            let why = match effect_of(&self.record, verdict) {
                None => format!("this judgement is `{verdict:.40}`, which is not among the judgement-types"),
                Some(_) if needs_score && judgement.score.is_none() => "this judgement has no `score`".into(),
                Some(_) => continue,
            };
            return Err(self.fault_of(Kind::Judgement, &judgement.id, why));
        }
        Ok(())
    }

    fn doubts(&self, last_line: usize) -> Vec<String> {
        let mut doubts = Vec::new();
        let mut judgements = self.record.judgements.values();
        if let Some(stray) = judgements.find(|it| !self.has_had(Kind::Submission, &it.submission_id)) {
            let why = "this judgement is of a submission that the feed does not have, and is left out".into();
            doubts.push(self.fault_of(Kind::Judgement, &stray.id, why).to_string());
        }
        if self.record.state.ended.is_none() {
            doubts.push(format!("line {last_line}: the feed stops here, before the contest has ended"));
        }
        doubts
    }
}

/// An error names its line.
pub fn read(bytes: &[u8]) -> Result<Feed> {
    let mut reader = Reader::default();
    let mut last_line = 1;
    for (number, line) in (1..).zip(text::decode(bytes).lines()).filter(|(_, line)| !line.trim().is_empty()) {
        reader.take_line(line, number).map_err(|why| on_line(number, why))?;
        last_line = number;
    }
    if !reader.has_had(Kind::Contest, "") {
        return Err(on_line(last_line, "the feed stops here, and has had no `contest` event; get it from its start"));
    }
    if reader.record.teams.len() * reader.record.problems.len() > MAX_CELLS {
        let most = text::with_commas(MAX_CELLS as u64);
        return Err(Error::Input(format!("its teams times its problems are more than {most}")));
    }
    reader.check_references()?;
    Ok(Feed { doubts: reader.doubts(last_line), record: reader.record })
}

impl Feed {
    /// Of its last submission or change of state. A judgement's could tell of a frozen one.
    pub fn time(&self) -> Moment {
        let Record { contest, state, submissions, .. } = &self.record;
        let start = state.started.or(contest.start_time);
        let of_submissions = submissions.values().map(|it| it.time.or(start.map(|start| start + it.contest_time)));
        let of_state = [start, state.frozen, state.ended, state.thawed, state.finalized];
        of_submissions.chain(of_state).flatten().max().unwrap_or_default()
    }
}
