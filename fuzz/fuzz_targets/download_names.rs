//! The names in a class's download, which students choose. Each line of the input is one.
#![no_main]

#[path = "../../classroom/src/names.rs"]
mod names;
#[path = "../../classroom/src/intake/platform.rs"]
mod platform;

use platform::Platform;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let all: Vec<&str> = text.split('\n').collect();
    let exercises: Vec<String> = all[1..].iter().map(|name| name.to_string()).collect();
    if let Some(platform) = Platform::of_name(all[0]) {
        let label =
            platform.label(all[0]).unwrap_or_else(|| panic!("the name is of {}, and has no label", platform.title()));
        assert!(all[0].contains(&label.name) && all[0].ends_with(&label.original));
    }
    assert!(platform::without_resubmission(all[0]).0.len() <= all[0].len());
    assert!(platform::read_receipt(text).is_none_or(|(name, user)| text.contains(&name) && text.contains(&user)));
    assert!(all.iter().all(|name| name.starts_with(platform::shared_prefix(&all, '_'))));
    assert!(names::best_exercise(all[0], &exercises).is_none_or(|(_, place)| all[0].get(place).is_some()));
    let last = names::find_last_exercise(all[0], all[all.len() - 1]);
    assert!(last.is_none_or(|place| all[0].get(place).is_some()));
    std::hint::black_box((names::spellings(all[0]), names::shares_two_words(all[0], all[all.len() - 1])));
    std::hint::black_box(names::differ_only_by_middle_names(all[0], all[all.len() - 1]));
});
