//! A function's name and parameters, whatever its language.

/// What a C function calls the parameter that holds an array's length.
const LENGTH_NAMES: &[&str] = &["n", "m", "num", "cnt", "sz"];
const LENGTH_WORDS: &[&str] = &["len", "length", "size", "count"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Integer { least: i64, most: i64 },
    Float,
    Boolean,
    Character,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    One(Scalar),
    /// A collection that knows its own length.
    List(Scalar),
    /// A C array, with the length that it is declared with.
    Pointer(Scalar, Option<usize>),
    /// The length of the parameter with this index.
    LengthOf(usize),
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    /// The type as the author wrote it.
    pub written: String,
    /// `None` where no values can be made of the type.
    pub shape: Option<Shape>,
    /// The type that the driver declares or looks for.
    pub built_as: String,
    /// Whether it must be passed by name.
    pub is_named: bool,
}

#[derive(Debug)]
pub struct Signature {
    pub name: String,
    /// With its classes and namespaces, as a user would write it.
    pub full_name: String,
    /// Its class or namespace, as the driver names it.
    pub scope: String,
    pub needs_instance: bool,
    pub parameters: Vec<Parameter>,
    pub gives_result: bool,
    /// Why no driver can call it.
    pub obstacle: Option<&'static str>,
}

impl Signature {
    pub fn new(name: &str, scope: &str, separator: &str, gives_result: bool) -> Self {
        Self {
            name: name.into(),
            full_name: if scope.is_empty() { name.into() } else { format!("{scope}{separator}{name}") },
            scope: scope.into(),
            needs_instance: false,
            parameters: Vec::new(),
            gives_result,
            obstacle: None,
        }
    }

    /// Ties each C array to the length that is passed beside it, as in `int values[], int n`.
    pub fn bind_lengths(&mut self) {
        let is_length = |parameter: &Parameter| {
            let spaced = parameter
                .name
                .chars()
                .flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain(it.to_lowercase()));
            let name: String = spaced.filter(|letter| !letter.is_numeric()).collect();
            let sounds_so = LENGTH_NAMES.contains(&name.trim_matches('_'))
                || name.split('_').any(|word| LENGTH_WORDS.contains(&word));
            sounds_so && matches!(parameter.shape, Some(Shape::One(Scalar::Integer { .. })))
        };
        for index in 0..self.parameters.len() {
            let beside = [Some(index + 1), index.checked_sub(1)].into_iter().flatten();
            let length = beside.into_iter().find(|&other| self.parameters.get(other).is_some_and(is_length));
            // A C string ends itself, so only a telling name makes a number its length.
            let is_told = |length: &usize| self.parameters[*length].name.to_lowercase().contains("len");
            let length = match &self.parameters[index] {
                Parameter { shape: Some(Shape::Pointer(..)), .. } => length,
                Parameter { built_as, .. } => length.filter(|length| built_as == "char *" && is_told(length)),
            };
            if let Some(length) = length {
                self.parameters[length].shape = Some(Shape::LengthOf(index));
            }
        }
    }

    /// Why it cannot be searched, if it cannot.
    pub fn refusal(&self) -> Option<String> {
        let unsupported = self.parameters.iter().find(|parameter| parameter.shape.is_none());
        self.obstacle.map(String::from).or_else(|| {
            unsupported.map(|Parameter { name, written, .. }| {
                format!(
                    "its parameter `{name}` has the type `{written}`, and values are made only of integers, floats, \
                     booleans, characters, strings and flat arrays of these"
                )
            })
        })
    }
}
