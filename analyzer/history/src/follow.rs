//! Captures as they arrive.

use std::collections::HashSet;

use crate::{Error, History, IndexEntry, Scope, lines};

pub struct Follower<'a> {
    history: &'a History,
    scope: Scope,
    read_up_to: u64,
    /// For when the index is replaced, and has to be read from its start.
    known: HashSet<String>,
    began: Option<std::time::SystemTime>,
}

impl History {
    pub fn follow(&self, scope: Scope) -> Result<Follower<'_>, Error> {
        let mut follower =
            Follower { history: self, scope, read_up_to: 0, known: HashSet::new(), began: None };
        follower.arrivals()?;
        Ok(follower)
    }
}

impl Follower<'_> {
    /// Those since the last call.
    pub fn arrivals(&mut self) -> Result<Vec<IndexEntry>, Error> {
        let index = self.history.home.join(gb_core::store::INDEX);
        let (size, began) = index.metadata().map_or((0, None), |file| (file.len(), file.created().ok()));
        if size < self.read_up_to || std::mem::replace(&mut self.began, began) != began {
            self.read_up_to = 0;
        }
        let mut arrived = Vec::new();
        self.read_up_to = lines::forwards(&index, self.read_up_to, |_, line| {
            arrived.extend(lines::parse(line).filter(|it: &IndexEntry| {
                self.scope.holds(it.project.as_deref()) && self.known.insert(it.id.clone())
            }));
        })?;
        Ok(arrived)
    }
}
