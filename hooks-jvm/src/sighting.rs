//! What is known of a failure before any of its values is read.

use std::hash::{DefaultHasher, Hash, Hasher};

use gb_core::settings::Limits;
use gb_core::storm::{self, Site};

use crate::jni::Object;
use crate::throwable::Throwables;
use crate::throws;
use crate::wanted::{self, Origin};

pub struct Sighting {
    /// From the names and lines of every frame that a record could hold, so it is no coarser than the group.
    pub site: Site,
    pub has_trace: bool,
    pub has_values: bool,
    /// Where each of its exceptions was made, and whether we saw that.
    origins: Vec<(Origin, bool)>,
}

impl Sighting {
    pub fn of(throwables: Throwables, exception: Object) -> Option<Self> {
        let vm = throwables.vm;
        let chain = std::iter::successors(Some(exception), |it| throwables.cause(*it));
        let related = chain.take(Limits::ALL_RELATED + 1).chain(throwables.suppressed(exception, 1).0);
        let mut hasher = DefaultHasher::new();
        let (mut has_trace, mut has_values, mut origins) = (None, false, Vec::new());
        for exception in related {
            vm.jni.scoped(|| {
                let type_name = vm.jvmti.class_name(vm.jni.class_of(exception))?;
                let (trace, _) = throwables.trace(exception)?;
                (&type_name, trace.len()).hash(&mut hasher);
                trace.iter().for_each(|element| throwables.hash(*element, &mut hasher));
                has_trace.get_or_insert(!trace.is_empty());
                let copied = throws::has_values(vm, exception);
                has_values |= copied == Some(true);
                if let Some((class, method)) = trace.first().and_then(|top| throwables.names(*top)) {
                    origins
                        .push((Origin { type_name, method: format!("{class}.{method}") }, copied.is_some()));
                }
                Some(())
            })?;
        }
        Some(Self { site: Site::of(hasher.finish()), has_trace: has_trace?, has_values, origins })
    }

    /// So that the next occurrence has values, if none has had them.
    pub fn ask_for_values(&self) {
        if !storm::lacks_values(self.site) {
            return;
        }
        for (origin, was_seen) in &self.origins {
            if *was_seen {
                wanted::remove(origin);
            } else {
                wanted::add(origin);
            }
        }
    }
}
