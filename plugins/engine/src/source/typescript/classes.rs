//! What TypeScript adds to classes.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::Stripper;

impl<'a> Stripper<'a, '_> {
    pub(super) fn strip_class(&mut self, class: &Class<'a>) {
        self.visit_decorators(&class.decorators);
        if class.r#abstract {
            self.edits.erase(class.span.start, class.span.start + "abstract".len() as u32);
        }
        let mut head_end = class.id.as_ref().map_or(class.span.start + "class".len() as u32, |id| id.span.end);
        if let Some(types) = &class.type_parameters {
            self.erase(types.span);
            head_end = types.span.end;
        }
        if let Some(heritage) = &class.heritage {
            self.visit_class_heritage(heritage);
            head_end = heritage.type_arguments.as_ref().map_or(heritage.expression.span(), |types| types.span).end;
        }
        if !class.implements.is_empty() {
            self.edits.erase(head_end, class.body.span.start);
        }
        for element in &class.body.body {
            match element {
                ClassElement::StaticBlock(block) => self.visit_static_block(block),
                ClassElement::MethodDefinition(method) if method.value.body.is_some() => self.strip_method(method),
                ClassElement::PropertyDefinition(field) if !field.declare && !field.r#type.is_abstract() => {
                    self.strip_field(field);
                }
                ClassElement::AccessorProperty(field) => {
                    self.refuse(field.span, "`accessor` is not supported; use a field, or a getter and a setter");
                }
                _ => self.edits.erase_statement(element.span()),
            }
        }
    }

    fn strip_method(&mut self, method: &MethodDefinition<'a>) {
        if method.accessibility.is_some() || method.r#override {
            let kept = [
                (method.r#static, "static "),
                (method.value.r#async, "async "),
                (method.value.generator, "*"),
                (method.kind == MethodDefinitionKind::Get, "get "),
                (method.kind == MethodDefinitionKind::Set, "set "),
                (method.computed, "["),
            ];
            self.replace_modifiers(method.span.start, &method.key, &kept);
        }
        if method.optional {
            self.erase_mark_after_key(&method.key, method.computed);
        }
        walk::walk_method_definition(self, method);
        self.assign_parameter_properties(&method.value);
    }

    fn strip_field(&mut self, field: &PropertyDefinition<'a>) {
        if field.accessibility.is_some() || field.r#override || field.readonly {
            self.replace_modifiers(field.span.start, &field.key, &[(field.r#static, "static "), (field.computed, "[")]);
        }
        if field.optional || field.definite {
            self.erase_mark_after_key(&field.key, field.computed);
        }
        walk::walk_property_definition(self, field);
        self.keep_terminated(field.span);
    }

    fn replace_modifiers(&mut self, start: u32, key: &PropertyKey<'a>, kept: &[(bool, &str)]) {
        let words: String = kept.iter().filter(|(present, _)| *present).map(|(_, word)| *word).collect();
        self.edits.replace(start, key.span().start, format!(";{words}"));
    }

    fn erase_mark_after_key(&mut self, key: &PropertyKey<'a>, computed: bool) {
        let end = key.span().end;
        self.erase_mark(if computed { self.next_token(end) + "]".len() as u32 } else { end });
    }

    fn assign_parameter_properties(&mut self, constructor: &Function<'a>) {
        let Some(body) = &constructor.body else { return };
        let properties = constructor.params.items.iter().filter(|parameter| parameter.has_modifier());
        let calls_super = |statement: &&Statement| matches!(statement, Statement::ExpressionStatement(call) if call.expression.is_super_call_expression());
        for name in properties.filter_map(|parameter| parameter.pattern.get_identifier_name()) {
            let offset = body.statements.iter().find(calls_super).map_or(body.span.start + 1, |call| call.span().end);
            self.edits.insert(offset, format!(";this.{name} = {name};"));
        }
    }
}
