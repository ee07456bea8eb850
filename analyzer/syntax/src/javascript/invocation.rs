//! The functions and classes that a test can reach in a module, and what it takes to call each again.

use std::ops::RangeInclusive;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType, Span};

use crate::source::Source;

/// No module that someone wrote is so long, and the tree of one could be too deep to walk.
const LARGEST_FILE: usize = 512 << 10;
const STACK: usize = 512 << 20;

#[derive(Debug, Default)]
pub struct JsModule {
    pub is_commonjs: bool,
    /// A name at the top level, and the key under which it is exported. None for `module.exports` itself.
    pub exports: Vec<(String, Option<String>)>,
    pub functions: Vec<JsFunction>,
    /// Classes with `#private` members, which no object made from outside has.
    pub sealed: Vec<String>,
    /// The relative paths that it imports.
    pub neighbours: Vec<String>,
}

#[derive(Debug)]
pub struct JsFunction {
    /// A name at the top level, then members: `Cart`, `prototype`, `total`.
    pub path: Vec<String>,
    pub lines: RangeInclusive<u32>,
    pub parameters: Vec<Binding>,
    pub rest: Option<String>,
    pub is_constructor: bool,
    pub is_generator: bool,
    /// The names that it assigns to, each with its line.
    pub assigned: Vec<(String, u32)>,
}

/// How a parameter takes its argument apart.
#[derive(Debug)]
pub enum Binding {
    Name(String),
    Object(Vec<(String, Binding)>),
    Array(Vec<Binding>),
    Unknown,
}

pub fn js_module(text: &str, path: &str) -> Option<JsModule> {
    let kind = SourceType::from_path(path).ok().filter(|_| text.len() < LARGEST_FILE)?;
    stacker::grow(STACK, || {
        let (allocator, source) = (Allocator::default(), Source::new(text));
        let program = Parser::new(
            &allocator,
            text,
            kind.with_unambiguous(true).with_jsx(!kind.is_typescript() || kind.is_jsx()),
        )
        .parse()
        .program;
        let is_commonjs = !kind.is_typescript() && !program.body.iter().any(Statement::is_module_declaration);
        let mut reader = Reader { source: &source, module: JsModule { is_commonjs, ..JsModule::default() } };
        program.body.iter().for_each(|statement| _ = reader.statement(statement));
        let quoted = text.split(['"', '\'']).filter(|it| it.starts_with("./") || it.starts_with("../"));
        Some(JsModule { neighbours: quoted.map(str::to_owned).collect(), ..reader.module })
    })
}

struct Reader<'s> {
    source: &'s Source<'s>,
    module: JsModule,
}

impl Reader<'_> {
    fn statement(&mut self, statement: &Statement) -> Option<()> {
        match statement {
            Statement::ExportDeclaration(export) => {
                let names = self.declaration(&export.declaration);
                self.module.exports.extend(names.into_iter().map(|name| (name.clone(), Some(name))));
            }
            Statement::ExportNamedDeclaration(export) => {
                let pairs = export
                    .specifiers
                    .iter()
                    .map(|it| (it.local.name().to_string(), Some(it.exported.name().to_string())));
                self.module.exports.extend(pairs);
            }
            Statement::ExportDefaultDeclaration(export) => {
                let named = |id: &Option<BindingIdentifier>| {
                    vec![id.as_ref().map_or("default", |it| it.name.as_str()).to_owned()]
                };
                let path = match &export.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(it) => {
                        Some(named(&it.id)).inspect(|path| self.function(path, it, false))?
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(it) => {
                        Some(named(&it.id)).inspect(|path| self.class(path, it))?
                    }
                    other => return self.export(other.as_expression()?, Some("default".to_owned())),
                };
                self.module.exports.push((path.concat(), Some("default".to_owned())));
            }
            Statement::ExpressionStatement(statement) => _ = self.assignment(&statement.expression),
            _ => _ = self.declaration(statement.as_declaration()?),
        }
        Some(())
    }

    /// Gives the names that it declares.
    fn declaration(&mut self, declaration: &Declaration) -> Vec<String> {
        let name = Vec::from_iter(declaration.id().map(|id| id.name.to_string()));
        match declaration {
            Declaration::FunctionDeclaration(function) => self.function(&name, function, false),
            Declaration::ClassDeclaration(class) => self.class(&name, class),
            Declaration::VariableDeclaration(all) => {
                let named = all
                    .declarations
                    .iter()
                    .filter_map(|it| Some((it.id.get_identifier_name()?.to_string(), it.init.as_ref()?)));
                return named
                    .inspect(|(name, value)| self.value(std::slice::from_ref(name), value))
                    .map(|it| it.0)
                    .collect();
            }
            _ => {}
        }
        name
    }

    fn assignment(&mut self, expression: &Expression) -> Option<()> {
        let Expression::AssignmentExpression(assignment) = expression else { return None };
        let target =
            &self.source.text()[assignment.left.span().start as usize..assignment.left.span().end as usize];
        let path = Vec::from_iter(target.split('.').map(str::to_owned));
        let mut value = &assignment.right;
        while let Expression::AssignmentExpression(inner) = value {
            self.assignment(value);
            value = &inner.right;
        }
        match Vec::from_iter(path.iter().map(String::as_str))[..] {
            ["module", "exports"] => self.export(value, None),
            ["module", "exports", key] | ["exports", key] => self.export(value, Some(key.to_owned())),
            _ => {
                self.value(&path, value);
                Some(())
            }
        }
    }

    fn export(&mut self, value: &Expression, key: Option<String>) -> Option<()> {
        let name = match value {
            Expression::Identifier(name) => name.name.to_string(),
            Expression::ObjectExpression(object) if key.is_none() => {
                let members = object.properties.iter().filter_map(|it| it.as_property());
                members.for_each(|it| {
                    _ = it.key.static_name().and_then(|key| self.export(&it.value, Some(key.into_owned())))
                });
                return Some(());
            }
            Expression::ClassExpression(class) if class.id.is_some() => class.id.as_ref()?.name.to_string(),
            _ => format!("exports[{}]", key.as_deref().unwrap_or_default()),
        };
        self.value(std::slice::from_ref(&name), value);
        self.module.exports.push((name, key));
        Some(())
    }

    fn value(&mut self, path: &[String], value: &Expression) {
        match value.get_inner_expression() {
            Expression::FunctionExpression(function) => self.function(path, function, false),
            Expression::ArrowFunctionExpression(arrow) => {
                let mut assigned = Assigned::default();
                assigned.visit_arrow_function_expression(arrow);
                self.add(path, arrow.span, &arrow.params, assigned, (false, false));
            }
            Expression::ClassExpression(class) => self.class(path, class),
            Expression::ObjectExpression(object) if path.len() < 3 => {
                for member in object
                    .properties
                    .iter()
                    .filter_map(|it| it.as_property())
                    .filter(|it| it.kind == PropertyKind::Init)
                {
                    member
                        .key
                        .static_name()
                        .inspect(|key| self.value(&[path, &[key.to_string()]].concat(), &member.value));
                }
            }
            _ => {}
        }
    }

    fn class(&mut self, path: &[String], class: &Class) {
        if class.body.body.iter().any(|it| it.property_key().is_some_and(PropertyKey::is_private_identifier))
        {
            self.module.sealed.extend(path.last().cloned());
        }
        for element in &class.body.body {
            let ClassElement::MethodDefinition(method) = element else { continue };
            let holder =
                if method.r#static { path.to_vec() } else { [path, &["prototype".to_owned()]].concat() };
            match (method.kind, method.key.static_name()) {
                (MethodDefinitionKind::Constructor, _) => self.function(path, &method.value, true),
                (MethodDefinitionKind::Method, Some(name)) => {
                    self.function(&[holder, vec![name.into_owned()]].concat(), &method.value, false)
                }
                _ => {}
            }
        }
    }

    fn function(&mut self, path: &[String], function: &Function, is_constructor: bool) {
        let mut assigned = Assigned::default();
        function.body.as_ref().inspect(|body| assigned.visit_function_body(body));
        self.add(path, function.span, &function.params, assigned, (is_constructor, function.generator));
    }

    fn add(
        &mut self,
        path: &[String],
        span: Span,
        parameters: &FormalParameters,
        assigned: Assigned,
        (is_constructor, is_generator): (bool, bool),
    ) {
        let line = |offset| self.source.line(offset);
        self.module.functions.push(JsFunction {
            path: path.to_vec(),
            lines: line(span.start)..=line(span.end),
            parameters: parameters.items.iter().map(|it| binding(&it.pattern)).collect(),
            rest: parameters
                .rest
                .as_ref()
                .and_then(|it| Some(it.rest.argument.get_identifier_name()?.to_string())),
            is_constructor,
            is_generator,
            assigned: assigned.0.into_iter().map(|(name, offset)| (name, line(offset))).collect(),
        });
    }
}

fn binding(pattern: &BindingPattern) -> Binding {
    match pattern {
        BindingPattern::BindingIdentifier(name) => Binding::Name(name.name.to_string()),
        BindingPattern::AssignmentPattern(with_default) => binding(&with_default.left),
        BindingPattern::ObjectPattern(object) if object.rest.is_none() => {
            let members = object
                .properties
                .iter()
                .map(|it| Some((it.key.static_name()?.into_owned(), binding(&it.value))));
            members.collect::<Option<_>>().map_or(Binding::Unknown, Binding::Object)
        }
        BindingPattern::ArrayPattern(array) if array.rest.is_none() => Binding::Array(
            array.elements.iter().map(|it| it.as_ref().map_or(Binding::Unknown, binding)).collect(),
        ),
        _ => Binding::Unknown,
    }
}

/// Names, each with its offset.
#[derive(Default)]
struct Assigned(Vec<(String, u32)>);

impl<'a> Visit<'a> for Assigned {
    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(name) = target {
            self.0.push((name.name.to_string(), name.span.start));
        }
    }
}
