//! A whole contest in Chromium, from its zip to its ceremony.

use super::*;
use crate::site::browser::Browser;

/// Each row's rank, name and totals.
fn rows(browser: &Browser) -> Value {
    browser.evaluate(
        "[...document.querySelectorAll('.board tbody tr')].map(row => \
         [...row.querySelectorAll('.rank, .team > bdi, .points, .penalty')].map(it => it.textContent).join(' '))",
    )
}

#[track_caller]
fn shows(browser: &Browser, expected: [&str; 3]) {
    eventually(&format!("the board is {expected:?}"), || (rows(browser) == json!(expected)).then_some(()));
}

/// Returns each team, with the password from its slip.
fn set_up(site: &TestSite, browser: &Browser) -> Vec<(String, String)> {
    let folder = cup();
    folder.write("cup/problems.yaml", "[{id: walrus, rgb: '#e33'}, {id: zebra, rgb: fff}]");
    std::fs::remove_file(folder.path("cup/teams.csv")).unwrap();
    let paths = walkdir::WalkDir::new(folder.path("cup")).into_iter().map(|it| it.unwrap().into_path());
    let name = |path: &std::path::Path| path.strip_prefix(folder.path("")).unwrap().to_string_lossy().into_owned();
    let files =
        Vec::from_iter(paths.filter(|path| path.is_file()).map(|path| (name(&path), folder.read(&name(&path)))));
    site.desk.write("cup.zip", zipped(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text)))));

    browser.open_as(&site.teacher_in_a_browser(), "/contests");
    browser.inspect("contests");
    browser.type_in("[name=zip]", &site.desk.path("cup.zip").to_string_lossy());
    browser.click("#make-contest");
    browser.sees("no teams are listed");
    browser.click("#next");
    browser.sees("There are no teams yet");
    browser.open(&format!("{}/contests/cup/teams", site.address));
    browser.type_in("[name=list]", "Team,University,Group\nAdas,Åbo,North\n<b>Bytes</b>,Bonn,South\nCoders,Bonn,South");
    browser.click("#add-teams");
    browser.sees("Teams without one: 3");
    browser.inspect("contest-teams");
    browser.click("#make-passwords");
    browser.sees("Print this page");
    browser.go("refresh");
    browser.inspect("contest-passwords");
    let slips =
        "[...document.querySelectorAll('.slip')].map(it => [...it.querySelectorAll('dd')].map(it => it.textContent))";
    serde_json::from_value(browser.evaluate(slips)).unwrap()
}

#[test]
fn a_contest_goes_from_a_zip_to_its_ceremony_and_each_page_keeps_itself_current() {
    let site = TestSite::new();
    let [jury, team, public] = [(); 3].map(|()| Browser::new(&site.desk));
    let slips = set_up(&site, &jury);
    let at = |path: &str| format!("{}/contests/cup{path}", site.address);
    let press = |button: &str| {
        jury.open(&at("/jury"));
        jury.click(button);
        jury.click("#confirm");
        jury.sees("Queue");
    };
    team.open(&at(""));
    team.click("#sign-in");
    team.type_in("[name=login]", &slips[0].0);
    team.type_in("[name=password]", &slips[0].1);
    team.click("main button");
    team.sees("Your submissions");
    team.inspect("contest-before");
    public.open(&at("/scoreboard"));
    jury.open(&at("/jury"));
    jury.inspect("contest-jury-before");
    press("#start");

    team.sees("Walrus Sums");
    site.go_to_minute(10);
    team.click("#problems a");
    team.sees("Add the stripes");
    team.type_in("[name=files]", &site.desk.write("a.c", RIGHT).path("a.c").to_string_lossy());
    team.inspect("contest-problem");
    team.click("#submit");
    team.sees("Accepted");
    team.inspect("contest-submission");
    shows(&public, ["1 Adas 1 10", "2 <b>Bytes</b> 0 0", "2 Coders 0 0"]);

    team.open(&at("/clarifications"));
    jury.open(&at("/clarifications"));
    team.type_in("#write [name=text]", "May <script>document.title = 'taken'</script> be negative?");
    team.click("#send");
    team.sees("Waiting for the jury");
    team.open(&at(""));
    jury.type_in(".answer [name=text]", "No comment.");
    jury.inspect("contest-clarifications");
    jury.click(".answer button");
    team.sees("No comment.");
    assert_eq!(team.evaluate("document.querySelector('[data-unread]').dataset.unread"), "1");
    team.inspect("contest-home");

    let [bytes, coders] = [1, 2].map(|place| site.sign_in(&slips[place].0, &slips[place].1));
    site.go_to_minute(20);
    assert_eq!(
        [coders.tries("zebra", WRONG), coders.tries("zebra", RIGHT), bytes.tries("zebra", WRONG)],
        ["WA", "AC", "WA"]
    );
    let frozen = ["1 Adas 1 10", "2 Coders 1 40", "3 <b>Bytes</b> 0 0"];
    shows(&public, frozen);
    site.go_to_minute(250);
    assert_eq!(
        [bytes.tries("walrus", RIGHT), bytes.tries("zebra", RIGHT), coders.tries("walrus", WRONG)],
        ["AC", "AC", "WA"]
    );
    public.sees("The scoreboard is frozen");
    eventually("three are pending", || {
        (public.evaluate("document.querySelectorAll('td.pending').length") == 3).then_some(())
    });
    shows(&public, frozen);
    public.inspect("contest-scoreboard");
    press("#end");
    jury.inspect("contest-jury");

    let last = ["1 <b>Bytes</b> 2 520", "2 Adas 1 10", "3 Coders 1 40"];
    jury.click("#reveal");
    jury.sees("3 to go");
    shows(&jury, frozen);
    jury.type_in("body", " ");
    shows(&jury, ["1 Adas 1 10", "2 Coders 1 40", "3 <b>Bytes</b> 1 250"]);
    jury.inspect("contest-reveal");
    jury.click("#next");
    shows(&jury, last);
    jury.click("#previous");
    shows(&jury, ["1 Adas 1 10", "2 Coders 1 40", "3 <b>Bytes</b> 1 250"]);
    jury.type_in("body", "  ");
    jury.sees("That is the final scoreboard");
    shows(&public, frozen);
    press("#thaw");
    shows(&public, last);
    public.click("#projector");
    shows(&public, last);
    public.inspect("contest-projector");
}
