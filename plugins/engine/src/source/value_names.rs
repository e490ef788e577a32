//! Tells the names of a TypeScript module's values from those of its types.

use std::collections::HashSet;

use oxc_ast::ast::{
    BindingIdentifier, IdentifierReference, ImportDeclaration, ImportDeclarationSpecifier, Program, TSClassImplements,
    TSInterfaceDeclaration, TSType, TSTypeAliasDeclaration,
};
use oxc_ast_visit::Visit;

/// Scopes are ignored, so a name counts as a value's also where it means something else.
#[derive(Default)]
pub(super) struct ValueNames<'a> {
    used: HashSet<&'a str>,
    values: HashSet<&'a str>,
    types: HashSet<&'a str>,
}

impl<'a> ValueNames<'a> {
    pub(super) fn of(program: &Program<'a>) -> Self {
        let mut names = Self::default();
        names.visit_program(program);
        names
    }

    pub(super) fn is_used_as_value(&self, name: &str) -> bool {
        self.used.contains(name)
    }

    pub(super) fn is_only_a_type(&self, name: &str) -> bool {
        self.types.contains(name) && !self.values.contains(name)
    }
}

impl<'a> Visit<'a> for ValueNames<'a> {
    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        self.used.insert(identifier.name.as_str());
    }

    fn visit_binding_identifier(&mut self, identifier: &BindingIdentifier<'a>) {
        self.values.insert(identifier.name.as_str());
    }

    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        for specifier in import.specifiers.iter().flatten() {
            let is_type = import.import_kind.is_type()
                || matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(it) if it.import_kind.is_type());
            (if is_type { &mut self.types } else { &mut self.values }).insert(specifier.local().name.as_str());
        }
    }

    fn visit_ts_interface_declaration(&mut self, interface: &TSInterfaceDeclaration<'a>) {
        self.types.insert(interface.id.name.as_str());
    }

    fn visit_ts_type_alias_declaration(&mut self, alias: &TSTypeAliasDeclaration<'a>) {
        self.types.insert(alias.id.name.as_str());
    }

    fn visit_ts_type(&mut self, _: &TSType<'a>) {}

    fn visit_ts_class_implements(&mut self, _: &TSClassImplements<'a>) {}
}
