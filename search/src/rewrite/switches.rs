//! `switch` and `match`. Each labelled arm is one decision. The value and the arm that is entered are marked, and the
//! reader of the trace works out the rest, so no label has to be evaluated.

use super::{Jumps, Rewriter, dialect};
use crate::{
    flow::{Instruction, Test},
    outline::{Condition, Operand, Relation, Role},
    step::SiteId,
};
use assize_syntax::tree::{Grammar, Node, field, parts, token};

struct Arm<'t> {
    /// The `case` itself, or `None` for the default.
    label: Option<Node<'t>>,
    values: Vec<Node<'t>>,
    /// The node that holds the arm's own colon or arrow.
    holder: Node<'t>,
    colon: Option<Node<'t>>,
    code: Vec<Node<'t>>,
}

impl Rewriter<'_> {
    fn arms<'t>(&self, holder: Node<'t>) -> Option<Vec<Arm<'t>>> {
        let mut code = parts(holder);
        let arm = |label: Option<Node<'t>>, values, colon, code| Arm { label, values, holder, colon, code };
        Some(match holder.kind() {
            "case_statement" => {
                let value = field(holder, "value");
                code.retain(|part| Some(*part) != value);
                vec![arm(value, value.into_iter().collect(), token(holder, ":"), code)]
            }
            "case_clause" => {
                let (patterns, code): (Vec<Node>, _) = code.into_iter().partition(|part| part.kind() == "case_pattern");
                let is_default =
                    field(holder, "guard").is_none() && matches!(&patterns[..], [only] if self.is_capture(*only));
                let alternatives = patterns.iter().flat_map(|pattern| parts(*pattern));
                let values =
                    alternatives.flat_map(|it| if it.kind() == "union_pattern" { parts(it) } else { vec![it] });
                vec![arm(patterns.first().copied().filter(|_| !is_default), values.collect(), token(holder, ":"), code)]
            }
            "switch_block_statement_group" | "switch_rule" => {
                let (labels, code): (Vec<Node>, _) = code.into_iter().partition(|part| part.kind() == "switch_label");
                let of_label = |label: Node<'t>| {
                    let values = parts(label);
                    arm(values.first().copied(), values, label.next_sibling(), Vec::new())
                };
                let mut arms: Vec<Arm> = labels.into_iter().map(of_label).collect();
                arms.last_mut()?.code = code;
                arms
            }
            _ => return None,
        })
    }

    /// Whether a pattern is a bare name, which takes any value.
    fn is_capture(&self, pattern: Node) -> bool {
        self.text(pattern) == "_"
            || matches!(parts(pattern)[..], [name] if name.kind() == "dotted_name" && parts(name).len() == 1)
    }

    pub(super) fn switch(&mut self, node: Node) {
        let holders = field(node, "body").map(parts).unwrap_or_default();
        let arms: Option<Vec<Vec<Arm>>> = holders.iter().map(|holder| self.arms(*holder)).collect();
        let subjects =
            assize_syntax::tree::fields(node, if self.grammar == Grammar::Python { "subject" } else { "condition" });
        let (Some(arms), &[subject], false) = (arms, &subjects[..], node.has_error()) else {
            self.note(node, "this switch is left as it is");
            return self.apart(node, self.body.is_code);
        };
        let arms: Vec<Arm> = arms.into_iter().flatten().collect();
        let subject = self.subject(subject);
        let may_touch = subject.kind() != "declaration"
            && self.may_touch(subject)
            && arms.iter().all(|arm| arm.colon.is_some_and(|it| self.may_touch(it)));
        let sites = match may_touch {
            true => self.mark_arms(node, subject, &arms),
            false => {
                self.note(node, "this switch is left as it is");
                vec![None; arms.len()]
            }
        };

        let starts = arms.iter().map(|_| self.body.flow.label()).collect::<Vec<_>>();
        let end = self.body.flow.label();
        for ((_, site), &start) in arms.iter().zip(sites).zip(&starts).filter(|((arm, _), _)| arm.label.is_some()) {
            self.either(
                site.map_or(Test::Unseen, Test::Decision),
                |this| this.body.flow.push(Instruction::Jump(start)),
                |_| {},
            );
        }
        let default = arms.iter().position(|arm| arm.label.is_none());
        self.body.flow.push(Instruction::Jump(default.map_or(end, |index| starts[index])));
        let is_innermost = self.grammar != Grammar::Python;
        self.body.jumps.push(Jumps { name: None, is_innermost, end, next_turn: None });
        for (arm, start) in arms.iter().zip(starts) {
            self.body.flow.place(start);
            arm.code.iter().filter(|part| part.kind() != "if_clause").for_each(|part| self.visit(*part));
            if matches!(arm.holder.kind(), "switch_rule" | "case_clause") {
                self.body.flow.push(Instruction::Jump(end));
            }
        }
        self.body.jumps.pop();
        self.body.flow.place(end);
    }

    /// Returns each arm's decision.
    fn mark_arms(&mut self, node: Node, subject: Node, arms: &[Arm]) -> Vec<Option<SiteId>> {
        let switch = self.site(subject, Role::Switch(Vec::new()));
        self.edits.wrap(subject.byte_range(), format!(" {}, (", dialect::call(self.grammar, "select", switch)), "))");
        let value = self.operand(subject, "tap");
        let shown = self.outline.site(switch).text.clone();
        let mut decisions = Vec::new();
        for arm in arms {
            let site = match arm.label {
                None => self.site(arm.holder, Role::Default),
                Some(label) => {
                    let equal = |this: &mut Self, label: &Node| {
                        this.compare(Relation::Equal, [value.clone(), this.literal(*label).map(Operand::Literal)])
                    };
                    let condition = Condition::Any(arm.values.iter().map(|label| equal(self, label)).collect());
                    let site = self.site(label, Role::Decision { condition, repeats: None });
                    self.outline.sites[site as usize].text.insert_str(0, &format!("{shown} is "));
                    site
                }
            };
            self.mark_arm(node, arm, site);
            decisions.push(arm.label.map(|_| site));
        }
        self.outline.sites[switch as usize].role = Role::Switch(decisions.iter().flatten().copied().collect());
        decisions
    }

    fn mark_arm(&mut self, switch: Node, arm: &Arm, site: SiteId) {
        let (mark, Some(colon)) = (format!("{})", dialect::call(self.grammar, "mark", site)), arm.colon) else {
            return;
        };
        match (arm.holder.kind(), arm.code.first()) {
            ("case_clause", Some(guard)) if guard.kind() == "if_clause" => {
                parts(*guard).iter().for_each(|test| self.edits.wrap(test.byte_range(), " (", format!(") and {mark}")));
            }
            ("case_clause", _) => self.edits.insert(colon.start_byte(), format!(" if {mark}")),
            ("switch_rule", Some(code)) => {
                let holds_statements = |parent: Node| {
                    parent.kind().ends_with("block")
                        || parent.kind().ends_with("_group")
                        || parent.kind() == "constructor_body"
                        || matches!(
                            parent.kind(),
                            "if_statement"
                                | "while_statement"
                                | "do_statement"
                                | "labeled_statement"
                                | "enhanced_for_statement"
                                | "for_statement"
                        )
                };
                let gives_value =
                    code.kind() == "expression_statement" && !switch.parent().is_some_and(holds_statements);
                self.edits.wrap(
                    code.byte_range(),
                    format!("{{ {mark}; {}", if gives_value { "yield " } else { "" }),
                    " }",
                );
            }
            _ => self.edits.insert(colon.end_byte(), format!(" {mark};")),
        }
    }
}
