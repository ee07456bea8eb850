//! The landmarks of JavaScript and TypeScript.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, Expression, ObjectPropertyKind, Program, TSTypeAnnotation};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::{Call, Landmarks, MOST_ITEMS, callee_name, excerpt, is_in_a_name, unquoted};
use crate::details::{Argument, Literal, Scalar};
use crate::parser::Request;
use crate::source::Offsets;

pub(crate) fn collect(program: &Program, request: Request, found: &mut Landmarks) {
    found.comments = program.comments.iter().map(|comment| offsets(comment.span)).collect();
    Walk { text: program.source_text, request, found }.visit_program(program);
}

struct Walk<'a> {
    text: &'a str,
    request: Request,
    found: &'a mut Landmarks,
}

impl<'a> Visit<'a> for Walk<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let declared = |it: &TSTypeAnnotation| offsets(it.type_annotation.span());
        let range = || offsets(node.span());
        match node {
            AstKind::StringLiteral(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::TSTemplateLiteralType(_)
            | AstKind::RegExpLiteral(_) => self.found.strings.push(range()),
            AstKind::JSXText(it) if !it.value.trim().is_empty() => self.found.strings.push(range()),
            AstKind::IfStatement(_) => self.found.conditionals.push(range()),
            AstKind::Function(it) => self.found.return_types.extend(it.return_type.as_deref().map(declared)),
            AstKind::TSMethodSignature(it) => {
                self.found.return_types.extend(it.return_type.as_deref().map(declared))
            }
            AstKind::ArrowFunctionExpression(it) => {
                self.found.return_types.extend(it.return_type.as_deref().map(declared))
            }
            AstKind::FunctionBody(_) | AstKind::ClassBody(_) => self.found.bodies.push(range()),
            AstKind::Decorator(decorator) => {
                let call = match &decorator.expression {
                    Expression::CallExpression(call) => {
                        self.call(decorator.span, &call.callee, &call.arguments)
                    }
                    name => self.call(decorator.span, name, &[]),
                };
                self.found.decorators.push(call);
            }
            AstKind::CallExpression(call) => {
                self.add_call(call.span, &call.callee, &call.arguments);
                // `Object.assign(exports, require("./a"))`
                let mut arguments = call.arguments.iter().filter_map(ast::Argument::as_expression);
                self.found
                    .reexports
                    .extend(arguments.any(|it| is_exports(it.span().source_text(self.text))).then(range));
            }
            AstKind::NewExpression(call) => self.add_call(call.span, &call.callee, &call.arguments),
            AstKind::ExportAllDeclaration(_) => self.found.reexports.push(range()),
            AstKind::AssignmentExpression(assignment) => {
                let target = assignment.left.span().source_text(self.text);
                let is_exported = is_exports(target)
                    || target.rsplit_once(['.', '[']).is_some_and(|(holder, _)| is_exports(holder));
                self.found.reexports.extend(is_exported.then(range));
            }
            _ => {}
        }
    }
}

impl Walk<'_> {
    fn add_call(&mut self, whole: Span, callee: &Expression, arguments: &[ast::Argument]) {
        if self.request.wants_call(self.name_of(callee)) {
            let call = self.call(whole, callee, arguments);
            self.found.calls.push(call);
        }
    }

    fn call(&self, whole: Span, callee: &Expression, arguments: &[ast::Argument]) -> Call {
        let argument = |it: &ast::Argument| Argument {
            keyword: None,
            value: it.as_expression().map_or(Literal::UNKNOWN, |value| literal(value, self.text)),
        };
        Call {
            range: offsets(whole),
            block_end: whole.end,
            callee: self.name_of(callee).to_owned(),
            arguments: arguments.iter().map(argument).collect(),
        }
    }

    /// `test.each(rows)("adds", …)` is a call of `test.each`.
    fn name_of(&self, callee: &Expression) -> &str {
        let named = match callee {
            Expression::CallExpression(inner) => &inner.callee,
            Expression::TaggedTemplateExpression(inner) => &inner.tag,
            plain => plain,
        };
        callee_name(named.span().source_text(self.text))
    }
}

fn is_exports(code: &str) -> bool {
    matches!(code, "exports" | "module.exports")
}

pub(crate) fn literal(value: &Expression, text: &str) -> Literal {
    let unknown = || Scalar::Computed(String::new());
    match value.get_inner_expression() {
        Expression::ArrayExpression(list) if list.elements.len() <= MOST_ITEMS => {
            let items = list.elements.iter().map(|item| item.as_expression());
            Literal::List(items.map(|item| item.map_or_else(unknown, |value| scalar(value, text))).collect())
        }
        Expression::ObjectExpression(object) if object.properties.len() <= MOST_ITEMS => {
            let entry = |property: &ObjectPropertyKind| match property {
                ObjectPropertyKind::ObjectProperty(it) => {
                    (it.key.static_name().unwrap_or_default().into_owned(), scalar(&it.value, text))
                }
                ObjectPropertyKind::SpreadProperty(_) => (String::new(), unknown()),
            };
            Literal::Map(object.properties.iter().map(entry).collect())
        }
        other => Literal::Scalar(scalar(other, text)),
    }
}

fn scalar(value: &Expression, text: &str) -> Scalar {
    let code = value.span().source_text(text);
    match value {
        Expression::StringLiteral(it) => Scalar::Text(it.value.to_string()),
        Expression::TemplateLiteral(it) if it.expressions.is_empty() => {
            Scalar::Text(unquoted(code).to_owned())
        }
        Expression::TemplateLiteral(_) => Scalar::Template(unquoted(code).to_owned()),
        Expression::NumericLiteral(_) => Scalar::Number(code.to_owned()),
        Expression::BooleanLiteral(it) => Scalar::Boolean(it.value),
        _ if code.chars().all(is_in_a_name) => Scalar::Name(code.to_owned()),
        _ => Scalar::Computed(excerpt(code)),
    }
}

fn offsets(span: Span) -> Offsets {
    (span.start, span.end)
}
