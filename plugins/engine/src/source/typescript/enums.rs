//! Spells an enum out as the statements that build its object.

use oxc_ast::ast::{TSEnumDeclaration, TSEnumMemberName};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;
use oxc_syntax::keyword::is_reserved_keyword;

use super::Stripper;

impl<'a> Stripper<'a, '_> {
    pub(super) fn expand_enum(&mut self, declaration: &TSEnumDeclaration<'a>) {
        let name = declaration.id.name;
        // `var`, because a second declaration of the same name adds to the first.
        let mut pending = format!("var {name} = {name} ?? {{}}; {{ let $enum = {name}, $value = -1; {{");
        let mut done = declaration.span.start;
        for member in &declaration.body.members {
            let written = member.id.span().source_text(self.edits.code());
            let is_identifier = matches!(member.id, TSEnumMemberName::Identifier(_));
            let key = if is_identifier { format!("\"{written}\"") } else { written.to_owned() };
            // Later members may use this one by its bare name.
            if is_identifier && !is_reserved_keyword(written) {
                pending += &format!("const {written} = ");
            }
            pending += &format!("$value = $enum[{key}] = ");
            match &member.initializer {
                Some(value) => {
                    self.edits.replace(done, value.span().start, std::mem::take(&mut pending));
                    self.visit_expression(value);
                    done = value.span().end;
                }
                None => pending += "$value + 1",
            }
            pending += &format!("; if (typeof $value === \"number\") $enum[$value] = {key};");
        }
        self.edits.replace(done, declaration.span.end, pending + "}}");
    }
}
