//! A whole course as one zip, which needs no Assize to read.

use crate::{
    assignments::{self, Stated, plan::Grant},
    blobs,
    database::Database,
    events::{self, Topic},
    grades::{self, tables},
    machine::Machine,
    marking, members,
    paging::Paging,
    policy::{Action, Member},
    problems::{self, versions},
    refusal::{Reply, blocking},
    submissions::{self, model::Selection},
};
use serde::Serialize;
use serde_json::json;
use std::{
    fs::File,
    io::{BufWriter, Seek, Write},
    sync::Arc,
};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

const AT_A_TIME: u32 = 1000;

struct Export<'a> {
    database: &'a Database,
    member: &'a Member,
    zip: ZipWriter<BufWriter<File>>,
}

impl Export<'_> {
    fn add(&mut self, path: &str, content: &[u8]) -> Reply<()> {
        self.zip.start_file(path, SimpleFileOptions::DEFAULT)?;
        Ok(self.zip.write_all(content)?)
    }

    fn add_json(&mut self, path: &str, document: &impl Serialize) -> Reply<()> {
        self.add(path, &serde_json::to_vec_pretty(document)?)
    }

    async fn add_course(&mut self) -> Reply<()> {
        let Self { database, member, .. } = *self;
        let course = &member.course;
        let (book, transcripts) = grades::of_everyone(database, member).await?;
        let assignment = |id| book.assignments.iter().find(|it| it.id == id).map(|it| &it.name);
        let extensions = assignments::sql::extensions(database, course.id, None).await?.into_iter().map(|it| {
            json!({ "assignment": assignment(it.activity), "student": it.account, "grant": Grant::of(&it, &course.zone) })
        });
        let marks = marking::sql::of_course(database, course.id, None).await?.into_iter().map(|it| {
            let decided = it.override_points.map(|points| json!({ "points": points, "reason": it.override_reason }));
            let assignment = assignment(it.activity);
            json!({ "assignment": assignment, "student": it.account, "rubric": it.rubric, "comment": it.comment, "override": decided })
        });
        let document = json!({
            "format": 1,
            "course": course,
            "people": members::sql::list(database, course.id, None, 0, i64::MAX).await?,
            "removed_people": members::sql::removed(database, course.id).await?,
            "assignments": Vec::from_iter(book.assignments.iter().map(|it| Stated::of(it, member))),
            "extensions": Vec::from_iter(extensions),
            "marks": Vec::from_iter(marks),
        });
        self.add_json("course.json", &document)?;
        self.add_json("grades.json", &transcripts)?;
        self.add("grades.csv", &assize_spreadsheet::csv(tables::whole(&book, &transcripts))?)?;
        let mut log = events::sql::list(database, course.id, &Topic::default(), i64::MAX, i64::MAX).await?;
        log.reverse();
        self.add_json("log.json", &log)
    }

    async fn add_problems(&mut self) -> Reply<()> {
        let stored = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).large_file(true);
        for listing in problems::sql::ever_served(self.database, self.member.course.id).await? {
            let folder = format!("problems/{}", listing.name);
            let versions = versions::list(self.database, &listing.key).await?;
            for version in versions.iter().filter(|version| version.is_kept) {
                self.zip.start_file(format!("{folder}/{}/{}.zip", version.number, listing.name), stored)?;
                blobs::sql::fetch(self.database, &version.package, &mut self.zip).await?;
            }
            let seed = versions::find(self.database, &listing.key, None).await?.seed;
            let document = json!({
                "seed": seed,
                "shown": listing.shown,
                "is_open": listing.is_open,
                "is_withdrawn": listing.is_withdrawn,
                "versions": versions,
            });
            self.add_json(&format!("{folder}/problem.json"), &document)?;
        }
        Ok(())
    }

    async fn add_submissions(&mut self) -> Reply<()> {
        let Self { database, member, .. } = *self;
        let mut paging = Paging::default().of(AT_A_TIME);
        loop {
            let some = submissions::sql::list(database, member.course.id, &Selection::default(), None, paging).await?;
            let Some(last) = some.last() else { return Ok(()) };
            paging.cursor = Some(last.id.0.try_into()?);
            for submission in some {
                let id = submission.id;
                for (path, content) in submissions::sql::files(database, id).await? {
                    self.add(&format!("submissions/{id}/files/{path}"), &content)?;
                }
                if let Some(judgement) = submissions::sql::documents(database, &submission).await?.judgement {
                    self.add(&format!("submissions/{id}/verdict.json"), judgement.as_bytes())?;
                }
                let mut document = json!(submission.seen(None));
                document["comments"] = json!(marking::sql::comments(database, id).await?);
                self.add_json(&format!("submissions/{id}/submission.json"), &document)?;
            }
        }
    }

    async fn finish(mut self) -> Reply<File> {
        self.add_course().await?;
        self.add_problems().await?;
        self.add_submissions().await?;
        let mut file = self.zip.finish()?.into_inner().map_err(|cause| cause.into_error())?;
        file.rewind()?;
        Ok(file)
    }
}

/// A file that has no name, and so goes when it has been sent.
pub async fn of_course(machine: &Arc<Machine>, database: &Database, member: &Member) -> Reply<File> {
    member.require(Action::ManageCourse)?;
    let machine = machine.clone();
    let database = database.clone();
    let member = member.clone();
    blocking(move || {
        let file = tempfile::tempfile_in(machine.archives.draft()?.path())?;
        let export = Export { database: &database, member: &member, zip: ZipWriter::new(BufWriter::new(file)) };
        machine.runtime.block_on(export.finish())
    })
    .await
}
