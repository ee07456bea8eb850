//! A parse tree, copied once into a flat list so that looking around it is cheap.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tree_sitter::{Language, ParseOptions, ParseState, Parser};

/// Recovering from errors can take quadratic time. The parser reports every hundred steps or so,
/// and sound code takes a step for every few bytes.
const BYTES_PER_REPORT: usize = 10;
const SPARE_REPORTS: usize = 1000;

pub(crate) struct Tree<'a> {
    text: &'a str,
    names: Rc<Names>,
    /// In source order, each before its children.
    entries: Vec<NodeData>,
    problem: Option<(u32, &'static str)>,
}

#[derive(Clone, Copy)]
struct NodeData {
    kind: u16,
    field: u16,
    role: Role,
    start: u32,
    end: u32,
    parent: u32,
    previous: u32,
    /// The first entry that is not inside this one.
    after: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Named,
    Token,
    Comment,
}

const NONE: u32 = u32::MAX;

struct Names {
    kinds: Vec<(Box<str>, Role)>,
    fields: Vec<Box<str>>,
}

thread_local! {
    static PARSERS: RefCell<FxHashMap<Language, (Parser, Rc<Names>)>> = RefCell::default();
}

impl Names {
    fn of(language: &Language) -> Self {
        let kind = |id| {
            let name = language.node_kind_for_id(id).unwrap_or_default();
            let role = match language.node_kind_is_named(id) {
                true if name.ends_with("comment") => Role::Comment,
                true => Role::Named,
                false => Role::Token,
            };
            (name.into(), role)
        };
        let field = |id| language.field_name_for_id(id).unwrap_or_default().into();
        Self {
            kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
            fields: (0..=language.field_count() as u16).map(field).collect(),
        }
    }
}

impl<'a> Tree<'a> {
    /// Parses `parsed`, whose offsets plus `shift` are offsets in `text`.
    pub fn parse(language: &Language, text: &'a str, parsed: &str, shift: i64) -> Self {
        let (tree, names) = PARSERS.with_borrow_mut(|parsers| {
            let (parser, names) = parsers.entry(language.clone()).or_insert_with(|| {
                let mut parser = Parser::new();
                parser
                    .set_language(language)
                    .expect("every grammar is linked with a version that the parser reads");
                (parser, Rc::new(Names::of(language)))
            });
            let mut allowance = SPARE_REPORTS + parsed.len() / BYTES_PER_REPORT;
            let mut report = |_: &ParseState| {
                allowance -= 1;
                if allowance == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let options = ParseOptions::new().progress_callback(&mut report);
            let mut input = |at: usize, _| parsed.as_bytes().get(at..).unwrap_or_default();
            let tree = parser.parse_with_options(&mut input, None, Some(options));
            parser.reset();
            (tree, names.clone())
        });
        let mut copy = Self { text, names, entries: Vec::new(), problem: None };
        match tree {
            Some(tree) => copy.fill(&tree, shift),
            None => {
                copy.problem = Some((0, "too irregular for the grammar; nothing was read"));
                let root = NodeData {
                    kind: 0,
                    field: 0,
                    role: Role::Named,
                    start: 0,
                    end: 0,
                    parent: NONE,
                    previous: NONE,
                    after: 1,
                };
                copy.entries.push(root);
            }
        }
        copy
    }

    fn fill(&mut self, tree: &tree_sitter::Tree, shift: i64) {
        let offset = |at: usize| (at as i64 + shift).clamp(0, self.text.len() as i64) as u32;
        let has_errors = tree.root_node().has_error();
        self.entries.reserve(tree.root_node().descendant_count());
        let mut cursor = tree.walk();
        let (mut parent, mut previous) = (NONE, NONE);
        loop {
            let (node, index) = (cursor.node(), self.entries.len() as u32);
            let (kind, start) = (node.kind_id(), offset(node.start_byte()));
            let role = self.names.kinds.get(kind as usize).map_or(Role::Named, |(_, role)| *role);
            let field = cursor.field_id().map_or(0, u16::from);
            self.entries.push(NodeData {
                kind,
                field,
                role,
                start,
                end: offset(node.end_byte()),
                parent,
                previous,
                after: index + 1,
            });
            if has_errors
                && (node.is_error() || node.is_missing())
                && self
                    .problem
                    .is_none_or(|(at, _)| self.entries.get(parent as usize).is_some_and(|it| it.start == at))
            {
                self.problem = Some((start, "syntax that the grammar rejects; the rest was read"));
            }
            if role != Role::Comment && cursor.goto_first_child() {
                (parent, previous) = (index, NONE);
                continue;
            }
            previous = index;
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    if has_errors {
                        self.problem.get_or_insert((
                            offset(tree.root_node().end_byte()),
                            "ends in the middle of something",
                        ));
                    }
                    return;
                }
                self.entries[parent as usize].after = self.entries.len() as u32;
                (previous, parent) = (parent, self.entries[parent as usize].parent);
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// Where the first error is, and what kind.
    pub fn problem(&self) -> Option<(u32, &'static str)> {
        self.problem
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t> Node<'t> {
    pub fn kind(self) -> &'t str {
        self.tree.names.kinds.get(self.entry().kind as usize).map_or("ERROR", |(name, _)| name)
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    /// A keyword or a piece of punctuation.
    pub fn is_token(self) -> bool {
        self.entry().role == Role::Token
    }

    pub fn text(self) -> &'t str {
        self.text_to(self.end())
    }

    /// The source from this node's start to an offset.
    pub fn text_to(self, end: u32) -> &'t str {
        self.tree.text.get(self.start() as usize..end as usize).unwrap_or_default()
    }

    pub fn start(self) -> u32 {
        self.entry().start
    }

    pub fn end(self) -> u32 {
        self.entry().end
    }

    pub fn range(self) -> (u32, u32) {
        (self.start(), self.end())
    }

    /// The children and the tokens between them, without comments.
    pub fn parts(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.entry().after;
        let first = Some(self.index + 1).filter(|index| *index < end).map(|index| Self { index, ..self });
        let next =
            move |node: &Self| Some(Self { index: node.entry().after, ..self }).filter(|it| it.index < end);
        std::iter::successors(first, next).filter(|it| it.entry().role != Role::Comment)
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.parts().filter(|it| !it.is_token())
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub fn last(self) -> Option<Self> {
        self.children().last()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|it| it.is(kind))
    }

    pub fn children_of(self, kind: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |it| it.is(kind))
    }

    /// The children of the first child of a kind.
    pub fn inside(self, kind: &str) -> impl Iterator<Item = Self> + use<'t> {
        self.child(kind).into_iter().flat_map(Self::children)
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.parts().find(|it| it.field_name() == name)
    }

    pub fn fields(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |it| it.field_name() == name)
    }

    /// The children of a field.
    pub fn within(self, field: &str) -> impl Iterator<Item = Self> + use<'t> {
        self.field(field).into_iter().flat_map(Self::children)
    }

    pub fn field_text(self, name: &str) -> &'t str {
        self.field(name).map_or("", Self::text)
    }

    /// Which field of its parent this is, or `""`.
    pub fn field_name(self) -> &'t str {
        &self.tree.names.fields[self.entry().field as usize]
    }

    /// Whether a token or child of this kind is directly inside.
    pub fn has(self, kind: &str) -> bool {
        self.parts().any(|it| it.is(kind))
    }

    /// Everything inside, tokens included, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let inside = (self.index + 1..self.entry().after).map(move |index| Self { index, ..self });
        inside.filter(|it| it.entry().role != Role::Comment)
    }

    /// Every comment inside, in source order.
    pub fn comments(self) -> impl Iterator<Item = Self> {
        let inside = (self.index + 1..self.entry().after).map(move |index| Self { index, ..self });
        inside.filter(|it| it.entry().role == Role::Comment)
    }

    pub fn parent(self) -> Option<Self> {
        Some(Self { index: self.entry().parent, ..self }).filter(|it| it.index != NONE)
    }

    /// What comes before it in its parent, nearest first, comments included.
    pub fn before(self) -> impl Iterator<Item = Self> {
        let previous = move |node: &Self| {
            Some(Self { index: node.entry().previous, ..self }).filter(|it| it.index != NONE)
        };
        std::iter::successors(previous(&self), previous)
    }

    /// What comes after it in its parent, nearest first, without comments.
    pub fn after(self) -> impl Iterator<Item = Self> {
        let end = self.parent().map_or(0, |parent| parent.entry().after);
        let next =
            move |node: &Self| Some(Self { index: node.entry().after, ..self }).filter(|it| it.index < end);
        std::iter::successors(next(&self), next).filter(|it| it.entry().role != Role::Comment)
    }

    /// The outermost node that comes next in the text, wherever it hangs.
    pub fn following(self) -> Option<Self> {
        let later = (self.entry().after..self.tree.entries.len() as u32).map(|index| Self { index, ..self });
        later.take(8).find(|it| it.start() < it.end())
    }

    /// The comments that end on the line above an offset at or before this node, as one text.
    pub fn comments_above(self, offset: u32) -> &'t str {
        // A comment may hang at the end of the node before, so the search goes by position.
        let earlier = self.tree.entries[..self.index as usize].iter().rev().filter(|it| it.start < offset);
        let mut start = offset as usize;
        for comment in
            earlier.take(200).filter(|it| it.end <= offset).take_while(|it| it.role == Role::Comment)
        {
            let (from, text) = (comment.start as usize, self.tree.text);
            let own_end = text.get(..comment.end as usize).unwrap_or_default().trim_end().len();
            let is_adjacent = text.get(own_end..start).is_some_and(|gap| gap.matches('\n').count() <= 1);
            let trails_code = !text[..from].trim_end_matches([' ', '\t']).ends_with('\n') && from > 0;
            if !is_adjacent || trails_code {
                break;
            }
            start = from;
        }
        self.tree.text.get(start..offset as usize).unwrap_or_default()
    }

    fn entry(self) -> &'t NodeData {
        &self.tree.entries[self.index as usize]
    }
}
