//! Routes `import()` through the prelude, and adds what errors need to know their lines.

use oxc_allocator::ArenaVec;
use oxc_ast::ast::{BindingPattern, ImportExpression, MemberExpression, Program, Statement, ThrowStatement};
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::GetSpan;

use super::edits::Edits;

pub(super) fn insert<'a>(program: &Program<'a>, edits: &mut Edits<'a>) {
    Hooks { edits, unmarked: None, throws: true, imports: true }.visit_program(program);
}

/// For a module, which keeps its own `import()`. Only `throws` needs `$witmoot`.
pub(super) fn mark_lines<'a>(program: &Program<'a>, edits: &mut Edits<'a>, throws: bool) {
    Hooks { edits, unmarked: None, throws, imports: false }.visit_program(program);
}

struct Hooks<'a, 'e> {
    edits: &'e mut Edits<'a>,
    /// Where the enclosing statement starts, until it has been marked.
    unmarked: Option<u32>,
    throws: bool,
    imports: bool,
}

impl Hooks<'_, '_> {
    /// QuickJS notes the line at identifiers and expression statements. What can fail before either
    /// would be blamed on the statement above, so an empty expression statement goes first.
    fn mark_line(&mut self) {
        if let Some(start) = self.unmarked.take() {
            self.edits.insert(start, ";0;");
        }
    }
}

impl<'a> VisitJs<'a> for Hooks<'a, '_> {
    fn visit_statements(&mut self, statements: &ArenaVec<'a, Statement<'a>>) {
        let outer = self.unmarked;
        for statement in statements {
            self.unmarked = Some(statement.span().start);
            self.visit_statement(statement);
        }
        self.unmarked = outer;
    }

    fn visit_binding_pattern(&mut self, pattern: &BindingPattern<'a>) {
        if pattern.is_destructuring_pattern() {
            self.mark_line();
        }
        walk_js::walk_binding_pattern(self, pattern);
    }

    fn visit_member_expression(&mut self, member: &MemberExpression<'a>) {
        if member.object().get_inner_expression().is_null() {
            self.mark_line();
        }
        walk_js::walk_member_expression(self, member);
    }

    /// A thrown value that is not an `Error` has no stack to take a line from.
    fn visit_throw_statement(&mut self, statement: &ThrowStatement<'a>) {
        if !self.throws {
            return walk_js::walk_throw_statement(self, statement);
        }
        let value = statement.argument.span();
        self.edits.insert(value.start, " $witmoot.thrown((");
        walk_js::walk_throw_statement(self, statement);
        self.edits.insert(value.end, "))");
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        if self.imports {
            self.edits.replace(import.span.start, import.span.start + "import".len() as u32, " $witmoot.import");
        }
        walk_js::walk_import_expression(self, import);
    }
}
