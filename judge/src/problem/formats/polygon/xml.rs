//! An XML file as a tree, in which each element knows its line.

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};
use std::ops::Range;

const MAX_DEPTH: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Element {
    pub name: String,
    pub line: usize,
    /// The bytes between its tags.
    pub inside: Range<usize>,
    pub text: String,
    attributes: Vec<(String, String)>,
    children: Vec<Element>,
}

fn plain(escaped: &[u8]) -> Result<String, String> {
    unescape(&String::from_utf8_lossy(escaped)).map(String::from).map_err(|cause| cause.to_string())
}

impl Element {
    /// The error names its line.
    pub fn parse(document: &str) -> Result<Self, String> {
        let mut reader = Reader::from_str(document);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Element> = Vec::new();
        let mut line = 1;
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event();
            let end = reader.buffer_position() as usize;
            let at_line = |why: String| format!("line {line}: this is not valid XML: {why}");
            match event.map_err(|cause| at_line(cause.to_string()))? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(format!("line {line}: elements nest more than {MAX_DEPTH} deep"));
                }
                Event::Start(tag) => open.push(Self::open(&tag, line, end).map_err(at_line)?),
                Event::End(_) => {
                    let mut element = open.pop().ok_or_else(|| at_line("an end tag has no start".into()))?;
                    element.inside.end = start;
                    if element.children.is_empty() {
                        let inside = &document.as_bytes()[element.inside.clone()];
                        element.text = plain(inside.trim_ascii()).unwrap_or_default();
                    }
                    match open.last_mut() {
                        Some(parent) => parent.children.push(element),
                        None => return Ok(element),
                    }
                }
                Event::Eof => {
                    let unclosed = open.last().map(|element| format!("the file ends inside <{}>", element.name));
                    return Err(at_line(unclosed.unwrap_or("it has no element".into())));
                }
                _ => {}
            }
            line += memchr::memchr_iter(b'\n', document.as_bytes().get(start..end).unwrap_or_default()).count();
        }
    }

    fn open(tag: &BytesStart, line: usize, end_of_tag: usize) -> Result<Self, String> {
        let mut attributes = Vec::new();
        // The check for a repeated attribute compares each with all the others.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|cause| cause.to_string())?;
            attributes.push((plain(attribute.key.as_ref())?, plain(&attribute.value)?));
        }
        let name = plain(tag.name().as_ref())?;
        Ok(Self { name, line, inside: end_of_tag..end_of_tag, attributes, ..Self::default() })
    }

    /// An empty one counts as absent.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(key, _)| key == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    /// The elements at a path from this one, such as `groups/group`.
    pub fn all(&self, path: &str) -> Vec<&Element> {
        path.split('/').fold(vec![self], |parents, name| {
            parents.into_iter().flat_map(|parent| &parent.children).filter(|child| child.name == name).collect()
        })
    }

    pub fn first(&self, path: &str) -> Option<&Element> {
        self.all(path).into_iter().next()
    }

    /// A message about this element.
    pub fn fault(&self, why: impl std::fmt::Display) -> String {
        format!("line {}: {why}", self.line)
    }

    pub fn required(&self, path: &str) -> Result<&Element, String> {
        self.first(path).ok_or_else(|| self.fault(format!("<{}> has no <{path}>", self.name)))
    }

    pub fn required_attribute(&self, name: &str) -> Result<&str, String> {
        self.attribute(name).ok_or_else(|| self.fault(format!("<{}> has no `{name}`", self.name)))
    }
}
