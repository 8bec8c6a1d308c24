//! Reads a syntax tree's statements, so that the ways of writing one loop or one assignment come out alike.

use super::{
    draft::{Draft, Function, Line, Purpose, Word},
    kinds::{Kind, kind_of},
    values::{names_in, operation},
};
use assize_syntax::tree::{Node, field, fields, parts};
use std::ops::Range;

/// What lies deeper is passed over, so that the stack is bounded.
pub const MAX_DEPTH: usize = 500;

const OF_A_BASE: [&str; 5] = ["superclass", "super_interfaces", "base_list", "base_class_clause", "class_heritage"];
const FILLING: [&str; 7] = ["add", "Add", "append", "insert", "push", "push_back", "put"];

pub struct Reader<'d, 's> {
    pub draft: &'d mut Draft<'s>,
    pub source: &'s str,
    pub depth: usize,
    pub function: usize,
    file: usize,
    parent: Option<usize>,
    owner: &'s str,
    /// Whether the class that is being read extends something.
    extends: bool,
}

pub fn first_field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| field(node, name))
}

fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    parts(node).into_iter().find(|part| part.kind() == kind)
}

/// Up to where its body starts.
fn head_of(node: Node, body: Option<Node>) -> Range<usize> {
    node.start_byte()..body.map_or(node.end_byte(), |body| body.start_byte())
}

fn is_never(condition: &[Word]) -> bool {
    use Word::Fixed;
    match condition {
        [Fixed("false" | "False" | "0")] => true,
        [Fixed(one), Fixed("=="), Fixed(other)] => one != other,
        [Fixed(one), Fixed("<"), Fixed(other)] => {
            one.parse::<u64>().is_ok_and(|one| other.parse().is_ok_and(|other: u64| one >= other))
        }
        _ => false,
    }
}

impl<'d, 's> Reader<'d, 's> {
    pub fn new(draft: &'d mut Draft<'s>, file: usize, source: &'s str) -> Self {
        Self { draft, source, file, depth: 0, function: 0, parent: None, owner: "", extends: false }
    }

    pub fn text(&self, node: Node) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn add(&mut self, words: Vec<Word<'s>>, purpose: Purpose<'s>, place: Range<usize>) -> usize {
        let Self { file, parent, function, .. } = *self;
        self.draft.lines.push(Line { words, purpose, file, place, parent, function });
        self.draft.lines.len() - 1
    }

    fn under<T>(&mut self, head: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.parent.replace(head);
        let result = read(self);
        self.parent = outer;
        result
    }

    /// Its words may hold statements of their own, as those of a lambda or a `switch` do.
    fn add_with(&mut self, node: Node, purpose: Purpose<'s>, read: impl FnOnce(&mut Self) -> Vec<Word<'s>>) {
        let own = self.add(Vec::new(), purpose, node.byte_range());
        self.draft.lines[own].words = self.under(own, read);
        if let Some(inner) = self.draft.lines.get(own + 1) {
            self.draft.lines[own].place.end = inner.place.start.max(node.start_byte());
        }
    }

    pub fn statement(&mut self, node: Node) {
        if self.depth >= MAX_DEPTH || !node.is_named() {
            return;
        }
        self.depth += 1;
        match kind_of(node.kind()) {
            Kind::Noise | Kind::Number | Kind::Text | Kind::Type => {}
            Kind::Name | Kind::Parameters => self.declare(node),
            Kind::Macro => self.define(node),
            Kind::Holder | Kind::Else => self.block(node),
            Kind::Class => self.class(node),
            Kind::Function => self.definition(node),
            Kind::Declarator => self.declarator(node),
            Kind::Assignment => self.assignment(node),
            Kind::Step => self.step(node),
            Kind::If => self.branch(node),
            Kind::Loop if field(node, "right").is_none() => self.repetition(node),
            Kind::Loop | Kind::Each => self.each(node, node),
            Kind::Jump | Kind::Binary | Kind::Wrapper | Kind::Other => self.plain(node),
        }
        self.depth -= 1;
    }

    fn plain(&mut self, node: Node) {
        let own = self.draft.lines.len();
        self.add_with(node, Purpose::Effect, |reader| reader.words_of_parts(node));
        let line = &mut self.draft.lines[own];
        if let [Word::Name(name), Word::Callee(method), ..] = line.words[..]
            && FILLING.contains(&method)
        {
            line.purpose = Purpose::Fills(name);
        }
    }

    fn block(&mut self, node: Node) {
        let mut is_reached = true;
        for part in parts(node) {
            let kind = kind_of(part.kind());
            if is_reached || kind == Kind::Function || part.kind() == "labeled_statement" {
                self.statement(part);
            }
            // What stands after a jump in a garbled tree may belong to another block.
            is_reached &= kind != Kind::Jump || node.has_error();
        }
    }

    /// The name in a declarator, however it is wrapped.
    fn name_in(&self, mut node: Node) -> &'s str {
        while let Some(next) = first_field(node, &["declarator", "name"]).or_else(|| node.named_child(0)) {
            node = next;
        }
        self.text(node)
    }

    fn define(&mut self, node: Node) {
        self.draft.defined.insert(self.name_in(node));
        // A macro may call what nothing else does.
        let body = field(node, "value").map(|value| self.text(value)).unwrap_or_default();
        self.add(names_in(body).map(Word::Mention).collect(), Purpose::Effect, node.byte_range());
    }

    fn class(&mut self, node: Node) {
        let name = first_field(node, &["name", "type"]).map_or("", |name| self.name_in(name));
        self.draft.defined.insert(name);
        let has_base = OF_A_BASE.iter().any(|kind| child_of_kind(node, kind).is_some());
        let extends = has_base || first_field(node, &["superclasses", "trait"]).is_some();
        let outer = (std::mem::replace(&mut self.owner, name), std::mem::replace(&mut self.extends, extends));
        first_field(node, &["body", "type"]).into_iter().flat_map(parts).for_each(|part| self.statement(part));
        (self.owner, self.extends) = outer;
    }

    fn definition(&mut self, node: Node) {
        let name = self.name_in(node);
        let is_decorated =
            node.prev_named_sibling().is_some_and(|it| ["decorator", "attribute_item"].contains(&it.kind()))
                || self.text(node).starts_with(['@', '[']);
        // One within a statement is a method of an object that is made there.
        let is_handed_over = self.extends || is_decorated || self.parent.is_some();
        self.draft.functions.push(Function {
            name,
            owner: self.owner,
            outer: self.function,
            is_handed_over,
            ..Function::default()
        });
        let outer = std::mem::replace(&mut self.function, self.draft.functions.len() - 1);
        let parent = self.parent.take();
        let declarators = std::iter::successors(Some(node), |it| field(*it, "declarator"));
        let parameters = declarators.filter_map(|it| field(it, "parameters")).chain(field(node, "receiver"));
        parameters.for_each(|list| self.declare(list));
        field(node, "body").into_iter().for_each(|body| self.statement(body));
        self.parent = parent;
        self.function = outer;
    }

    fn declarator(&mut self, node: Node) {
        let Some(target) = first_field(node, &["name", "declarator", "pattern", "left", "property"]) else {
            return parts(node).into_iter().for_each(|part| self.declare(part));
        };
        // C# gives the value no field.
        let after_sign = || parts(node).pop().filter(|last| last.prev_sibling().is_some_and(|it| it.kind() == "="));
        let is_wrapped = kind_of(target.kind()) == Kind::Declarator;
        let words = if is_wrapped { vec![Word::Name(self.name_in(target))] } else { self.words(target) };
        self.draft.functions[self.function].variables.extend(words.iter().filter_map(|word| word.name()));
        if let Some(value) = first_field(node, &["value", "right"]).or_else(after_sign) {
            self.assign(node, words.into_iter().map(|it| it.name().map_or(it, Word::Name)).collect(), "=", value);
        }
    }

    fn assignment(&mut self, node: Node) {
        let Some((left, right)) = field(node, "left").zip(field(node, "right")) else { return };
        let operator = field(node, "operator").map_or("=", |operator| self.text(operator));
        let target = self.words(left);
        // In Python, that is what declares a variable or a field.
        if node.kind() == "assignment" {
            match target[..] {
                [.., Word::Member(name)] => _ = self.draft.defined.insert(name),
                _ if target.contains(&Word::Fixed("[")) => {}
                _ => self.declare(left),
            }
        }
        self.assign(node, target, operator, right);
    }

    /// `x += y` becomes `x = x + y`.
    fn assign(&mut self, node: Node, target: Vec<Word<'s>>, operator: &'s str, value: Node) {
        let purpose = if let [Word::Name(name)] = target[..] { Purpose::Sets(name) } else { Purpose::Effect };
        self.add_with(node, purpose, |reader| {
            let value = reader.words(value);
            match operator.trim_end_matches('=') {
                "" => [target, vec![Word::Fixed("=")], value].concat(),
                operator => updating(target, operator, value),
            }
        });
    }

    fn step(&mut self, node: Node) {
        let text = self.text(node);
        let operator = ["++", "--"].into_iter().find(|it| text.starts_with(it) || text.ends_with(it));
        let Some((operator, operand)) = operator.zip(parts(node).pop()) else { return self.plain(node) };
        let target = self.words(operand);
        let purpose = if let [Word::Name(name)] = target[..] { Purpose::Sets(name) } else { Purpose::Effect };
        self.add(updating(target, &operator[1..], vec![Word::Fixed("1")]), purpose, node.byte_range());
    }

    fn control(&mut self, keyword: &'s str, mut words: Vec<Word<'s>>, place: Range<usize>, body: &[Node]) -> usize {
        words.insert(0, Word::Fixed(keyword));
        let head = self.add(words, Purpose::Control, place);
        self.under(head, |reader| body.iter().for_each(|node| reader.statement(*node)));
        head
    }

    fn branch(&mut self, node: Node) {
        field(node, "initializer").into_iter().for_each(|start| self.statement(start));
        let condition = field(node, "condition").map(|it| self.words(it)).unwrap_or_default();
        let body = field(node, "consequence");
        let alternatives = fields(node, "alternative");
        if is_never(&condition) {
            return alternatives.into_iter().for_each(|other| self.statement(other));
        }
        self.control("if", condition, head_of(node, body), body.as_slice());
        for other in alternatives {
            let inner = if kind_of(other.kind()) == Kind::Else { parts(other).pop().unwrap_or(other) } else { other };
            match kind_of(inner.kind()) {
                Kind::If => self.statement(inner),
                _ => _ = self.control("else", Vec::new(), head_of(other, Some(inner)), &[inner]),
            }
        }
    }

    /// A `for` becomes its start, and a `while` whose body ends with its step.
    fn repetition(&mut self, node: Node) {
        if let Some(clause) = child_of_kind(node, "range_clause") {
            return self.each(node, clause);
        }
        let body = field(node, "body");
        let clause = child_of_kind(node, "for_clause").unwrap_or(node);
        let all = |names: [&str; 2]| -> Vec<Node> {
            names.iter().flat_map(|name| fields(clause, name)).filter(Node::is_named).collect()
        };
        all(["initializer", "init"]).into_iter().for_each(|start| self.statement(start));
        // Go gives the condition of a plain loop no field.
        let is_bare = |part: &Node| node.named_child_count() == 2 && Some(*part) != body && clause == node;
        let condition = field(clause, "condition").or_else(|| node.named_child(0).filter(is_bare));
        let mut words = condition.map(|it| self.words(it)).unwrap_or_default();
        if is_never(&words) && node.kind() != "do_statement" {
            return;
        }
        if matches!(words[..], [Word::Fixed("true" | "True" | "1")]) {
            words.clear();
        }
        let inside = Vec::from_iter(body.into_iter().chain(all(["update", "increment"])));
        self.control("while", words, head_of(node, body), &inside);
    }

    /// The first number, the end and the step of Python's `range` or of Rust's `a..b`.
    fn range_in(&mut self, value: Node) -> Option<[Vec<Word<'s>>; 3]> {
        let is_range = field(value, "function").is_some_and(|function| self.text(function) == "range");
        let list = if is_range {
            field(value, "arguments")?
        } else {
            Some(value).filter(|it| it.kind() == "range_expression")?
        };
        let [zero, one] = ["0", "1"].map(|number| vec![Word::Fixed(number)]);
        match parts(list)[..] {
            [end] => Some([zero, self.words(end), one]),
            [start, end] => Some([self.words(start), self.words(end), one]),
            [start, end, step] => Some([self.words(start), self.words(end), self.words(step)]),
            _ => None,
        }
    }

    /// A loop over the items of something. Over a range, it becomes a `while`.
    fn each(&mut self, node: Node, clause: Node) {
        let body = field(node, "body");
        let place = head_of(node, body);
        let item = first_field(clause, &["left", "name", "pattern", "declarator"]);
        item.into_iter().for_each(|item| self.declare(item));
        let target = item.map(|item| self.words(item)).unwrap_or_default();
        let Some(value) = first_field(clause, &["right", "value"]) else { return self.plain(node) };
        let (&[Word::Name(name)], Some([start, end, step])) = (&target[..], self.range_in(value)) else {
            let words = [target, self.words(value)].concat();
            self.control("each", words, place, body.as_slice());
            return;
        };
        self.add([&target[..], &[Word::Fixed("=")], &start].concat(), Purpose::Sets(name), place.clone());
        let (comparison, stepping) = match &step[..] {
            [Word::Fixed("-"), size @ ..] => (">", updating(target.clone(), "-", size.to_vec())),
            _ if self.text(value).contains("..=") => ("<=", updating(target.clone(), "+", step)),
            _ => ("<", updating(target.clone(), "+", step)),
        };
        let head = self.control("while", operation(target, comparison, end), place.clone(), body.as_slice());
        self.under(head, |reader| reader.add(stepping, Purpose::Sets(name), place));
    }
}

fn updating<'s>(target: Vec<Word<'s>>, operator: &'s str, value: Vec<Word<'s>>) -> Vec<Word<'s>> {
    [target.clone(), vec![Word::Fixed("=")], operation(target, operator, value)].concat()
}
