//! Decisions, and the comparisons inside and outside of them.

use super::{Rewriter, dialect};
use crate::{
    flow::Test,
    outline::{Comparison, Condition, Operand, Relation, Repetition, Role},
    step::Value,
};
use assize_syntax::tree::{Grammar, Node, contains, field, parts};

const TEXT_EQUALITIES: &[&str] = &["equals", "equalsIgnoreCase", "contentEquals"];
const TEXT_ORDERINGS: &[&str] = &["strcmp", "strcasecmp", "std::strcmp"];

/// Whether Java binds a name in it, which is in scope only where the compiler sees that the test held.
fn binds_a_name(node: Node) -> bool {
    let binds = |part: Node| ["name", "pattern"].iter().any(|name| field(part, name).is_some());
    contains(node, &|part| part.kind() == "instanceof_expression" && binds(part))
}

impl Rewriter<'_> {
    /// The expression inside a statement's brackets, after reading what C++ may put before it.
    pub(super) fn subject<'t>(&mut self, node: Node<'t>) -> Node<'t> {
        match (node.kind(), &parts(node)[..]) {
            ("condition_clause", _) => {
                self.visit_field(node, "initializer");
                field(node, "value").unwrap_or(node)
            }
            ("parenthesized_expression", &[inner]) if inner.kind() != "compound_statement" => inner,
            _ => node,
        }
    }

    pub(super) fn decision(&mut self, node: Node, repeats: Option<Repetition>) -> Test {
        let node = self.subject(node);
        if let Some(Value::Whole(constant)) = self.literal(node) {
            return Test::Always(constant != 0);
        }
        // A compiler may rely on a constant condition, for an array's size or to know that a loop does not end.
        let varies = |part: Node| part.kind().ends_with("identifier") || part.kind() == "this";
        if !contains(node, &varies) {
            return Test::Unseen;
        }
        let why_not = match node.kind() {
            "declaration" => "a declaration in a condition is left as it is",
            _ if self.grammar == Grammar::Java && binds_a_name(node) => "a pattern test is left as it is",
            _ if node.has_error() => "this cannot be parsed, perhaps for a macro, and is left as it is",
            _ if !self.may_touch(node) => "this does not compile once rewritten, and is left as it is",
            _ => "",
        };
        if !why_not.is_empty() {
            if self.body.is_code {
                self.note(node, why_not);
            }
            self.visit(node);
            return Test::Unseen;
        }
        let site = self.site(node, Role::Decision { condition: Condition::Opaque, repeats });
        let call = dialect::call(self.grammar, "decide", site);
        match self.grammar {
            Grammar::C | Grammar::Cpp => self.edits.wrap(node.byte_range(), format!(" {call}, ("), ") ? 1 : 0)"),
            // The constants keep what javac knows of variables that the condition assigns.
            Grammar::Java if contains(node, &|part| part.kind() == "assignment_expression") => {
                self.edits.wrap(
                    node.byte_range(),
                    "((",
                    format!(") || {call}, false) && false) && ({call}, true) || true)"),
                );
            }
            _ => self.edits.wrap(node.byte_range(), format!(" {call}, ("), "))"),
        }
        let read = self.condition(node);
        if let Role::Decision { condition, .. } = &mut self.outline.sites[site as usize].role {
            *condition = read;
        }
        Test::Decision(site)
    }

    fn operator(&self, node: Node) -> &'static str {
        match field(node, "operator").map(|operator| operator.kind()) {
            Some("&&" | "and") => "and",
            Some("||" | "or") => "or",
            Some("!" | "not") => "not",
            _ if node.kind() == "not_operator" => "not",
            _ => "",
        }
    }

    /// An operation whose value is used, and not only its truth.
    pub(super) fn operation(&mut self, node: Node) {
        match (self.operator(node), &parts(node)[..]) {
            ("and" | "or", &[left, right]) => {
                self.visit(left);
                self.optionally(|this| this.visit(right));
            }
            _ if self.comparison(node).is_some() => {}
            _ => self.visit_parts(node),
        }
    }

    fn condition(&mut self, node: Node) -> Condition {
        match (self.operator(node), &parts(node)[..]) {
            (operator @ ("and" | "or"), &[left, right]) => {
                let mut both = vec![self.condition(left)];
                self.optionally(|this| both.push(this.condition(right)));
                if operator == "and" { Condition::All(both) } else { Condition::Any(both) }
            }
            ("not", &[inner]) => Condition::Not(self.condition(inner).into()),
            (_, &[inner]) if node.kind() == "parenthesized_expression" && inner.kind() != "compound_statement" => {
                self.condition(inner)
            }
            _ => self.comparison(node).or_else(|| self.text_comparison(node)).unwrap_or_else(|| {
                let operand = self.operand(node, "tap");
                self.compare(Relation::Unequal, [operand, Some(Operand::Literal(Value::Whole(0)))])
            }),
        }
    }

    /// `None`, with nothing read, for any other node.
    fn comparison(&mut self, node: Node) -> Option<Condition> {
        if let Some(membership) = self.membership(node) {
            return Some(membership);
        }
        let name = if node.kind() == "comparison_operator" { "operators" } else { "operator" };
        let relations =
            assize_syntax::tree::fields(node, name).into_iter().map(|operator| Relation::of(operator.kind()));
        let relations = relations.collect::<Option<Vec<_>>>()?;
        let operands = parts(node);
        // In C++, `a < b > c` is a template that the parser mistook.
        let is_comparison = |part: &Node| field(*part, "operator").is_some_and(|it| Relation::of(it.kind()).is_some());
        let is_mistaken = self.grammar == Grammar::Cpp && operands.iter().any(is_comparison);
        if relations.len() + 1 != operands.len() || relations.is_empty() || !self.may_touch(node) {
            return None;
        }
        let is_null = |part: &Node| matches!(part.kind(), "null" | "nullptr" | "null_literal" | "none");
        if is_mistaken || operands.iter().any(is_null) {
            operands.into_iter().filter(|_| !is_mistaken).for_each(|operand| self.visit(operand));
            return Some(Condition::Opaque);
        }
        if let (&[relation @ (Relation::Equal | Relation::Unequal)], &[call, zero]) = (&relations[..], &operands[..])
            && self.grammar.is_c_like()
            && self.literal(zero) == Some(Value::Whole(0))
            && let Some(unequal) = self.text_comparison(call)
        {
            return Some(if relation == Relation::Equal { Condition::Not(unequal.into()) } else { unequal });
        }
        let operands: Vec<_> = operands.into_iter().map(|operand| self.operand(operand, "tap")).collect();
        let links = relations.into_iter().zip(operands.windows(2));
        Some(Condition::All(
            links.map(|(relation, pair)| self.compare(relation, [pair[0].clone(), pair[1].clone()])).collect(),
        ))
    }

    /// Python's `x in (1, 2)`, where all the choices are literals.
    fn membership(&mut self, node: Node) -> Option<Condition> {
        let (operator, &[item, choices]) = (field(node, "operators")?.kind(), &parts(node)[..]) else { return None };
        let is_listed = matches!(operator, "in" | "not in") && matches!(choices.kind(), "tuple" | "list" | "set");
        let values =
            parts(choices).into_iter().map(|it| self.literal(it)).collect::<Option<Vec<_>>>().filter(|_| is_listed)?;
        let item = self.operand(item, "tap");
        let each = values
            .into_iter()
            .map(|value| self.compare(Relation::Equal, [item.clone(), Some(Operand::Literal(value))]));
        let any = Condition::Any(each.collect());
        Some(if operator == "in" { any } else { Condition::Not(any.into()) })
    }

    /// A call such as `strcmp` or `equals`, as the condition under which it is true. `None` for any other node.
    pub(super) fn text_comparison(&mut self, node: Node) -> Option<Condition> {
        let arguments = parts(field(node, "arguments")?);
        let callee = field(node, "name").or(field(node, "function")).filter(|it| it.byte_range().len() < 20)?;
        let (relation, tap, texts) = match (&*self.text(callee), field(node, "object"), &arguments[..]) {
            (name, Some(object), &[other]) if TEXT_EQUALITIES.contains(&name) => {
                (Relation::Equal, "tap", [object, other])
            }
            (name, None, &[left, right]) if TEXT_ORDERINGS.contains(&name) && self.grammar.is_c_like() => {
                (Relation::Unequal, "text", [left, right])
            }
            _ => return None,
        };
        self.may_touch(node).then(|| {
            let operands = texts.map(|text| self.operand(text, tap));
            self.compare(relation, operands)
        })
    }

    pub(super) fn operand(&mut self, node: Node, tap: &str) -> Option<Operand> {
        if let Some(value) = self.literal(node) {
            return Some(Operand::Literal(value));
        }
        let is_fixed = matches!(node.kind(), "string_literal" | "concatenated_string" | "initializer_list" | "super");
        let site = (!is_fixed && self.may_touch(node)).then(|| self.site(node, Role::Operand(Vec::new())));
        site.inspect(|site| {
            self.edits.wrap(node.byte_range(), format!(" {}, (", dialect::call(self.grammar, tap, *site)), "))")
        });
        self.visit(node);
        site.map(Operand::Tapped)
    }

    pub(super) fn compare(&mut self, relation: Relation, operands: [Option<Operand>; 2]) -> Condition {
        let [Some(left), Some(right)] = operands else { return Condition::Opaque };
        let comparison = self.outline.comparisons.len();
        let last =
            [&right, &left].into_iter().find_map(|it| if let Operand::Tapped(site) = it { Some(*site) } else { None });
        if let Some(Role::Operand(completed)) = last.map(|site| &mut self.outline.sites[site as usize].role) {
            completed.push(comparison);
        }
        self.outline.comparisons.push(Comparison { relation, operands: [left, right] });
        Condition::Compare(comparison)
    }
}
