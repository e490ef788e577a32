//! Routes `throw` and `import()` through the prelude.

use oxc_ast::ast::{ImportExpression, Program, ThrowStatement};
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::GetSpan;

use super::edits::Edits;

pub(super) fn insert<'a>(program: &Program<'a>, edits: &mut Edits<'a>) {
    // Most scripts have neither.
    if program.source_text.contains("throw") || program.source_text.contains("import") {
        Hooks { edits }.visit_program(program);
    }
}

struct Hooks<'a, 'e> {
    edits: &'e mut Edits<'a>,
}

impl<'a> VisitJs<'a> for Hooks<'a, '_> {
    /// A thrown value that is not an `Error` has no stack to take a line from.
    fn visit_throw_statement(&mut self, statement: &ThrowStatement<'a>) {
        let value = statement.argument.span();
        self.edits.insert(value.start, " $witmoot.thrown((");
        walk_js::walk_throw_statement(self, statement);
        self.edits.insert(value.end, "))");
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        self.edits.insert(import.span.start, " $witmoot.");
        walk_js::walk_import_expression(self, import);
    }
}
