//! Finds the names that a TypeScript module uses outside its types.

use std::collections::HashSet;

use oxc_ast::ast::{IdentifierReference, Program, TSClassImplements, TSInterfaceDeclaration, TSType};
use oxc_ast_visit::Visit;

/// Scopes are ignored, so a name counts also where it means something else.
pub(super) fn used_in<'a>(program: &Program<'a>) -> HashSet<&'a str> {
    let mut names = Names(HashSet::new());
    names.visit_program(program);
    names.0
}

struct Names<'a>(HashSet<&'a str>);

impl<'a> Visit<'a> for Names<'a> {
    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        self.0.insert(identifier.name.as_str());
    }

    fn visit_ts_type(&mut self, _: &TSType<'a>) {}

    fn visit_ts_interface_declaration(&mut self, _: &TSInterfaceDeclaration<'a>) {}

    fn visit_ts_class_implements(&mut self, _: &TSClassImplements<'a>) {}
}
