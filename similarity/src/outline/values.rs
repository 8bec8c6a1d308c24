//! Reads a syntax tree's expressions as words, without what a copier can change at no cost.

use super::{
    draft::Word,
    kinds::{Kind, kind_of},
    statements::{MAX_DEPTH, Reader, first_field},
};
use assize_syntax::tree::{Node, field, parts};

const PUNCTUATION: [&str; 13] = ["(", ")", "{", "}", "]", ",", ";", ".", "->", "::", "mut", "let", "this"];

pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with(|letter: char| !letter.is_numeric()))
}

/// `a > b` becomes `b < a`, and operands whose order does not matter are put in one.
pub fn operation<'s>(mut left: Vec<Word<'s>>, operator: &'s str, mut right: Vec<Word<'s>>) -> Vec<Word<'s>> {
    fn shape<'a>(words: &'a [Word]) -> impl Iterator<Item = Option<&'a str>> {
        words.iter().map(|word| if let Word::Fixed(text) = word { Some(*text) } else { None })
    }
    let (operator, swaps) = match operator {
        ">" => ("<", true),
        ">=" => ("<=", true),
        "==" | "===" | "!=" | "!==" => (&operator[..2], shape(&right).lt(shape(&left))),
        "+" | "*" | "&&" | "||" | "and" | "or" => (operator, shape(&right).lt(shape(&left))),
        _ => (operator, false),
    };
    if swaps {
        std::mem::swap(&mut left, &mut right);
    }
    left.push(Word::Fixed(operator));
    left.append(&mut right);
    left
}

/// As in a lambda, or under a `case`.
fn is_a_statement(node: Node) -> bool {
    match kind_of(node.kind()) {
        Kind::Holder => !node.kind().ends_with("_expression") && !node.is_error(),
        Kind::Class | Kind::Function | Kind::If | Kind::Loop | Kind::Each => true,
        _ => node.kind().ends_with("_statement") || node.kind() == "let_declaration",
    }
}

impl<'s> Reader<'_, 's> {
    /// Takes each name in a pattern or a list of parameters for a variable.
    pub fn declare(&mut self, node: Node) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            match kind_of(node.kind()) {
                Kind::Name => _ = self.draft.functions[self.function].variables.insert(&self.source[node.byte_range()]),
                Kind::Type => {}
                _ => pending.extend(parts(node).into_iter().filter(|part| Some(*part) != field(node, "type"))),
            }
        }
    }

    pub fn words(&mut self, node: Node) -> Vec<Word<'s>> {
        if self.depth >= MAX_DEPTH {
            return Vec::new();
        }
        self.depth += 1;
        let words = self.words_by_kind(node);
        self.depth -= 1;
        words
    }

    fn words_by_kind(&mut self, node: Node) -> Vec<Word<'s>> {
        let text = self.text(node);
        if !node.is_named() || PUNCTUATION.contains(&text) {
            return Vec::from_iter((!PUNCTUATION.contains(&text) && !text.is_empty()).then_some(Word::Fixed(text)));
        }
        match kind_of(node.kind()) {
            Kind::Noise => Vec::new(),
            Kind::Name => vec![self.name_at(node)],
            Kind::Type => names_in(text).map(Word::Mention).collect(),
            Kind::Number => vec![Word::Fixed(text.trim_end_matches(['l', 'L', 'u', 'U']))],
            // Python, JavaScript, Rust and C# all put the variables of a text between braces.
            Kind::Text => {
                let inserted = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
                [Word::Fixed("\"")].into_iter().chain(inserted.flat_map(names_in).map(Word::Mention)).collect()
            }
            Kind::Wrapper => field(node, "value").or(parts(node).pop()).map(|it| self.words(it)).unwrap_or_default(),
            Kind::Binary if node.child_count() == 3 => {
                let [left, operator, right] = [0, 1, 2].map(|place| node.child(place).unwrap_or(node));
                operation(self.words(left), self.text(operator), self.words(right))
            }
            Kind::Parameters => {
                self.declare(node);
                Vec::new()
            }
            _ if is_a_statement(node) => {
                self.statement(node);
                Vec::new()
            }
            _ if node.child_count() == 0 || node.kind().starts_with("char") => vec![Word::Fixed(text)],
            _ => self.words_of_parts(node),
        }
    }

    pub fn words_of_parts(&mut self, node: Node) -> Vec<Word<'s>> {
        // Comprehensions, `if let` and lambdas with one parameter bring variables of their own.
        let is_clause = node.kind() == "for_in_clause";
        let own =
            if is_clause { field(node, "left") } else { first_field(node, &["pattern", "parameter", "parameters"]) };
        own.into_iter().for_each(|names| self.declare(names));
        let children = Vec::from_iter(node.children(&mut node.walk()));
        children.into_iter().flat_map(|child| self.words(child)).collect()
    }

    fn name_at(&self, node: Node) -> Word<'s> {
        let name = self.text(node);
        let before = self.source[..node.start_byte()].trim_end();
        let after = self.source[node.end_byte()..].trim_start_matches([' ', '\t']);
        if after.starts_with('(') || after.starts_with("!(") || after.starts_with("![") {
            Word::Callee(name)
        } else if before.ends_with('.') && !before.ends_with("..") || node.kind().ends_with("field_identifier") {
            Word::Member(name)
        } else {
            Word::Name(name)
        }
    }
}
