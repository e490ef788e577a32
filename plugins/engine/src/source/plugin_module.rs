//! Readies one module of a plugin or a notebook. Unlike a script, it keeps its imports and exports.

use oxc_allocator::Allocator;
use oxc_ast::ast::{ExportDefaultDeclarationKind, ExportSpecifier, ImportDeclarationSpecifier, Statement};
use oxc_span::{GetSpan, SourceType, Span};

use super::edits::{Edits, next_token};
use super::value_names::ValueNames;
use super::{SyntaxError, hooks, parse, typescript};

pub(crate) fn prepare_module(path: &str, source: &str) -> Result<String, String> {
    prepare(path, source, false).map_err(|error| format!("SyntaxError: {}", placed(&error, path)))
}

/// For a module that runs as a script does, with the global `$witmoot`. The error is a `SyntaxError`'s message.
pub(crate) fn prepare_script_module(path: &str, source: &str) -> Result<String, String> {
    prepare(path, source, true).map_err(|error| placed(&error, path))
}

fn placed(error: &SyntaxError, path: &str) -> String {
    format!("{} ({path}:{})", error.message, error.line)
}

fn prepare(path: &str, source: &str, marks_throws: bool) -> Result<String, SyntaxError> {
    let is_typescript = path.ends_with(".ts") || path.ends_with(".mts");
    let arena = Allocator::new();
    let language = if is_typescript { SourceType::ts().with_module(true) } else { SourceType::mjs() };
    let program = parse::parse_as(&arena, source, language)?;
    let mut edits = Edits::new(source);
    hooks::mark_lines(&program, &mut edits, marks_throws);
    if is_typescript {
        typescript::strip(&program, &mut edits)?;
        let names = ValueNames::of(&program);
        program.body.iter().for_each(|statement| erase_types(statement, &names, &mut edits));
    }
    let mut module = String::with_capacity(source.len());
    edits.apply(&mut module);
    Ok(module)
}

/// Erases the types that a statement imports or exports. As in `tsc`, a name that is never used as a
/// value is taken for one.
fn erase_types(statement: &Statement<'_>, names: &ValueNames<'_>, edits: &mut Edits<'_>) {
    let is_only_types = match statement {
        Statement::ImportDeclaration(import) => {
            for specifier in import.specifiers.iter().flatten() {
                if let ImportDeclarationSpecifier::ImportSpecifier(named) = specifier
                    && (named.import_kind.is_type() || !names.is_used_as_value(named.local.name.as_str()))
                {
                    erase_specifier(specifier.span(), edits);
                }
            }
            import.import_kind.is_type()
        }
        Statement::ExportNamedDeclaration(export) => {
            erase_exported_types(&export.specifiers, |name| names.is_only_a_type(name), edits);
            export.export_kind.is_type()
        }
        Statement::ExportFromDeclaration(export) => {
            erase_exported_types(&export.specifiers, |_| false, edits);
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

fn erase_exported_types(specifiers: &[ExportSpecifier<'_>], is_type: impl Fn(&str) -> bool, edits: &mut Edits<'_>) {
    for specifier in specifiers.iter().filter(|it| it.export_kind.is_type() || is_type(it.local.name().as_str())) {
        erase_specifier(specifier.span, edits);
    }
}

fn erase_specifier(span: Span, edits: &mut Edits<'_>) {
    let next = next_token(edits.code(), span.end);
    let comma = edits.code()[next as usize..].starts_with(',');
    edits.erase(span.start, next + u32::from(comma));
}
