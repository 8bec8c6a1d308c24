//! Makes up a program from a seed, in a language that has a grammar or in Ruby, plainly or as a copier would hand it in. None is ever run.

const FUNCTIONS: usize = 3;
const LOOPS: usize = 2;

struct Author<'a> {
    state: u64,
    extension: &'a str,
    is_copier: bool,
}

impl Author<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    fn name(&self, stem: &str) -> String {
        if self.is_copier { format!("my_{}", stem.repeat(2)) } else { stem.into() }
    }

    /// Without a grammar, only names, layout and comments are seen through.
    fn restructures(&self) -> bool {
        self.is_copier && self.extension != "rb"
    }

    fn value(&mut self, variables: &[&str]) -> String {
        let [one, other] = [(); 2].map(|()| self.below(variables.len())).map(|it| self.name(variables[it]));
        let [first, second] = [(); 2].map(|()| ["+", "-", "*", "%", "/"][self.below(5)]);
        format!("({one} {first} {}) {second} {other}", 1 + self.below(9))
    }

    fn line(&self, text: String) -> String {
        let end = if ["py", "go", "rb"].contains(&self.extension) { "" } else { ";" };
        let mark = if ["py", "rb"].contains(&self.extension) { "#" } else { "//" };
        if self.is_copier {
            format!("{}{end} {mark} my own idea\n\n", text.replace(' ', "  "))
        } else {
            format!("{text}{end}\n")
        }
    }

    fn declared(&self, name: &str, value: &str) -> String {
        match self.extension {
            "py" | "rb" => format!("{name} = {value}"),
            "js" => format!("let {name} = {value}"),
            "go" => format!("{name} := {value}"),
            "rs" => format!("let mut {name} = {value}"),
            _ => format!("{} {name} = {value}", if self.is_copier { "long" } else { "int" }),
        }
    }

    fn block(&self, head: &str, body: &str) -> String {
        let body: String =
            body.lines().map(|line| format!("{}{line}\n", if self.is_copier { "\t" } else { "    " })).collect();
        match self.extension {
            "py" => format!("{head}:\n{body}"),
            "rb" => format!("{head}\n{body}end\n"),
            _ => format!("{head} {{\n{body}}}\n"),
        }
    }

    fn counted(&self, counter: &str, body: &str) -> String {
        let end = self.name("n");
        if self.restructures() {
            let keyword = if self.extension == "go" { "for" } else { "while" };
            let body = format!("{body}{}", self.line(format!("{counter} += 1")));
            return self.line(self.declared(counter, "0"))
                + &self.block(&format!("{keyword} ({end} > {counter})"), &body);
        }
        let head = match self.extension {
            "py" => format!("for {counter} in range({end})"),
            "rs" | "rb" => format!("for {counter} in 0..{end}"),
            "go" => format!("for {counter} := 0; {counter} < {end}; {counter}++"),
            _ => format!("for ({}; {counter} < {end}; {counter}++)", self.declared(counter, "0")),
        };
        self.block(&head, body)
    }

    fn function(&self, name: &str, body: &str) -> String {
        let parameter = self.name("n");
        let head = match self.extension {
            "py" | "rb" => format!("def {name}({parameter})"),
            "js" => format!("function {name}({parameter})"),
            "go" => format!("func {name}({parameter} int) int"),
            "rs" => format!("fn {name}({parameter}: i64) -> i64"),
            _ => format!("static int {name}(int {parameter})"),
        };
        self.block(&head, body)
    }

    /// Two lines that do not depend on each other.
    fn in_any_order(&self, mut lines: [String; 2]) -> String {
        if self.restructures() {
            lines.reverse();
        }
        lines.map(|line| self.line(line)).concat()
    }

    fn body(&mut self) -> String {
        let [a, b, i, junk] = ["a", "b", "i", "junk"].map(|stem| self.name(stem));
        let starts = [&a, &b].map(|name| (name, self.value(&["n"])));
        let mut body = self.in_any_order(starts.map(|(name, value)| self.declared(name, &value)));
        let padding = self.line(format!("{junk} = {junk} + {a} * 7"));
        if self.restructures() {
            body += &self.line(self.declared(&junk, "3"));
        }
        for _ in 0..LOOPS {
            let steps = [format!("{a} += {}", self.value(&["a", "i"])), format!("{b} -= {}", self.value(&["b", "i"]))];
            let mut inner = self.in_any_order(steps);
            inner += if self.restructures() { &padding } else { "" };
            let [condition, value] = [(); 2].map(|()| self.value(&["a", "b", "i", "n"]));
            inner += &self.block(&format!("if ({condition} < {b})"), &self.line(format!("{a} = {value}")));
            body += &self.counted(&i, &inner);
        }
        body + &self.line(format!("return {a} - {b}"))
    }
}

pub fn program(seed: u64, extension: &str, is_copier: bool) -> String {
    let mut author = Author { state: seed, extension, is_copier };
    let names = Vec::from_iter((0..FUNCTIONS).map(|number| author.name(&format!("f{number}"))));
    let bodies = [(); FUNCTIONS].map(|()| author.body());
    let mut functions = Vec::from_iter(names.iter().zip(&bodies).map(|(name, body)| author.function(name, body)));
    if author.restructures() {
        functions.reverse();
        let body = author.body();
        functions.push(author.function("never_called", &body));
    }
    let call = author.line(format!("print({}({}({}(9))))", names[0], names[1], names[2]));
    let main = match extension {
        "py" | "js" | "rb" => call,
        "go" => author.block("func main()", &call),
        "rs" => author.block("fn main()", &call),
        _ => author.block("static void main()", &call),
    };
    let all = functions.concat() + &main;
    if ["java", "cs"].contains(&extension) {
        author.block(&format!("class {}", author.name("Work")), &all)
    } else {
        all
    }
}
