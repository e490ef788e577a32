//! Finds the value of a script that does not `return` or export one.

use oxc_ast::ast::{Declaration, IdentifierReference, Program, Statement};
use oxc_ast_visit::VisitJs;
use oxc_span::{GetSpan, Span};

use super::edits::Edits;

/// Returns the last expression. If the script only declares things, gives the name of its main
/// function instead.
pub(super) fn add_return<'a>(program: &Program<'a>, edits: &mut Edits<'a>) -> Option<&'a str> {
    if program.body.is_empty()
        && let Some(string) = program.directives.last()
    {
        edits.insert(string.span.start, "return ");
    }
    return_last(&program.body, edits);
    main_function(program)
}

fn return_last(statements: &[Statement<'_>], edits: &mut Edits<'_>) {
    let hoisted = |statement: &Statement| {
        matches!(
            statement,
            Statement::EmptyStatement(_)
                | Statement::FunctionDeclaration(_)
                | Statement::TSTypeAliasDeclaration(_)
                | Statement::TSInterfaceDeclaration(_)
        )
    };
    match statements.iter().rfind(|statement| !hoisted(statement)) {
        Some(Statement::ExpressionStatement(statement)) => edits.insert(statement.span.start, "return "),
        Some(Statement::BlockStatement(block)) => return_last(&block.body, edits),
        Some(Statement::IfStatement(statement)) => {
            return_last(std::slice::from_ref(&statement.consequent), edits);
            return_last(statement.alternate.as_slice(), edits);
        }
        Some(Statement::TryStatement(statement)) => {
            return_last(&statement.block.body, edits);
            if let Some(handler) = &statement.handler {
                return_last(&handler.body.body, edits);
            }
        }
        _ => {}
    }
}

/// The function that a script of nothing but declarations leaves unused: `main`, or else the last such.
fn main_function<'a>(program: &Program<'a>) -> Option<&'a str> {
    let mut functions = Vec::new();
    for statement in &program.body {
        let declaration = match statement {
            Statement::ExportDeclaration(export) => &export.declaration,
            Statement::EmptyStatement(_) => continue,
            _ if statement.is_module_declaration() => continue,
            _ => statement.as_declaration()?,
        };
        functions.push(function_name(declaration).map(|name| (name, statement.span())));
    }
    let is_unused = |&(name, declaration): &(&'a str, Span)| {
        let mut search = UseSearch { name, declaration, found: false };
        search.visit_program(program);
        !search.found
    };
    // A script that ends by computing something has done its work, and only declared helpers.
    let main = functions.iter().flatten().copied().find(|(name, _)| *name == "main");
    let others = functions.iter().rev().map_while(|function| *function).filter(|_| main.is_none());
    main.into_iter().chain(others).find(is_unused).map(|(name, _)| name)
}

fn function_name<'a>(declaration: &Declaration<'a>) -> Option<&'a str> {
    match declaration {
        Declaration::FunctionDeclaration(function) if function.body.is_some() => {
            Some(function.id.as_ref()?.name.as_str())
        }
        Declaration::VariableDeclaration(variables) => {
            let variable = variables.declarations.last()?;
            let name = variable.id.get_binding_identifier()?.name.as_str();
            variable.init.as_ref()?.get_inner_expression().is_function().then_some(name)
        }
        _ => None,
    }
}

/// Looks for a use of a name outside its own declaration.
struct UseSearch<'a> {
    name: &'a str,
    declaration: Span,
    found: bool,
}

impl<'a> VisitJs<'a> for UseSearch<'a> {
    fn visit_export_named_declaration(&mut self, _: &oxc_ast::ast::ExportNamedDeclaration<'a>) {}

    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        self.found |= identifier.name.as_str() == self.name && !self.declaration.contains_inclusive(identifier.span);
    }
}
