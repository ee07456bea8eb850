//! HotSpot's thread dump.

use std::collections::HashMap;

use gb_core::record::Frame;

use super::super::fold::Strand;

const HOUSEKEEPING: [&str; 3] = ["Reference Handler", "Finalizer", "Common-Cleaner"];
/// A part of a class's and method's name, and what a thread in it waits on. The outermost of the JDK's decides.
const WAITS: [(&str, &str); 12] = [
    ("Thread.sleep", "a timer"),
    ("Thread.join", "the end of a thread"),
    ("ThreadPoolExecutor.getTask", "work"),
    ("ForkJoinPool.awaitWork", "work"),
    ("Future", "a future"),
    ("BlockingQueue.", "a queue"),
    ("CountDownLatch.", "a latch"),
    ("Semaphore.", "a semaphore"),
    ("Selector", "its event loop"),
    (".accept", "a client"),
    ("Socket", "a socket"),
    ("InputStream.read", "input"),
];

/// Each frame comes with its thread's id.
pub fn threads(dump: &str) -> Vec<Strand<u64>> {
    let (listing, deadlocks) = dump.split_once("\nFound one Java-level deadlock").unwrap_or((dump, ""));
    let parsed = Vec::from_iter(listing.split("\n\n\"").skip(1).filter_map(thread));
    let owners: HashMap<_, _> =
        parsed.iter().flat_map(|(it, _, held)| held.iter().map(|lock| (*lock, it.id))).collect();
    let ids: HashMap<_, _> = parsed.iter().map(|(it, ..)| (it.name.clone(), it.id)).collect();
    // Asking for the owners of `java.util.concurrent` locks would walk the heap. Those in a cycle are told anyway.
    let owner_in_a_cycle = |lock: &str| {
        let told = deadlocks.split_once(&format!("synchronizer {lock}"))?.1.split_once("held by \"")?.1;
        ids.get(told.lines().next()?.strip_suffix('"')?).copied()
    };
    let with_holder = |(strand, awaited, _): (Strand<u64>, Option<&str>, _)| Strand {
        held_by: awaited.and_then(|lock| owners.get(lock).copied().or_else(|| owner_in_a_cycle(lock))),
        ..strand
    };
    parsed.into_iter().map(with_holder).collect()
}

/// With the address of the lock that it waits on, and of those that it holds.
fn thread(block: &str) -> Option<(Strand<u64>, Option<&str>, Vec<&str>)> {
    let (head, body) = block.split_once("\n   java.lang.Thread.State: ")?;
    let (name, rest) = head.rsplit_once("\" #").filter(|(name, _)| !HOUSEKEEPING.contains(name))?;
    let id = rest.split(' ').next()?.parse().ok()?;
    let mut frames =
        Vec::from_iter(body.lines().filter_map(|line| Some((frame(line.strip_prefix("\tat ")?)?, id))));
    let locks = |verb: &'static str| {
        let lines = body.lines().filter_map(move |line| line.strip_prefix("\t- ")?.strip_prefix(verb));
        lines.filter_map(|rest| rest.trim_start().strip_prefix('<')?.split_once("> (a "))
    };
    let class = |described: &str| {
        described
            .trim_end_matches(')')
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .split('$')
            .next()
            .map(str::to_owned)
    };
    let monitor = locks("waiting to lock").chain(locks("waiting to re-lock in wait()")).next();
    let parked = locks("parking to wait for")
        .next()
        .filter(|(_, class)| class.contains("Lock$") && class.contains("Sync"));
    let in_the_jdk = frames.iter().map_while(|(it, _)| {
        Some(format!(
            "{}.{}",
            it.module.as_ref().filter(|class| gb_core::java::is_platform(class))?,
            it.function.as_ref()?
        ))
    });
    let known = in_the_jdk
        .filter_map(|method| WAITS.iter().find(|(part, _)| method.contains(part)))
        .last()
        .map(|it| it.1);
    let is_native = frames.first()?.0.line.is_none();
    let waits_on = match (monitor, parked) {
        (Some((address, described)), _) => {
            Some(format!("the monitor of the {} at {address}", class(described)?))
        }
        (_, Some((address, described))) => Some(format!("the {} at {address}", class(described)?)),
        _ if body.starts_with("RUNNABLE") => known.filter(|_| is_native).map(str::to_owned),
        _ => Some(known.unwrap_or("a condition").to_owned()),
    };
    let awaited = monitor.or(parked).map(|(address, _)| address);
    // `wait` gives its monitor up, and the dump still lists it.
    let is_kept =
        |address: &&str| Some(*address) != awaited && locks("waiting on").all(|(other, _)| other != *address);
    let held = locks("locked").map(|(address, _)| address).filter(is_kept).collect();
    frames.reverse();
    Some((Strand::new(id, name.to_owned(), waits_on, frames), awaited, held))
}

/// `shop.Cart.total(java.base@17/Cart.java:12)`
fn frame(text: &str) -> Option<Frame> {
    let (method, place) = text.strip_suffix(')')?.split_once('(')?;
    let (class, function) = method.rsplit_once('.').filter(|(class, _)| !class.contains("$$Lambda"))?;
    let (file, line) = place.rsplit('/').next()?.split_once(':').unzip();
    Some(Frame {
        module: Some(class.to_owned()),
        function: Some(function.to_owned()),
        file: file.map(str::to_owned),
        line: line.and_then(|line| line.parse().ok()),
        ..Frame::default()
    })
}
