//! Instruments a source through tree-sitter. One pass over the tree gives the rewritten text and its outline.
//!
//! A decision is wrapped whole, and each operand of a comparison on its own, in a call that returns what it is given.
//! The operators stay the author's, so types, order and short-circuiting do too.

mod conditions;
mod dialect;
mod edits;
mod literal;
mod loops;
mod statements;
mod switches;
#[cfg(test)]
mod tests;

use crate::{
    flow::{Flow, Label},
    outline::{Function, MAX_SITES, Outline, Role, Site},
    step::SiteId,
};
use assize_judge::function::Reader;
use assize_syntax::tree::{self, Grammar, MAX_DEPTH, Node, field, line, parts};
use dialect::JAVA_PROBE;
use edits::Edits;
use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
};

const MAX_SITE_TEXT: usize = 120;

pub(crate) struct File<'s> {
    /// As it is built, and as its author calls it.
    pub name: &'s str,
    pub own_name: &'s str,
    pub source: &'s [u8],
    /// Lines that did not compile once rewritten.
    pub spared: &'s BTreeSet<usize>,
    /// Whether its functions are to be called by a driver.
    pub is_driven: bool,
}

/// What `break` and `continue` lead to.
struct Jumps {
    name: Option<String>,
    /// Whether a `break` without a name ends it, as one does a loop or a switch.
    is_innermost: bool,
    end: Label,
    next_turn: Option<Label>,
}

/// The function, or other run of code, that is being read.
#[derive(Default)]
struct Body {
    owner: Option<usize>,
    /// False outside of functions in C, C++ and Java, where expressions may have to be constant.
    is_code: bool,
    flow: Flow,
    jumps: Vec<Jumps>,
    labels: HashMap<String, Label>,
}

struct Rewriter<'s> {
    grammar: Grammar,
    file: &'s File<'s>,
    outline: &'s mut Outline,
    edits: Edits,
    body: Body,
}

/// Adds to the outline, and returns the rewritten source. It needs a stack of [`tree::STACK_BYTES`].
pub(crate) fn rewrite(grammar: Grammar, file: &File, outline: &mut Outline) -> Result<Vec<u8>, String> {
    let Some(tree) = grammar.parse(file.source) else {
        return Err(format!("{} nests more than {MAX_DEPTH} levels deep; split its longest expression", file.own_name));
    };
    let body = Body { is_code: grammar == Grammar::Python, ..Body::default() };
    let mut rewriter = Rewriter { grammar, file, outline, edits: Edits::default(), body };
    rewriter.load_runtime(tree.root_node());
    rewriter.visit(tree.root_node());
    match rewriter.outline.sites.len() > MAX_SITES {
        true => Err(format!("it has more than {MAX_SITES} decisions and compared values; cover a part of it")),
        false => Ok(rewriter.edits.apply(file.source)),
    }
}

impl<'s> Rewriter<'s> {
    fn text(&self, node: Node) -> Cow<'s, str> {
        tree::text(node, self.file.source)
    }

    fn field_text(&self, node: Node, name: &str) -> Cow<'s, str> {
        tree::field_text(node, name, self.file.source)
    }

    fn has_specifier(&self, node: Node, words: &[&str]) -> bool {
        tree::has_specifier(node, words, self.file.source)
    }

    fn site(&mut self, node: Node, role: Role) -> SiteId {
        let shown = &self.file.source[node.start_byte()..node.end_byte().min(node.start_byte() + 8 * MAX_SITE_TEXT)];
        let words = String::from_utf8_lossy(shown).split_whitespace().collect::<Vec<_>>().join(" ");
        self.outline.sites.push(Site {
            file: self.file.own_name.into(),
            line: line(node),
            text: assize_judge::text::head(words.as_bytes(), MAX_SITE_TEXT),
            offset: node.start_byte(),
            owner: self.body.owner,
            role,
        });
        self.outline.sites.len() as SiteId - 1
    }

    fn note(&mut self, node: Node, why: &str) {
        let note = (self.body.owner, format!("{}:{}: {why}", self.file.own_name, line(node)));
        if self.outline.notes.last() != Some(&note) {
            self.outline.notes.push(note);
        }
    }

    fn may_touch(&self, node: Node) -> bool {
        let lines = line(node)..=node.end_position().row + 1;
        self.body.is_code && !node.has_error() && self.file.spared.range(lines).next().is_none()
    }

    /// Java names the runtime in full, and needs no such line.
    fn load_runtime(&mut self, root: Node) {
        let is_preamble = |node: &Node| match node.kind() {
            "future_import_statement" => true,
            "expression_statement" => {
                self.grammar == Grammar::Python && parts(*node).iter().all(|part| part.kind() == "string")
            }
            "preproc_call" => self.text(*node).starts_with("#pragma"),
            // A precompiled header serves only where no code comes before it.
            "preproc_include" => self.text(*node).contains("bits/stdc++.h"),
            _ => false,
        };
        let Some(first) = parts(root).into_iter().find(|node| !is_preamble(node)) else { return };
        let up = "../".repeat(self.file.name.matches('/').count());
        match self.grammar {
            Grammar::C | Grammar::Cpp => {
                self.edits
                    .insert(first.start_byte(), format!("\n#include \"{up}assize_probe.h\"\n#line {}\n", line(first)));
            }
            Grammar::Python => self.edits.insert(first.start_byte(), "import assize_probe\n"),
            Grammar::Java => {}
        }
    }

    fn within(&mut self, body: Body, read: impl FnOnce(&mut Self)) -> Flow {
        let outer = std::mem::replace(&mut self.body, body);
        read(self);
        std::mem::replace(&mut self.body, outer).flow
    }

    /// Code that runs at another time than the function around it, such as a lambda's.
    fn apart(&mut self, node: Node, is_code: bool) {
        self.within(Body { is_code, ..Body::default() }, |this| this.visit_parts(node));
    }

    fn function(&mut self, node: Node) {
        let Some(block) = field(node, "body") else { return };
        if self.has_specifier(node, &["constexpr", "consteval"]) {
            return self.note(node, "a constexpr function is left as it is");
        }
        let reader =
            Reader { grammar: self.grammar, source: self.file.source, declarations: &self.outline.declarations };
        let Some(signature) = reader.signature(node) else {
            self.within(Body { is_code: true, ..Body::default() }, |this| this.visit(block));
            return;
        };
        let owner = self.outline.functions.len();
        let function = Function { signature, file: self.file.name.into(), line: line(node), flow: Flow::default() };
        self.outline.functions.push(function);
        if self.file.is_driven && self.text(block).starts_with('{') && !block.has_error() {
            let inside = block.start_byte() + 1;
            match self.grammar {
                Grammar::C | Grammar::Cpp => self.edits.insert(inside, format!(" ASSIZE_ENTER({owner})")),
                Grammar::Java => {
                    self.edits.insert(inside, format!(" {JAVA_PROBE}.enter({owner}); try {{"));
                    self.edits.insert(block.end_byte() - 1, format!("}} finally {{ {JAVA_PROBE}.leave({owner}); }} "));
                }
                Grammar::Python => {}
            }
        }
        let body = Body { owner: Some(owner), is_code: true, ..Body::default() };
        self.outline.functions[owner].flow = self.within(body, |this| this.visit(block));
    }
}
