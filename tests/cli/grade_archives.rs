//! Archives as students really make them.

use crate::support::*;
use serde_json::json;
use std::{fs, process::Command};

/// Writes a zip as Windows does, with its names in a code page.
fn legacy_zip(desk: &Desk, name: &str, codec: &str, entries: &[(&str, &str)]) {
    const SCRIPT: &str = "import sys, zipfile
class Legacy(zipfile.ZipInfo):
    def _encodeFilenameFlags(self): return self.filename.encode(sys.argv[2]), self.flag_bits
with zipfile.ZipFile(sys.argv[1], 'w') as archive:
    for name, text in zip(sys.argv[3::2], sys.argv[4::2]): archive.writestr(Legacy(name), text)";
    let mut python = Command::new("python3");
    python.args(["-X", "utf8", "-c", SCRIPT]).arg(desk.path(name)).arg(codec);
    Ran::from(python.args(entries.iter().flat_map(|(name, text)| [name, text])).output().unwrap()).expect(0, "");
}

#[test]
fn every_usual_archive_is_opened_and_a_locked_one_waits_for_the_teacher() {
    let desk = Desk::with_sum();
    desk.copy("archives", "class").write("class/winrar.rar", "Rar!\x1a\x07\x00");
    fs::rename(desk.path("class/locked.7z"), desk.path("class/shut.7z")).unwrap();
    fs::rename(desk.path("class/bzip2.tar.bz2"), desk.path("class/misnamed.tar.gz")).unwrap();
    let ran = desk.grade("sum", &[]).expect(0, "unpack it into a new folder of the download, winrar/");
    assert_eq!(ran.stderr.matches("it has a password").count(), 2, "{}", ran.stderr);
    let mut wanted = json!({
        "bzip2": 100, "deflate64": 100, "gzip": 100, "locked_report": 100, "lzma": 100, "misnamed": 100, "seven": 100,
        "xz": 100, "locked": null, "shut": null, "winrar": null,
    });
    assert_eq!(ran.scores(), wanted);

    desk.write_all("class", &[("winrar/sum.py", HALF_PY), ("locked/sum.py", HALF_PY)]);
    wanted["winrar"] = json!(50);
    wanted["locked"] = json!(50);
    assert_eq!(desk.scores(&[]), wanted);
}

#[test]
fn a_canvas_archive_that_is_unpacked_beside_itself_stays_its_students() {
    let desk = Desk::with_sum();
    desk.write_all("class", &[("ann_1_10_work.rar", "Rar!"), ("bo_2_11_sum.py", SUM_PY)]);
    assert_eq!(desk.scores(&[]), json!({ "ann": null, "bo": 100 }));
    desk.write("class/ann_1_10_work/sum.py", HALF_PY);
    assert_eq!(desk.scores(&[]), json!({ "ann": 50, "bo": 100 }));
}

#[test]
fn a_tar_can_neither_leave_its_folder_nor_write_through_a_link() {
    const SCRIPT: &str = "import io, sys, tarfile
def add(archive, name, **fields):
    entry = tarfile.TarInfo(name)
    for key, value in fields.items(): setattr(entry, key, value)
    archive.addfile(entry, io.BytesIO(b'x' * entry.size))
with tarfile.open('class/up.tgz', 'w:gz') as archive: add(archive, '../../../../../outside/a.py', size=1)
with tarfile.open('class/link.tar', 'w') as archive:
    add(archive, 'door', type=tarfile.SYMTYPE, linkname=sys.argv[1])
    add(archive, 'door/a.py', size=1)";
    let desk = Desk::with_sum();
    desk.write("class/bo.py", SUM_PY).write("outside/kept", "");
    let made =
        Command::new("python3").args(["-c", SCRIPT]).arg(desk.path("outside")).current_dir(desk.path("")).output();
    Ran::from(made.unwrap()).expect(0, "");
    assert_eq!(desk.scores(&[]), json!({ "bo": 100, "link": null, "up": null }));
    assert_eq!(fs::read_dir(desk.path("outside")).unwrap().count(), 1);
}

#[test]
fn names_in_a_code_page_are_read_once_the_teacher_names_it() {
    for (codec, page, names) in [
        ("gbk", "936", ["张三", "李四"]),
        ("cp932", "shift_jis", ["能登", "十和田"]),
        ("cp850", "850", ["Zoë", "Müller"]),
    ] {
        let desk = Desk::with_sum();
        legacy_zip(
            &desk,
            "class.zip",
            codec,
            &[(&format!("{}/a.py", names[0]), SUM_PY), (&format!("{}/a.py", names[1]), HALF_PY)],
        );
        let grade = ["grade", "sum", "class.zip", "--out=out", "--json"];
        desk.run(&grade).expect(2, "--code-page");
        let scores = desk.run(&[&grade[..], &["--code-page", page]].concat()).expect(0, "").scores();
        assert_eq!(scores, json!({ names[0]: 100, names[1]: 50 }));
    }
}

#[test]
fn only_a_grade_that_rests_on_an_unread_name_waits_for_the_code_page() {
    let desk = Desk::with_sum();
    desk.write("class/cy.py", SUM_PY);
    let main = "from größe import add\nprint(add(*map(int, input().split())))";
    let module = "def add(a, b):\n    return a + b";
    legacy_zip(&desk, "class/ann.zip", "cp850", &[("main.py", main), ("größe.py", module)]);
    legacy_zip(&desk, "class/bo.zip", "cp850", &[("Übung/lösung.py", HALF_PY), ("Übung/Erklärung.pdf", "")]);
    assert_eq!(desk.scores(&[]), json!({ "ann": null, "bo": 50, "cy": 100 }));
    assert_eq!(desk.scores(&["--code-page", "850"]), json!({ "ann": 100, "bo": 50, "cy": 100 }));
}
