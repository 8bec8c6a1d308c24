//! A contest as one zip, in the layout of a CLICS contest package, and a submission as the zip that the API gives.

use super::{Contests, Seat, watching::feed_line};
use crate::{
    blobs,
    ids::{ProblemKey, SubmissionId},
    policy::Action,
    problems,
    refusal::{Reply, blocking},
};
use assize_contest::{API_VERSION, Chronicle, Dialect, Kind, Row, Scoreboard, Side, objects::Scoring};
use serde_json::{Value, json};
use std::{
    fs::File,
    io::{BufWriter, Cursor, Seek, Write},
    sync::Arc,
};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

const STORED: SimpleFileOptions = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);

fn results(chronicle: &Chronicle) -> anyhow::Result<Vec<u8>> {
    let record = chronicle.record();
    let board: &Scoreboard = &chronicle.scoreboard(Side::Jury);
    let has_penalty = board.scoring == Scoring::PassFail;
    let totals = if has_penalty { &["Solved", "Penalty"][..] } else { &["Score"] };
    let heading = ["Rank", "ID", "Team", "Organization"].iter().chain(totals).map(|word| word.to_string()).collect();
    let line = |row: &Row| {
        let team = &record.teams[&row.team];
        let names = [&*team.id, team.shown_name(), record.organization_of(team)].map(String::from);
        let totals = [row.points.to_string()].into_iter().chain(has_penalty.then(|| row.penalty.to_string()));
        [row.rank.to_string()].into_iter().chain(names).chain(totals).collect()
    };
    assize_spreadsheet::csv([heading].into_iter().chain(board.rows.iter().map(line)).collect::<Vec<Vec<String>>>())
}

/// Each file that the feed gives, all as of one moment.
fn documents(seat: &Seat, chronicle: &Chronicle) -> Reply<Vec<(String, Vec<u8>)>> {
    let mut documents = vec![("api", Contests::api_information())];
    for kind in Kind::ALL {
        let objects = chronicle.objects(&seat.audience, *kind);
        let mut all = Value::from_iter(objects.iter().map(|object| object.data(Dialect::Extended)));
        documents.push((kind.name(), if kind.is_single() { all[0].take() } else { all }));
    }
    let board = chronicle.scoreboard(Side::Jury).as_json(chronicle.record(), seat.now(), Dialect::Extended);
    documents.push(("scoreboard", board));
    let mut files = Vec::new();
    for (name, document) in documents {
        files.push((format!("{name}.json"), serde_json::to_vec_pretty(&document)?));
    }
    let events = (1..).zip(chronicle.told(&seat.audience, 0));
    let feed: String = events.map(|(token, (_, event))| feed_line(event, token, Dialect::Extended)).collect();
    files.push(("event-feed.ndjson".into(), feed.into()));
    files.push(("results.csv".into(), results(chronicle)?));
    Ok(files)
}

impl Contests {
    pub fn api_information() -> Value {
        json!({
            "version": API_VERSION,
            "version_url": format!("https://ccs-specs.icpc.io/{API_VERSION}/contest_api"),
            "provider": { "name": "Assize", "version": env!("CARGO_PKG_VERSION") },
        })
    }

    pub async fn zip_of_submission(&self, seat: &Seat, id: SubmissionId) -> Reply<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, content) in self.files(seat, id).await? {
            zip.start_file(path, SimpleFileOptions::DEFAULT)?;
            zip.write_all(&content)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    async fn write_export(&self, seat: &Seat, file: File) -> Reply<File> {
        let mut zip = ZipWriter::new(BufWriter::new(file));
        for (name, content) in seat.read(|chronicle| documents(seat, chronicle))? {
            zip.start_file(name, SimpleFileOptions::DEFAULT)?;
            zip.write_all(&content)?;
        }
        for problem in seat.problems() {
            let key = ProblemKey::of(seat.course().id, problem.package_name.as_deref().unwrap_or_default());
            let version = problems::versions::find(&self.database, &key, None).await?;
            zip.start_file(format!("problems/{0}/{0}.zip", problem.id), STORED.large_file(true))?;
            blobs::sql::fetch(&self.database, &version.package, &mut zip).await?;
        }
        for id in seat.about(|record| Vec::from_iter(record.submissions.keys().cloned())) {
            match self.zip_of_submission(seat, SubmissionId(id.parse()?)).await {
                Ok(content) => {
                    zip.start_file(format!("submissions/{id}/files.zip"), STORED)?;
                    zip.write_all(&content)?;
                }
                Err(refusal) if refusal.is_ours() => return Err(refusal),
                // Its team's account has been deleted, with its programs.
                Err(_) => {}
            }
        }
        let mut file = zip.finish()?.into_inner().map_err(|cause| cause.into_error())?;
        file.rewind()?;
        Ok(file)
    }

    /// A file that has no name, and so goes when it has been sent. It has the secret tests.
    pub async fn export(self: &Arc<Self>, seat: &Seat) -> Reply<File> {
        seat.require(Action::RunContest)?;
        let contests = self.clone();
        let seat = seat.clone();
        blocking(move || {
            let file = tempfile::tempfile_in(contests.machine.archives.draft()?.path())?;
            contests.machine.runtime.block_on(contests.write_export(&seat, file))
        })
        .await
    }
}
