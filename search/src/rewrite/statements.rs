//! Walks statements and expressions in the order in which they run, and lays down the flow between their decisions.

use super::{JAVA_PROBE, Jumps, Rewriter, dialect};
use crate::{
    flow::{Instruction, Label, Test},
    outline::Role,
};
use assize_syntax::tree::{Grammar, Node, field, fields, parts, token};

const EXITS: &[&str] = &["exit", "_exit", "abort", "quit", "sys.exit", "std::exit", "std::abort"];

/// Parts of the names of MPI's calls that move data or wait for others.
const COMMUNICATIONS: &[&str] = &[
    "send",
    "recv",
    "probe",
    "bcast",
    "reduce",
    "scatter",
    "gather",
    "alltoall",
    "scan",
    "barrier",
    "wait",
    "spawn",
    "_put",
    "accumulate",
    "fence",
];

fn communicates(function: &str) -> bool {
    let name = function.to_lowercase();
    name == "mpi_get" || name.starts_with("mpi_") && COMMUNICATIONS.iter().any(|part| name.contains(part))
}

impl Rewriter<'_> {
    pub(super) fn visit_parts(&mut self, node: Node) {
        let mut parts = parts(node).into_iter();
        while let Some(part) = parts.next() {
            // A call with no semicolon after it, as in `rep(i, n) sum += i;`.
            let is_macro = self.grammar.is_c_like()
                && part.kind() == "expression_statement"
                && token(part, ";").is_some_and(|it| it.is_missing());
            if is_macro { self.hidden_loop(parts.next()) } else { self.visit(part) }
        }
    }

    pub(super) fn visit_field(&mut self, node: Node, name: &str) {
        fields(node, name).into_iter().for_each(|part| self.visit(part));
    }

    pub(super) fn visit(&mut self, node: Node) {
        let is_python = self.grammar == Grammar::Python;
        match node.kind() {
            kind if dialect::is_untouchable(self.grammar, kind) => {}
            "ERROR" if self.body.is_code => {
                self.note(node, "this cannot be parsed, perhaps for a macro, and is left as it is")
            }
            // In `f"{a < b=}"`, the source text is part of the output.
            "interpolation" if token(node, "=").is_some() => {}
            "type_definition" | "alias_declaration" | "preproc_def" | "preproc_function_def" => {
                self.outline.declarations.learn(node, self.file.source)
            }
            "class_specifier" | "struct_specifier" => {
                self.outline.declarations.learn(node, self.file.source);
                self.visit_parts(node);
            }
            "declaration" if self.has_specifier(node, &["constexpr", "constinit"]) => {}
            "declaration" if self.grammar == Grammar::C && self.has_specifier(node, &["static"]) => {}
            // In C, only a macro that stands for a loop's head looks like a function inside another.
            "function_definition" if self.body.is_code && !is_python => self.hidden_loop(field(node, "body")),
            "function_definition" | "method_declaration" => self.function(node),
            "constructor_declaration"
            | "compact_constructor_declaration"
            | "static_initializer"
            | "lambda_expression" => {
                self.apart(node, true);
            }
            "class_body" | "field_declaration_list" => self.apart(node, false),
            "class_definition" | "lambda" | "generator_expression" => self.apart(node, true),
            kind if kind.ends_with("_comprehension") => self.apart(node, true),
            "if_clause" => parts(node).into_iter().for_each(|condition| _ = self.decision(condition, None)),
            "if_statement" => self.if_statement(node),
            "conditional_expression" | "ternary_expression" => self.choice(node),
            "while_statement" | "do_statement" | "for_statement" | "for_range_loop" | "enhanced_for_statement" => {
                self.repetition(node);
            }
            "switch_statement" | "switch_expression" | "match_statement" => self.switch(node),
            "binary_expression" | "boolean_operator" | "comparison_operator" => self.operation(node),
            "try_statement" | "try_with_resources_statement" => self.try_statement(node),
            "preproc_if" | "preproc_ifdef" | "preproc_elif" | "preproc_elifdef" => self.preprocessor_choice(node),
            "labeled_statement" => self.labelled(node),
            "break_statement" | "continue_statement" | "yield_statement" | "goto_statement" => self.jump(node),
            "return_statement" | "throw_statement" | "raise_statement" => {
                self.visit_parts(node);
                let is_caught =
                    |jumps: &&Jumps| jumps.name.as_deref() == Some("catch") && node.kind() != "return_statement";
                let handler = self.body.jumps.iter().rfind(is_caught).map(|jumps| jumps.end);
                self.body.flow.push(handler.map_or(Instruction::Exit, Instruction::Jump));
            }
            "call_expression" | "call" | "method_invocation" => self.call(node),
            "field_access"
                if self.field_text(node, "object").ends_with("FileDescriptor")
                    && !self.text(node).ends_with("class") =>
            {
                self.edits.wrap(node.byte_range(), format!("{JAVA_PROBE}.stream("), ")");
            }
            _ => self.visit_parts(node),
        }
    }

    /// Reads one of two parts.
    pub(super) fn either(&mut self, test: Test, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let other = self.body.flow.label();
        let end = self.body.flow.label();
        self.body.flow.push(Instruction::Unless(test, other));
        then(self);
        self.body.flow.push(Instruction::Jump(end));
        self.body.flow.place(other);
        otherwise(self);
        self.body.flow.place(end);
    }

    /// Reads a part that may be skipped without a trace. One with no decision or jump adds nothing to the flow.
    pub(super) fn optionally(&mut self, read: impl FnOnce(&mut Self)) {
        let length = self.body.flow.length();
        let end = self.body.flow.label();
        self.body.flow.push(Instruction::Unless(Test::Unseen, end));
        read(self);
        self.body.flow.forget_if_last(length);
        self.body.flow.place(end);
    }

    fn if_statement(&mut self, node: Node) {
        self.if_chain(node, &fields(node, "alternative"));
    }

    /// Python lists its `elif`s side by side, where the others nest them.
    fn if_chain(&mut self, node: Node, alternatives: &[Node]) {
        let test = match field(node, "condition") {
            Some(condition) if token(node, "constexpr").is_none() => self.decision(condition, None),
            _ => Test::Unseen,
        };
        self.either(
            test,
            |this| this.visit_field(node, "consequence"),
            |this| match alternatives {
                [next, rest @ ..] if next.kind() == "elif_clause" => this.if_chain(*next, rest),
                _ => alternatives.iter().for_each(|alternative| this.visit(*alternative)),
            },
        );
    }

    fn choice(&mut self, node: Node) {
        let (condition, then, otherwise) = match (self.grammar, &parts(node)[..]) {
            (Grammar::Python, &[then, condition, otherwise]) | (_, &[condition, then, otherwise]) => {
                (condition, then, otherwise)
            }
            // In `a ?: b` the condition is the result too.
            _ => return self.visit_parts(node),
        };
        let test = self.decision(condition, None);
        self.either(test, |this| this.visit(then), |this| this.visit(otherwise));
    }

    fn preprocessor_choice(&mut self, node: Node) {
        let condition = field(node, "condition");
        let alternative = field(node, "alternative");
        let code = parts(node).into_iter().filter(|part| ![condition, alternative].contains(&Some(*part)));
        self.either(
            Test::Unseen,
            |this| code.for_each(|part| this.visit(part)),
            |this| this.visit_field(node, "alternative"),
        );
    }

    /// A handler is entered from a `throw`, or with none from the start of the block. Other ways into it are found by running.
    fn try_statement(&mut self, node: Node) {
        let is_handler = |part: &Node| matches!(part.kind(), "catch_clause" | "except_clause");
        let (handlers, rest): (Vec<Node>, Vec<Node>) = parts(node).into_iter().partition(is_handler);
        let (last, tried): (Vec<Node>, Vec<Node>) = rest.into_iter().partition(|part| part.kind() == "finally_clause");
        let caught = self.body.flow.label();
        let end = self.body.flow.label();
        let depth = self.body.jumps.len();
        if !handlers.is_empty() {
            let throws = |part: Node| matches!(part.kind(), "throw_statement" | "raise_statement");
            let is_entered_by_throw = tried.iter().any(|part| assize_syntax::tree::contains(*part, &throws));
            self.body
                .flow
                .push(Instruction::Unless(if is_entered_by_throw { Test::Always(true) } else { Test::Unseen }, caught));
            self.body.jumps.push(Jumps {
                name: Some("catch".into()),
                is_innermost: false,
                end: caught,
                next_turn: None,
            });
        }
        tried.into_iter().for_each(|part| self.visit(part));
        self.body.jumps.truncate(depth);
        self.body.flow.push(Instruction::Jump(end));
        self.body.flow.place(caught);
        for (index, handler) in handlers.iter().enumerate() {
            let test = if index + 1 == handlers.len() { Test::Always(true) } else { Test::Unseen };
            let handle = |this: &mut Self| {
                this.visit_parts(*handler);
                this.body.flow.push(Instruction::Jump(end));
            };
            self.either(test, handle, |_| {});
        }
        self.body.flow.place(end);
        last.into_iter().for_each(|part| self.visit(part));
    }

    fn named_label(&mut self, name: String) -> Label {
        let flow = &mut self.body.flow;
        *self.body.labels.entry(name).or_insert_with(|| flow.label())
    }

    fn labelled(&mut self, node: Node) {
        let name = parts(node).first().map(|name| self.text(*name).into_owned()).unwrap_or_default();
        if self.grammar == Grammar::Java {
            let end = self.body.flow.label();
            self.body.jumps.push(Jumps { name: Some(name), is_innermost: false, end, next_turn: None });
            self.visit_parts(node);
            self.body.jumps.pop();
            self.body.flow.place(end);
        } else {
            let label = self.named_label(name);
            self.body.flow.place(label);
            self.body.flow.push(Instruction::Turn(label));
            self.visit_parts(node);
        }
    }

    fn jump(&mut self, node: Node) {
        let name = parts(node).first().map(|name| self.text(*name).into_owned());
        let target = match node.kind() {
            "goto_statement" => name.map(|name| self.named_label(name)),
            "yield_statement" => {
                self.visit_parts(node);
                self.body.jumps.iter().rfind(|it| it.is_innermost && it.next_turn.is_none()).map(|it| it.end)
            }
            kind => {
                let is_meant = |it: &&Jumps| if name.is_some() { it.name == name } else { it.is_innermost };
                let mut meant = self.body.jumps.iter().rev().filter(is_meant);
                if kind == "break_statement" {
                    meant.next().map(|it| it.end)
                } else {
                    meant.find_map(|it| it.next_turn)
                }
            }
        };
        target.into_iter().for_each(|label| self.body.flow.push(Instruction::Jump(label)));
    }

    fn call(&mut self, node: Node) {
        let name = field(node, "function").filter(|it| it.kind() == "identifier");
        if name.is_some_and(|name| self.outline.declarations.quoting_macros.contains(&*self.text(name)))
            || self.text_comparison(node).is_some()
        {
            return;
        }
        let is_java_exit =
            self.field_text(node, "name") == "exit" && self.field_text(node, "object").ends_with("System");
        if is_java_exit && let Some(arguments) = field(node, "arguments") {
            self.edits.wrap(arguments.byte_range(), format!("({JAVA_PROBE}.exit"), ")");
        }
        let callee = field(node, "function").filter(|callee| callee.byte_range().len() < 40);
        if self.grammar.is_c_like() && callee.is_some_and(|it| communicates(&self.text(it))) && self.may_touch(node) {
            let site = self.site(callee.unwrap_or(node), Role::Communication);
            self.edits.wrap(node.byte_range(), format!("({}), ", dialect::call(self.grammar, "mark", site)), ")");
        }
        self.visit_parts(node);
        if is_java_exit || callee.is_some_and(|callee| EXITS.contains(&&*self.text(callee))) {
            self.body.flow.push(Instruction::Exit);
        }
    }
}
