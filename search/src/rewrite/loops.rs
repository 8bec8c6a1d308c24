//! Loops. One over a collection has no condition to wrap, so it reports each turn and its end.

use super::{Jumps, Rewriter, dialect};
use crate::{
    flow::{Instruction, Test},
    outline::{Condition, Repetition, Role},
    step::{SiteId, Step},
};
use assize_syntax::tree::{Grammar, Node, field, parts, token};

impl Rewriter<'_> {
    pub(super) fn repetition(&mut self, node: Node) {
        let [start, next_turn, ended, broken, after] = std::array::from_fn(|_| self.body.flow.label());
        let is_tested_last = node.kind() == "do_statement";
        let items = field(node, "right").or(field(node, "value"));
        let repetition = Repetition { span: node.byte_range(), taken_in_two_turns: if is_tested_last { 1 } else { 2 } };
        let mut repetition = Some(repetition);
        let mut test = |this: &mut Self| {
            let test = match (items, field(node, "condition")) {
                (Some(items), _) => this.each(node, items, repetition.take()).map_or(Test::Unseen, Test::Decision),
                (_, Some(condition)) => this.decision(condition, repetition.take()),
                _ => Test::Always(true),
            };
            this.body.flow.push(Instruction::Unless(test, ended));
            test
        };
        ["initializer", "init"].iter().for_each(|name| self.visit_field(node, name));
        items.into_iter().for_each(|items| self.visit(items));
        self.body.flow.push(Instruction::Enter(start));
        self.body.flow.place(start);
        let first_test = (!is_tested_last).then(|| test(self));
        self.body.flow.push(Instruction::Turn(start));
        let name =
            labelled(node, self.grammar).and_then(|it| parts(it).first().map(|name| self.text(*name).into_owned()));
        self.body.jumps.push(Jumps { name, is_innermost: true, end: broken, next_turn: Some(next_turn) });
        self.visit_field(node, "body");
        self.body.jumps.pop();
        self.body.flow.place(next_turn);
        self.visit_field(node, "update");
        if is_tested_last {
            test(self);
        }
        self.body.flow.push(Instruction::Jump(start));
        self.body.flow.place(ended);
        self.visit_field(node, "alternative");
        self.body.flow.push(Instruction::Jump(after));
        self.body.flow.place(broken);
        // Outside Python, the end is reported after the loop, and so after a `break` too.
        if let (Some(Test::Decision(site)), true) = (first_test, items.is_some() && self.grammar != Grammar::Python) {
            self.body.flow.push(Instruction::Pass(Step { site, taken: false }));
        }
        self.body.flow.place(after);
    }

    /// The body of a loop whose head is a macro. Its turns leave no trace of their own.
    pub(super) fn hidden_loop(&mut self, block: Option<Node>) {
        let [start, end] = std::array::from_fn(|_| self.body.flow.label());
        self.body.flow.push(Instruction::Enter(start));
        self.body.flow.place(start);
        self.body.flow.push(Instruction::Unless(Test::Unseen, end));
        self.body.flow.push(Instruction::Turn(start));
        self.body.jumps.push(Jumps { name: None, is_innermost: true, end, next_turn: Some(start) });
        block.into_iter().for_each(|block| self.visit(block));
        self.body.jumps.pop();
        self.body.flow.push(Instruction::Jump(start));
        self.body.flow.place(end);
    }

    fn each(&mut self, node: Node, items: Node, repeats: Option<Repetition>) -> Option<SiteId> {
        let block = field(node, "body").filter(|block| !block.has_error())?;
        if !self.may_touch(items) || token(node, "async").is_some() {
            self.note(node, "this loop is left as it is");
            return None;
        }
        let site = self.site(items, Role::Decision { condition: Condition::Opaque, repeats });
        self.outline.sites[site as usize].text.insert_str(0, "more in ");
        if self.grammar == Grammar::Python {
            self.edits.wrap(items.byte_range(), format!(" {}, (", dialect::call(self.grammar, "each", site)), "))");
            return Some(site);
        }
        let report = |taken: bool| format!("{}, {taken});", dialect::call(self.grammar, "decide", site));
        let turn = report(true);
        let end = report(false);
        self.edits.wrap(labelled(node, self.grammar).unwrap_or(node).byte_range(), "{ ", format!(" {end} }}"));
        self.edits.wrap(block.byte_range(), format!("{{ {turn} "), " }");
        Some(site)
    }
}

/// The statement that gives a Java loop its name.
fn labelled(node: Node, grammar: Grammar) -> Option<Node> {
    (grammar == Grammar::Java).then(|| node.parent()).flatten().filter(|parent| parent.kind() == "labeled_statement")
}
