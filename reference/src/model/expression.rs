//! Integer arithmetic over earlier values, as in `n - 1` or `min(n * (n - 1) / 2, 10^5)`.

use serde::Serialize;

const MAX_TOKENS: usize = 100;

#[derive(Debug, Serialize)]
pub(super) enum Expression {
    Constant(i64),
    /// The latest value of a variable.
    Variable(usize),
    /// `i`: the place in the array, or else in the repeated lines, from 1.
    Position,
    /// `<` is `min` and `>` is `max`.
    Binary(char, Box<Expression>, Box<Expression>),
}

/// What an expression can see at one point of an input.
pub(super) struct Scope {
    pub latest: Vec<i64>,
    pub position: usize,
}

impl Scope {
    pub fn new(variables: usize) -> Self {
        Self { latest: vec![0; variables], position: 1 }
    }
}

impl Expression {
    pub fn parse(text: &str, lookup: &dyn Fn(&str) -> Result<Self, String>) -> Result<Self, String> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut tokens = Vec::new();
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next() {
            let length =
                if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
        if tokens.len() > MAX_TOKENS {
            return Err(format!("an expression may have at most {MAX_TOKENS} parts"));
        }
        let mut parser = Parser { tokens: &tokens, lookup };
        let parsed = parser.binary(0).and_then(|expression| parser.expect("").map(|()| expression));
        parsed.map_err(|why| format!("in `{text}`, {why}"))
    }

    /// `None` after an overflow or a division by zero.
    pub fn evaluate(&self, scope: &Scope) -> Option<i64> {
        self.wide(scope)?.try_into().ok()
    }

    fn wide(&self, scope: &Scope) -> Option<i128> {
        match self {
            Self::Constant(number) => Some((*number).into()),
            Self::Variable(index) => Some(scope.latest[*index].into()),
            Self::Position => Some(scope.position as i128),
            Self::Binary(operator, left, right) => {
                let left = left.wide(scope)?;
                let right = right.wide(scope)?;
                match operator {
                    '+' => left.checked_add(right),
                    '-' => left.checked_sub(right),
                    '*' => left.checked_mul(right),
                    '/' => left.checked_div(right),
                    '^' => left.checked_pow(right.try_into().ok()?),
                    '<' => Some(left.min(right)),
                    _ => Some(left.max(right)),
                }
            }
        }
    }

    pub fn variables(&self) -> Vec<usize> {
        match self {
            Self::Variable(index) => vec![*index],
            Self::Binary(_, left, right) => [left.variables(), right.variables()].concat(),
            Self::Constant(_) | Self::Position => Vec::new(),
        }
    }
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    lookup: &'a dyn Fn(&str) -> Result<Expression, String>,
}

impl<'a> Parser<'a> {
    /// Empty at the end.
    fn next(&mut self) -> &'a str {
        self.tokens.split_off_first().copied().unwrap_or("")
    }

    fn expect(&mut self, wanted: &str) -> Result<(), String> {
        match self.next() {
            found if found == wanted => Ok(()),
            "" => Err(format!("`{wanted}` is missing")),
            found => Err(format!("`{found}` is out of place")),
        }
    }

    fn binary(&mut self, least_strength: u8) -> Result<Expression, String> {
        let mut left = self.operand()?;
        loop {
            let (operator, strength, next) = match self.tokens.first().and_then(|token| token.chars().next()) {
                Some(operator @ ('+' | '-')) => (operator, 0, 1),
                Some(operator @ ('*' | '/')) => (operator, 1, 2),
                Some('^') => ('^', 2, 2),
                _ => return Ok(left),
            };
            if strength < least_strength {
                return Ok(left);
            }
            self.next();
            left = Expression::Binary(operator, left.into(), self.binary(next)?.into());
        }
    }

    fn operand(&mut self) -> Result<Expression, String> {
        match self.next() {
            "" => Err("a value is missing".into()),
            "-" => Ok(Expression::Binary('-', Expression::Constant(0).into(), self.binary(2)?.into())),
            "(" => self.binary(0).and_then(|inner| self.expect(")").map(|()| inner)),
            function @ ("min" | "max") if self.tokens.first() == Some(&"(") => {
                self.next();
                let left = self.binary(0).and_then(|left| self.expect(",").map(|()| left))?;
                let right = self.binary(0).and_then(|right| self.expect(")").map(|()| right))?;
                Ok(Expression::Binary(if function == "min" { '<' } else { '>' }, left.into(), right.into()))
            }
            number if number.starts_with(|c: char| c.is_ascii_digit()) => {
                let digits = number.replace('_', "");
                let (digits, power) = digits.split_once(['e', 'E']).unwrap_or((&digits, "0"));
                let value = || digits.parse::<i64>().ok()?.checked_mul(10i64.checked_pow(power.parse().ok()?)?);
                value().map(Expression::Constant).ok_or_else(|| format!("`{number}` is not a 64-bit integer"))
            }
            name if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => (self.lookup)(name),
            other => Err(format!("`{other}` is out of place")),
        }
    }
}
