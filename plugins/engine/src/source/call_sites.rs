//! Finds where a call begins. QuickJS places a call at the last name among its arguments, which may
//! be many lines further down.

use oxc_ast::ast::{CallExpression, Expression, Program};
use oxc_ast_visit::{VisitJs, walk_js};

use super::line_at;

/// The first line of the innermost call that spans `line` and whose function has one of `names`.
pub(super) fn first_line(program: &Program<'_>, names: &[String], line: usize) -> Option<usize> {
    let code = program.source_text;
    let lines = code.split_inclusive('\n');
    let start: usize = lines.clone().take(line.checked_sub(1)?).map(str::len).sum();
    let end = start + lines.skip(line - 1).map(str::len).next()?;
    let mut search = Search { names, start: start as u32, end: end as u32, found: None };
    search.visit_program(program);
    search.found.map(|offset| line_at(code, offset as usize))
}

struct Search<'n> {
    names: &'n [String],
    start: u32,
    end: u32,
    found: Option<u32>,
}

impl<'a> VisitJs<'a> for Search<'_> {
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let callee = match call.callee.get_inner_expression() {
            Expression::Identifier(identifier) => Some((identifier.name.as_str(), identifier.span.start)),
            Expression::StaticMemberExpression(member) => {
                Some((member.property.name.as_str(), member.property.span.start))
            }
            _ => None,
        };
        if let Some((name, offset)) = callee
            && offset < self.end
            && call.span.end > self.start
            && self.names.iter().any(|wanted| wanted == name)
        {
            self.found = Some(offset);
        }
        walk_js::walk_call_expression(self, call);
    }
}
