//! Readies one module of a plugin. Unlike a script, it keeps its imports and exports.

use oxc_allocator::Allocator;
use oxc_ast::ast::{ExportDefaultDeclarationKind, ExportSpecifier, ImportDeclarationSpecifier, Statement};
use oxc_span::{GetSpan, SourceType, Span};

use super::edits::{Edits, next_token};
use super::{SyntaxError, hooks, parse, typescript};

pub(crate) fn prepare_module(path: &str, source: &str) -> Result<String, String> {
    let is_typescript = path.ends_with(".ts") || path.ends_with(".mts");
    prepare(source, is_typescript).map_err(|error| format!("SyntaxError: {} ({path}:{})", error.message, error.line))
}

fn prepare(source: &str, is_typescript: bool) -> Result<String, SyntaxError> {
    let arena = Allocator::new();
    let language = if is_typescript { SourceType::ts().with_module(true) } else { SourceType::mjs() };
    let program = parse::parse_as(&arena, source, language)?;
    let mut edits = Edits::new(source);
    hooks::mark_lines(&program, &mut edits);
    if is_typescript {
        typescript::strip(&program, &mut edits)?;
        program.body.iter().for_each(|statement| erase_types(statement, &mut edits));
    }
    let mut module = String::with_capacity(source.len());
    edits.apply(&mut module);
    Ok(module)
}

/// Erases the types that a statement imports or exports.
fn erase_types(statement: &Statement<'_>, edits: &mut Edits<'_>) {
    let is_only_types = match statement {
        Statement::ImportDeclaration(import) => {
            for specifier in import.specifiers.iter().flatten() {
                if matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(it) if it.import_kind.is_type()) {
                    erase_specifier(specifier.span(), edits);
                }
            }
            import.import_kind.is_type()
        }
        Statement::ExportNamedDeclaration(export) => {
            erase_exported_types(&export.specifiers, edits);
            export.export_kind.is_type()
        }
        Statement::ExportFromDeclaration(export) => {
            erase_exported_types(&export.specifiers, edits);
            export.export_kind.is_type()
        }
        Statement::ExportAllDeclaration(export) => export.export_kind.is_type(),
        Statement::ExportDeclaration(export) => typescript::is_only_types(&export.declaration),
        Statement::ExportDefaultDeclaration(export) => match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.body.is_none(),
            declaration => matches!(declaration, ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)),
        },
        _ => false,
    };
    if is_only_types {
        edits.erase_statement(statement.span());
    }
}

fn erase_exported_types(specifiers: &[ExportSpecifier<'_>], edits: &mut Edits<'_>) {
    for specifier in specifiers.iter().filter(|specifier| specifier.export_kind.is_type()) {
        erase_specifier(specifier.span, edits);
    }
}

fn erase_specifier(span: Span, edits: &mut Edits<'_>) {
    let next = next_token(edits.code(), span.end);
    let comma = edits.code()[next as usize..].starts_with(',');
    edits.erase(span.start, next + u32::from(comma));
}
