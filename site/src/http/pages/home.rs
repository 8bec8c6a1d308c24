//! A course's first page: what is due, and its problems.

use super::{
    frame::{Frame, go_to, show},
    terms,
};
use crate::{
    assignments::model::Assignment,
    grades::{self, model::Transcript, reckoning::Book},
    http::extract::{Session, Shared, Visitor},
    paging::{Page, Paging},
    policy::Action,
    problems::model::{State as Check, Summary},
    refusal::{Reason, Reply},
};
use askama::Template;
use axum::{
    extract::{Query, State},
    http::Uri,
    response::Response,
};

const PROBLEMS_ON_A_PAGE: u32 = 200;

#[derive(Template)]
#[template(path = "home.html")]
struct Home {
    frame: Frame,
    book: Book,
    own: Transcript,
    page: Page<Summary>,
}

impl Home {
    /// Those that can still be worked on come first, and then the others, the latest first.
    fn rows(&self) -> Vec<(&Assignment, &grades::model::Grade)> {
        let (over, current): (Vec<_>, Vec<_>) =
            self.book.paired(&self.own).into_iter().partition(|(_, grade)| grade.is_over_at(self.book.now));
        current.into_iter().chain(over.into_iter().rev()).collect()
    }
}

/// One who is not in the default course goes on from `/` to their own.
pub async fn home(
    State(site): Shared,
    Session(caller): Session,
    visitor: Reply<Visitor>,
    uri: Uri,
    Query(paging): Query<Paging>,
) -> Reply<Response> {
    let member = match visitor {
        Err(refusal) if refusal.reason == Reason::NotFound && uri.path() == "/" => {
            return match &site.courses.list(&caller).await?[..] {
                [only] => go_to(&only.course.home()),
                _ => go_to("/courses"),
            };
        }
        other => other?.0,
    };
    if member.course.is_contest {
        return go_to(&member.course.home());
    }
    let (book, own) = grades::of_member(&site.database, &member).await?;
    let page = site.problems.list(&member, paging.of(PROBLEMS_ON_A_PAGE)).await?;
    show(Home { frame: Frame::within(&member, ""), book, own, page })
}
