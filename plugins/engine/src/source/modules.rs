//! Rewrites `import` and `export`, which a function's body cannot hold.

use oxc_ast::ast::{
    ExportDefaultDeclaration, ExportDefaultDeclarationKind, ImportDeclaration, ImportDeclarationSpecifier, Program,
    Statement, TSModuleReference,
};
use oxc_span::GetSpan;

use super::SyntaxError;
use super::edits::Edits;

const DEFAULT_EXPORT: &str = "$default";

/// Returns the name that holds the default export, if there is one.
pub(super) fn rewrite<'a>(program: &Program<'a>, edits: &mut Edits<'a>) -> Result<Option<&'a str>, SyntaxError> {
    let mut default_export = None;
    for statement in &program.body {
        let span = statement.span();
        match statement {
            Statement::ImportDeclaration(import) => edits.replace(span.start, span.end, bindings(import, edits.code())),
            Statement::TSImportEqualsDeclaration(import) if import.import_kind.is_type() => edits.erase_statement(span),
            Statement::TSImportEqualsDeclaration(import) => {
                let hook = matches!(import.module_reference, TSModuleReference::ExternalModuleReference(_));
                let declaration = format!("const {} = {}", import.id.name, if hook { "$witmoot." } else { "" });
                edits.replace(span.start, import.module_reference.span().start, declaration);
            }
            Statement::ExportDefaultDeclaration(export) => {
                default_export = name_default(export, edits).or(default_export)
            }
            Statement::ExportDeclaration(export) => edits.replace(span.start, export.declaration.span().start, ";"),
            Statement::ExportNamedDeclaration(export) => {
                let default = export.specifiers.iter().find(|specifier| specifier.exported.name() == "default");
                default_export = default.map(|specifier| specifier.local.name().as_str()).or(default_export);
                edits.erase_statement(span);
            }
            _ if statement.is_module_declaration() => {
                let message = "a script cannot export this way; use `return` or `export default`";
                return Err(SyntaxError::new(edits.code(), span.start, message));
            }
            _ => {}
        }
    }
    Ok(default_export)
}

/// The statement that binds what `import` names.
fn bindings(import: &ImportDeclaration<'_>, code: &str) -> String {
    let module = format!("$witmoot.require({})", import.source.span.source_text(code));
    let mut statements = String::from(";");
    if import.import_kind.is_type() {
        return statements;
    }
    let Some(specifiers) = &import.specifiers else { return format!(";{module};") };
    for specifier in specifiers {
        let local = specifier.local().name;
        statements += &match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(named) if named.import_kind.is_type() => continue,
            ImportDeclarationSpecifier::ImportSpecifier(named) => {
                format!("const {{ {}: {local} }} = {module};", named.imported.span().source_text(code))
            }
            _ => format!("const {local} = {module};"),
        };
    }
    statements
}

fn name_default<'a>(export: &ExportDefaultDeclaration<'a>, edits: &mut Edits<'a>) -> Option<&'a str> {
    let own_name = match &export.declaration {
        ExportDefaultDeclarationKind::FunctionDeclaration(function) if function.body.is_some() => function.id.as_ref(),
        ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
        ExportDefaultDeclarationKind::FunctionDeclaration(_)
        | ExportDefaultDeclarationKind::TSInterfaceDeclaration(_) => {
            edits.erase_statement(export.span);
            return None;
        }
        _ => None,
    };
    let value_start = export.declaration.span().start;
    if let Some(identifier) = own_name {
        edits.replace(export.span.start, value_start, ";");
        return Some(identifier.name.as_str());
    }
    edits.replace(export.span.start, value_start, format!(";const {DEFAULT_EXPORT} = "));
    edits.insert(export.span.end, ";");
    Some(DEFAULT_EXPORT)
}
