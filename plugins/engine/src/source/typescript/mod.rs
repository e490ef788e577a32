//! Erases TypeScript's types, and spells out its enums and parameter properties.
//!
//! oxc's own transformer prints the program afresh, which moves lines and would multiply the size of
//! the component.

mod classes;
mod enums;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::ScopeFlags;

use super::SyntaxError;
use super::edits::{Edits, next_token};

pub(super) fn strip<'a>(program: &Program<'a>, edits: &mut Edits<'a>) -> Result<(), SyntaxError> {
    let mut stripper = Stripper { edits, error: None };
    stripper.visit_program(program);
    stripper.error.map_or(Ok(()), Err)
}

struct Stripper<'a, 'e> {
    edits: &'e mut Edits<'a>,
    error: Option<SyntaxError>,
}

impl Stripper<'_, '_> {
    fn refuse(&mut self, span: Span, message: &str) {
        self.error.get_or_insert_with(|| SyntaxError::new(self.edits.code(), span.start, message));
    }

    fn erase(&mut self, span: Span) {
        self.edits.erase(span.start, span.end);
    }

    fn next_token(&self, offset: u32) -> u32 {
        next_token(self.edits.code(), offset)
    }

    /// Erases the `?` or `!` that follows a name.
    fn erase_mark(&mut self, name_end: u32) {
        let mark = self.next_token(name_end);
        self.edits.erase(mark, mark + 1);
    }

    /// With its last tokens gone, a statement could run on into the next line.
    fn keep_terminated(&mut self, span: Span) {
        if self.edits.last_ends_at(span.end) {
            self.edits.insert(span.end, ";");
        }
    }
}

/// Whether nothing of a declaration is left at run time.
pub(super) fn is_only_types(declaration: &Declaration<'_>) -> bool {
    match declaration {
        Declaration::FunctionDeclaration(function) => function.body.is_none(),
        Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => true,
        Declaration::TSNamespaceDeclaration(namespace) => holds_only_types(namespace),
        _ => declaration.declare(),
    }
}

fn holds_only_types(namespace: &TSNamespaceDeclaration<'_>) -> bool {
    namespace.declare
        || match &namespace.body {
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => holds_only_types(inner),
            TSNamespaceDeclarationBody::TSModuleBlock(block) => block.body.iter().all(|statement| match statement {
                Statement::ExportDeclaration(export) => is_only_types(&export.declaration),
                _ => statement.as_declaration().is_some_and(is_only_types),
            }),
        }
}

impl<'a> Visit<'a> for Stripper<'a, '_> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        walk::walk_statement(self, statement);
        if let Statement::ExpressionStatement(_)
        | Statement::VariableDeclaration(_)
        | Statement::ExportDeclaration(_)
        | Statement::ReturnStatement(_)
        | Statement::ThrowStatement(_) = statement
        {
            self.keep_terminated(statement.span());
        }
    }

    fn visit_declaration(&mut self, declaration: &Declaration<'a>) {
        match declaration {
            _ if is_only_types(declaration) => self.edits.erase_statement(declaration.span()),
            Declaration::VariableDeclaration(variables) => self.visit_variable_declaration(variables),
            Declaration::FunctionDeclaration(function) => self.visit_function(function, ScopeFlags::Function),
            Declaration::ClassDeclaration(class) => self.visit_class(class),
            Declaration::TSEnumDeclaration(declaration) => self.expand_enum(declaration),
            Declaration::TSImportEqualsDeclaration(_) => {}
            _ => self.refuse(declaration.span(), "a namespace may hold only types here; use an object"),
        }
    }

    fn visit_ts_interface_declaration(&mut self, _: &TSInterfaceDeclaration<'a>) {}

    fn visit_ts_type_annotation(&mut self, annotation: &TSTypeAnnotation<'a>) {
        self.erase(annotation.span);
    }

    fn visit_ts_type_parameter_declaration(&mut self, parameters: &TSTypeParameterDeclaration<'a>) {
        self.erase(parameters.span);
    }

    fn visit_ts_type_parameter_instantiation(&mut self, arguments: &TSTypeParameterInstantiation<'a>) {
        self.erase(arguments.span);
    }

    fn visit_ts_as_expression(&mut self, cast: &TSAsExpression<'a>) {
        self.visit_expression(&cast.expression);
        self.edits.erase(cast.expression.span().end, cast.span.end);
    }

    fn visit_ts_satisfies_expression(&mut self, check: &TSSatisfiesExpression<'a>) {
        self.visit_expression(&check.expression);
        self.edits.erase(check.expression.span().end, check.span.end);
    }

    fn visit_ts_non_null_expression(&mut self, assertion: &TSNonNullExpression<'a>) {
        self.visit_expression(&assertion.expression);
        self.edits.erase(assertion.span.end - 1, assertion.span.end);
    }

    /// The parentheses keep `() => <T>{}` an object.
    fn visit_ts_type_assertion(&mut self, cast: &TSTypeAssertion<'a>) {
        self.edits.replace(cast.span.start, cast.expression.span().start, "(");
        self.visit_expression(&cast.expression);
        self.edits.insert(cast.span.end, ")");
    }

    fn visit_ts_this_parameter(&mut self, parameter: &TSThisParameter<'a>) {
        let next = self.next_token(parameter.span.end);
        let comma = self.edits.code()[next as usize..].starts_with(',');
        self.edits.erase(parameter.span.start, next + u32::from(comma));
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        if variable.definite {
            self.erase_mark(variable.id.span().end);
        }
        walk::walk_variable_declarator(self, variable);
    }

    fn visit_formal_parameter(&mut self, parameter: &FormalParameter<'a>) {
        if parameter.has_modifier() {
            self.edits.erase(parameter.span.start, parameter.pattern.span().start);
        }
        if parameter.optional {
            self.erase_mark(parameter.pattern.span().end);
        }
        walk::walk_formal_parameter(self, parameter);
    }

    /// No line may end after `async` or before `=>`, so the parentheses move outwards over the types.
    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        if let Some(types) = &arrow.type_parameters {
            self.edits.replace(types.span.start, arrow.params.span.start + 1, "(");
        }
        self.visit_formal_parameters(&arrow.params);
        if let Some(returned) = &arrow.return_type {
            self.edits.erase(arrow.params.span.end - 1, returned.span.end);
            self.edits.insert(returned.span.end, ")");
        }
        self.visit_arrow_function_body(&arrow.body);
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        self.strip_class(class);
    }

    fn visit_decorator(&mut self, decorator: &Decorator<'a>) {
        self.refuse(decorator.span, "decorators are not supported; call the function instead");
    }
}
