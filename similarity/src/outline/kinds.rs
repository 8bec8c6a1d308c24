//! What a node of a syntax tree is for. The grammars name their nodes much alike, so one table serves them all.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It says nothing of how a program works.
    Noise,
    /// It only holds statements.
    Holder,
    Class,
    Function,
    /// A name that is given a value, or only declared.
    Declarator,
    Assignment,
    /// `++` or `--`, or in C# any operator with one operand.
    Step,
    If,
    Else,
    /// With any of a start, a condition and a step.
    Loop,
    Each,
    /// Nothing after it in its block is reached.
    Jump,
    Parameters,
    Macro,
    Name,
    Type,
    Number,
    Text,
    Binary,
    /// Brackets or a cast around a value.
    Wrapper,
    Other,
}

pub fn kind_of(name: &str) -> Kind {
    match name {
        "comment"
        | "line_comment"
        | "block_comment"
        | "modifiers"
        | "modifier"
        | "visibility_modifier"
        | "decorator"
        | "attribute_item"
        | "inner_attribute_item"
        | "attribute_list"
        | "access_specifier"
        | "mutable_specifier"
        | "storage_class_specifier"
        | "type_qualifier"
        | "package_declaration"
        | "package_clause"
        | "preproc_include"
        | "preproc_call"
        | "import_declaration"
        | "import_statement"
        | "import_from_statement"
        | "use_declaration"
        | "future_import_statement"
        | "using_declaration"
        | "using_directive"
        | "empty_statement"
        | "pass_statement"
        | "nonlocal_statement"
        | "hash_bang_line"
        | "throws"
        | "template_parameter_list"
        | "line_continuation" => Kind::Noise,

        "translation_unit"
        | "program"
        | "module"
        | "source_file"
        | "compilation_unit"
        | "ERROR"
        | "block"
        | "compound_statement"
        | "statement_block"
        | "statement_list"
        | "constructor_body"
        | "class_body"
        | "interface_body"
        | "enum_body"
        | "enum_body_declarations"
        | "declaration_list"
        | "field_declaration_list"
        | "expression_statement"
        | "global_statement"
        | "labeled_statement"
        | "export_statement"
        | "init_statement"
        | "declaration"
        | "field_declaration"
        | "local_variable_declaration"
        | "local_declaration_statement"
        | "lexical_declaration"
        | "variable_declaration"
        | "var_declaration"
        | "const_declaration"
        | "var_spec_list"
        | "type_declaration"
        | "constant_declaration"
        | "template_declaration"
        | "decorated_definition"
        | "namespace_definition"
        | "namespace_declaration"
        | "file_scoped_namespace_declaration"
        | "mod_item"
        | "preproc_if"
        | "preproc_ifdef"
        | "preproc_else"
        | "comma_expression"
        | "sequence_expression"
        | "try_statement"
        | "try_with_resources_statement"
        | "resource_specification"
        | "finally_clause"
        | "static_initializer"
        | "unsafe_block" => Kind::Holder,

        "class_declaration"
        | "class_definition"
        | "class_specifier"
        | "struct_specifier"
        | "struct_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "struct_item"
        | "enum_item"
        | "trait_item"
        | "impl_item"
        | "type_spec" => Kind::Class,

        "function_definition"
        | "function_declaration"
        | "function_item"
        | "generator_function_declaration"
        | "method_declaration"
        | "method_definition"
        | "constructor_declaration"
        | "local_function_statement" => Kind::Function,

        "init_declarator"
        | "variable_declarator"
        | "let_declaration"
        | "const_item"
        | "static_item"
        | "var_spec"
        | "const_spec"
        | "short_var_declaration"
        | "resource"
        | "field_definition"
        | "property_declaration"
        | "array_declarator"
        | "pointer_declarator"
        | "reference_declarator"
        | "function_declarator" => Kind::Declarator,

        "assignment"
        | "augmented_assignment"
        | "assignment_expression"
        | "augmented_assignment_expression"
        | "assignment_statement"
        | "compound_assignment_expr" => Kind::Assignment,

        "update_expression"
        | "inc_statement"
        | "dec_statement"
        | "postfix_unary_expression"
        | "prefix_unary_expression" => Kind::Step,

        "if_statement" | "if_expression" | "elif_clause" => Kind::If,
        "else_clause" => Kind::Else,
        "for_statement" | "while_statement" | "do_statement" | "while_expression" | "loop_expression" => Kind::Loop,
        "enhanced_for_statement" | "for_range_loop" | "for_in_statement" | "foreach_statement" | "for_expression" => {
            Kind::Each
        }
        "return_statement" | "break_statement" | "continue_statement" => Kind::Jump,

        "parameters"
        | "formal_parameters"
        | "parameter_list"
        | "lambda_parameters"
        | "closure_parameters"
        | "inferred_parameters"
        | "catch_formal_parameter"
        | "as_pattern_target"
        | "implicit_parameter" => Kind::Parameters,

        "preproc_def" | "preproc_function_def" | "type_definition" | "alias_declaration" => Kind::Macro,

        "type_identifier"
        | "type_arguments"
        | "type_argument_list"
        | "template_argument_list"
        | "type_descriptor"
        | "sized_type_specifier"
        | "type"
        | "dimensions" => Kind::Type,

        "binary_expression" | "binary_operator" | "boolean_operator" | "comparison_operator" => Kind::Binary,
        "parenthesized_expression" | "cast_expression" | "type_cast_expression" | "condition_clause" => Kind::Wrapper,
        "integer" | "float" | "number" | "number_literal" | "int_literal" | "float_literal" | "real_literal" => {
            Kind::Number
        }
        "string" | "concatenated_string" | "template_string" | "interpolated_string_expression" => Kind::Text,
        "scoped_identifier" | "qualified_identifier" => Kind::Other,
        _ if name.ends_with("integer_literal") || name.ends_with("floating_point_literal") => Kind::Number,
        _ if name.ends_with("string_literal") => Kind::Text,
        _ if name.ends_with("_type") || name.ends_with("type_identifier") => Kind::Type,
        _ if name.ends_with("identifier") => Kind::Name,
        _ => Kind::Other,
    }
}
