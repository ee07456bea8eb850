//! The failures of `CompletableFuture` and `ForkJoinPool`, which are known by their exception: it travels
//! from one stage to the next.
//!
//! The methods that hand it over also run on success, so they are watched only while a failure waits.

use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex};

use gb_core::storm::Site;

use crate::jni::Object;
use crate::throwable::Throwables;
use crate::{Vm, shares, tasks};

const MOST_SITES: usize = 1024;
const WRAPPERS: usize = 3;

/// Where the exception is, in a method that hands it over.
#[derive(Clone, Copy, PartialEq)]
pub enum Handover {
    /// In the result at this slot.
    Result(i32),
    /// In the `ForkJoinTask` itself.
    Task,
    Unknown,
}

/// A breakpoint costs its method's compiled code, so a failure that was collected once is not followed again.
static COLLECTED: LazyLock<Mutex<BTreeSet<Site>>> = LazyLock::new(Mutex::default);

pub fn is_usually_collected(site: Site) -> bool {
    COLLECTED.lock().is_ok_and(|sites| sites.len() >= MOST_SITES || sites.contains(&site))
}

pub fn was_collected(site: Site) {
    let _ = COLLECTED.lock().map(|mut sites| sites.insert(site));
}

/// A subtask's error is its parent's to pass on or drop, and a cancelled task's is nobody's.
pub fn is_submitted(vm: Vm, task: Object) -> Option<()> {
    let class = vm.jvmti.class_name(vm.jni.class_of(task))?;
    (class.starts_with("java.util.concurrent.")
        && (class.contains("$Adapted") || class.contains("$Scheduled")))
    .then_some(())?;
    (vm.jni.field(task, c"status", c"I")?.integer()? >= 0).then_some(())
}

pub fn handed_over(vm: Vm, handover: Handover) -> Option<()> {
    tasks::any_future_waits().then_some(())?;
    let argument = |slot| vm.jvmti.local(0, slot, b'L')?.object();
    let holder = match handover {
        Handover::Result(slot) if shares::COLLECTIONS.has_room() => argument(slot).filter(|result| {
            vm.jvmti
                .class_name(vm.jni.class_of(*result))
                .is_some_and(|it| it.ends_with("CompletableFuture$AltResult"))
        }),
        Handover::Task if shares::COLLECTIONS.has_room() => {
            vm.jni.field(argument(0)?, c"aux", c"Ljava/util/concurrent/ForkJoinTask$Aux;")?.object()
        }
        _ => {
            tasks::forget_futures(vm);
            None
        }
    };
    let (exception, throwables) =
        (vm.jni.field(holder?, c"ex", c"Ljava/lang/Throwable;")?.object(), Throwables::new(vm)?);
    let chain = std::iter::successors(exception, |it| throwables.stored_cause(*it));
    chain.take(WRAPPERS).for_each(|it| tasks::forget_failure(vm, it));
    Some(())
}
