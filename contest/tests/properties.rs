//! Random contests, against the rules as a person would apply them.

use assize_contest::{objects::*, package::read_list, *};
use proptest::{prelude::*, test_runner::RngSeed};

const TEAMS: usize = 5;
const PROBLEMS: usize = 3;
const VERDICTS: [&str; 5] = ["AC", "WA", "TLE", "CE", "JE"];
const FREEZE: i64 = 240;

/// A team, a problem, a second and a verdict.
type Try = (usize, usize, i64, &'static str);

fn tries() -> impl Strategy<Value = Vec<Try>> {
    prop::collection::vec((0..TEAMS, 0..PROBLEMS, 0..300 * 60i64, prop::sample::select(&VERDICTS[..])), 0..60)
}

/// It has ended, and is frozen.
fn chronicle_of(tries: &[Try]) -> Chronicle {
    let freeze = Some(Span::of_minutes(300 - FREEZE));
    let contest = Contest { duration: Span::of_minutes(300), scoreboard_freeze_duration: freeze, ..Default::default() };
    let at = |minute| Some(Moment(0) + Span::of_minutes(minute));
    let mut events = vec![Event::Contest(contest)];
    events.extend((0..TEAMS).map(|id| Event::Team(Team { id: id.to_string(), ..Default::default() })));
    events.extend((0..PROBLEMS).map(|id| Event::Problem(Problem { id: id.to_string(), ..Default::default() })));
    events.push(Event::State(State { started: at(0), frozen: at(FREEZE), ended: at(300), ..Default::default() }));
    for (id, (team, problem, second, verdict)) in tries.iter().enumerate() {
        events.push(Event::Submission(Submission {
            id: id.to_string(),
            team_id: Some(team.to_string()),
            problem_id: problem.to_string(),
            contest_time: Span(second * 1000),
            ..Default::default()
        }));
        events.push(Event::Judgement(Judgement {
            id: id.to_string(),
            submission_id: id.to_string(),
            judgement_type_id: Some(verdict.to_string()),
            ..Default::default()
        }));
    }
    let mut chronicle = Chronicle::default();
    for event in events {
        chronicle.apply(Entry::read(&Entry::from(event).written()).unwrap());
        chronicle.awards_due().into_iter().for_each(|award| chronicle.apply(award));
    }
    chronicle
}

fn feed_of(chronicle: &Chronicle, audience: &Audience) -> String {
    chronicle.told(audience, 0).map(|(_, event)| format!("{}\n", event.notification(Dialect::Extended))).collect()
}

/// Less the number solved, the penalty and the minute of the last solve, so that the least is the best.
fn standing_of(team: usize, tries: &[Try]) -> (i64, i64, i64) {
    let mut standing = (0, 0, 0);
    for problem in 0..PROBLEMS {
        let mut own = Vec::from_iter(tries.iter().filter(|it| (it.0, it.1) == (team, problem)));
        own.sort_by_key(|it| it.2);
        let Some(solve) = own.iter().position(|it| it.3 == "AC") else { continue };
        let rejected = own[..solve].iter().filter(|it| ["WA", "TLE"].contains(&it.3)).count() as i64;
        let minute = own[solve].2 / 60;
        standing = (standing.0 - 1, standing.1 + minute + 20 * rejected, standing.2.max(minute));
    }
    standing
}

#[test]
fn a_list_is_read_as_other_programs_have_saved_it() {
    let names = read_list("teams.txt", "The\u{a0}Adas \rBytes\r".as_bytes()).unwrap();
    assert_eq!([&names[0].name, &names[1].name], ["The Adas", "Bytes"]);
    assert_eq!(read_list("teams.csv", b"ID,Team\n7.0,Adas").unwrap()[0].id.as_deref(), Some("7"));
    let of_icpc = read_list("teams.tsv", b"teams\t1\n7\t4711\t3\t\"Adas\tLund University\tLU\tSWE\n").unwrap();
    assert_eq!(of_icpc[0].whole_name(), "\"adas\nlund university");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_feed_is_ranked_by_the_icpcs_rules(tries in tries()) {
        let feed = feed::read(feed_of(&chronicle_of(&tries), &Audience::Jury).as_bytes()).unwrap();
        for row in Scoreboard::of(&feed.record, Sight::Whole).rows {
            let own = standing_of(row.team.parse().unwrap(), &tries);
            let better = (0..TEAMS).filter(|other| standing_of(*other, &tries) < own).count();
            prop_assert_eq!((row.rank, row.points as i64, row.penalty), (better + 1, -own.0, own.1));
        }
    }

    #[test]
    fn others_frozen_verdicts_change_nothing_that_a_team_or_the_public_gets(tries in tries(), shift in 1..5usize) {
        let other = |verdict| VERDICTS[(VERDICTS.iter().position(|it| *it == verdict).unwrap() + shift) % 5];
        let changed = |it: &Try| if it.0 != 0 && it.2 >= FREEZE * 60 { (it.0, it.1, it.2, other(it.3)) } else { *it };
        let [one, another] = [chronicle_of(&tries), chronicle_of(&Vec::from_iter(tries.iter().map(changed)))];
        for audience in [Audience::Public, Audience::Team("0".into())] {
            prop_assert_eq!(feed_of(&one, &audience), feed_of(&another, &audience));
        }
        let heard = feed::read(feed_of(&one, &Audience::Public).as_bytes()).unwrap();
        prop_assert_eq!(&Scoreboard::of(&heard.record, Sight::Whole), &*another.scoreboard(Side::Public));
    }

    #[test]
    fn a_reveal_leads_from_the_frozen_board_to_the_final_one(tries in tries()) {
        let chronicle = chronicle_of(&tries);
        let (mut board, steps) = reveal(chronicle.record());
        prop_assert_eq!(&board, &*chronicle.scoreboard(Side::Public));
        for step in steps {
            let row = board.rows.iter_mut().find(|row| row.team == step.row.team).unwrap();
            row.cells[step.problem] = step.row.cells[step.problem].clone();
            row.penalty = step.row.penalty;
        }
        for last in &chronicle.scoreboard(Side::Jury).rows {
            let row = board.rows.iter().find(|row| row.team == last.team).unwrap();
            prop_assert_eq!((&row.cells, row.penalty), (&last.cells, last.penalty));
        }
    }

    #[test]
    fn a_feed_that_is_cut_inside_a_line_is_refused_with_that_line(tries in tries(), place: prop::sample::Index) {
        let whole = feed_of(&chronicle_of(&tries), &Audience::Jury);
        let end = 1 + place.index(whole.len() - 1);
        prop_assume!(!whole[end - 1..=end].contains('\n'));
        let message = feed::read(&whole.as_bytes()[..end]).err().unwrap().to_string();
        let expected = format!("line {}: it is cut short", whole[..end].lines().count());
        prop_assert!(message.starts_with(&expected), "{message}");
    }

    #[test]
    fn a_list_gives_its_teams_with_any_separator(
        names in prop::collection::btree_set("[a-zé,;\"]{1,8}", 1..8),
        separator in "[,;\t]",
        ending in "\r?\n\n?",
    ) {
        let rows = names.iter().map(|name| format!("\"{}\"{separator}Lund{ending}", name.replace('"', "\"\"")));
        let list = format!("\u{feff}TEAM{separator}school{ending}{}", String::from_iter(rows));
        let teams = read_list("teams.csv", list.as_bytes()).unwrap();
        prop_assert_eq!(Vec::from_iter(teams.into_iter().map(|team| team.name)), Vec::from_iter(names));
    }

    #[test]
    fn any_name_gets_a_proper_id_of_its_own(name in ".{0,50}") {
        let first = id_for(&name, |_| false);
        let second = id_for(&name, |id| id == first);
        prop_assert!(is_id(&first) && is_id(&second) && first != second);
    }
}
