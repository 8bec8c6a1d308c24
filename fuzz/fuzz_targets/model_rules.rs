//! Models that are always well-formed TOML, so that the time goes into their bounds, counts and graphs.
//! `SHOW_MODEL=1` prints the model and the input that a finding stands for.
#![no_main]

use assize_reference::InputModel;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const NAMES: [&str; 5] = ["n", "m", "u", "v", "w"];
const NUMBERS: [&str; 10] = ["0", "1", "2", "3", "5", "-1", "i", "2^62", "(2^63-1)", "(-2^63)"];
const WORDS: [&str; 12] = ["0 ", "1 ", "2 ", "3 ", "-1 ", "0.5 ", "a ", "ab ", "9223372036854775807 ", " ", "\n", "\n"];

fn expression(bytes: &mut Unstructured, earlier: &[&str]) -> Result<String> {
    let operands = [&NUMBERS, earlier].concat();
    let first = bytes.choose(&operands)?;
    Ok(match *bytes.choose(&["", "", "", "+", "-", "*", "/", "^"])? {
        "" => first.to_string(),
        operator => format!("({first}{operator}{})", bytes.choose(&operands)?),
    })
}

fn definition(bytes: &mut Unstructured, earlier: &[&str]) -> Result<String> {
    let bounds = format!("['{}', '{}']", expression(bytes, earlier)?, expression(bytes, earlier)?);
    let kind = match bytes.choose_index(5)? {
        0 | 1 => format!("int = {bounds}"),
        2 => format!("float = {bounds}, decimals = {}", bytes.choose(&[0, 1, 17])?),
        3 => format!("string = '{}', length = {bounds}", bytes.choose(&["a", "ab", "ab "])?),
        _ => "choice = ['a', 0]".into(),
    };
    let order = bytes.choose(&["", "", ", sorted = true", ", distinct = true", ", sorted = true, distinct = true"])?;
    Ok(kind + order)
}

fn config(bytes: &mut Unstructured) -> Result<String> {
    let mut lines = Vec::<String>::new();
    let mut rules = String::new();
    for (index, name) in NAMES.iter().enumerate().take(bytes.int_in_range(1..=NAMES.len())?) {
        let earlier = &NAMES[..index];
        let length = if bytes.arbitrary()? { format!("[{}]", expression(bytes, earlier)?) } else { String::new() };
        match (bytes.choose_index(3)?, lines.last_mut()) {
            (0, Some(line)) => *line += &format!(" {name}{length}"),
            (1, _) => lines.push(format!("{} * {name}{length}", expression(bytes, earlier)?)),
            _ => lines.push(format!("{name}{length}")),
        }
        rules += &format!("values.{name} = {{ {} }}\n", definition(bytes, earlier)?);
    }
    if let Some(shape) = ["simple", "connected", "tree", "dag"].get(bytes.choose_index(8)?) {
        rules += &format!("graph = {{ edges = ['u', 'v'], shape = '{shape}' }}\n");
    }
    Ok(format!("[input]\nformat = {lines:?}\n{rules}"))
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut bytes = Unstructured::new(data);
    let Ok(config) = config(&mut bytes) else { return };
    let input: String = bytes.take_rest().iter().map(|&byte| WORDS[usize::from(byte) % WORDS.len()]).collect();
    if std::env::var_os("SHOW_MODEL").is_some() {
        eprintln!("{config}===\n{input}");
    }
    if let Ok(Some(model)) = InputModel::from_config(&config)
        && let Ok(parsed) = model.parse(input.as_bytes())
    {
        assert_eq!(model.parse(&model.render(&parsed)), Ok(parsed));
    }
});
