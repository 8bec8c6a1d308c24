//! An `assize.toml`, then a line of `===`, then an input. What parses must render, and parse back the same.
#![no_main]

use assize_reference::InputModel;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (config, input) = text.split_once("===\n").unwrap_or((text, ""));
    if let Ok(Some(model)) = InputModel::from_config(config)
        && let Ok(parsed) = model.parse(input.as_bytes())
    {
        assert_eq!(model.parse(&model.render(&parsed)), Ok(parsed));
    }
});
