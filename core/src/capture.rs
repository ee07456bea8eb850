//! From a hook's raw findings to a stored record.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::budget::{self, Share};
use crate::context::{LOG_LINE_CHARS, LOG_LINES, SourceKind};
use crate::frames::{self, Sources};
use crate::record::{Exception, Failure, Frame, Record, SCHEMA};
use crate::redact::{Names, Redactor};
use crate::settings::{self, Limits};
use crate::storm::{self, Admission, Site};
use crate::text::{prefix, shorten};
use crate::value::{Notation, Reader, Walker};
use crate::{argv, debug, folders, group, platform, project, store, traceback};

const TRACEBACK_CHARS: usize = 32_000;
const ARGV_WORDS: usize = 256;

/// One failure on its way to the history.
pub struct Capture {
    home: PathBuf,
    sources: Sources,
    site: Option<Site>,
    /// The budget is spent, so variables are only searched for secrets.
    is_lean: bool,
    /// Since when the budget is owed this capture's time.
    unpaid_since: Option<Instant>,
    /// That of the process which failed, if it is not this one.
    environment: Vec<(String, String)>,
    pub limits: Limits,
    pub walker: Walker,
}

static LATEST: Mutex<Option<(Site, Saved)>> = Mutex::new(None);

#[derive(Clone)]
pub struct Saved {
    pub id: String,
    pub path: PathBuf,
    headline: String,
    is_swallowed: bool,
}

impl Capture {
    /// `None` when capture is switched off, has nowhere to write, or would run out of memory.
    pub fn begin() -> Option<Self> {
        if settings::switch("GB_DISABLE") {
            debug!("core", "a failure is left alone: GB_DISABLE is set");
            return None;
        }
        let mut limits = Limits::from_environment();
        // A failed allocation would abort the host, which may well be dying of a lack of memory.
        let has_room = |bytes| std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
        if !has_room(24 << 20) {
            debug!("core", "memory is short: few frames are kept, or none");
            limits = Limits { frames: limits.frames.min(4), depth: 0, ..Limits::default() };
            has_room(512 << 10).then_some(())?;
        }
        let Some(home) = folders::history() else {
            debug!("core", "a failure is left alone: there is no home folder, and GB_HOME is not set");
            return None;
        };
        Some(Self::with(home, limits))
    }

    /// As [`Self::begin`], for a failure that a process can live through and meet again.
    /// `None` also when it has been met so often that it is only counted.
    /// The time until it is saved, or [set aside](Self::set_aside), comes out of the budget.
    pub fn begin_at(site: Site) -> Option<Self> {
        Self::begin_repeat(site, false)
    }

    /// As [`Self::begin_at`], for a hook that has the locals of only some occurrences.
    /// The first that `brings_values` gets a whole record, however many came before it.
    pub fn begin_repeat(site: Site, brings_values: bool) -> Option<Self> {
        if storm::count(site, brings_values) {
            return None;
        }
        Self::begin_uncounted(site)
    }

    /// As [`Self::begin_at`], for an error that may yet turn out to be no failure.
    pub fn begin_uncounted(site: Site) -> Option<Self> {
        let (unpaid_since, is_lean) = (Some(Instant::now()), !Share::FAILURES.has_room());
        Some(Self { site: Some(site), is_lean, unpaid_since, ..Self::begin()? })
    }

    /// For a failure that ends the process: the program's work is over, so no budget applies.
    pub fn ending_the_process(self) -> Self {
        Self { is_lean: false, ..self }
    }

    /// Pays for the time so far, when the capture will be saved later or never.
    pub fn set_aside(&mut self) {
        self.unpaid_since.take().inspect(|since| budget::spend(since.elapsed()));
    }

    pub fn with(home: PathBuf, limits: Limits) -> Self {
        Self {
            home,
            limits,
            walker: Walker::new(limits, Names::from_environment()),
            sources: Sources::default(),
            site: None,
            is_lean: false,
            unpaid_since: None,
            environment: Vec::new(),
        }
    }

    /// Takes a name that the program's authors marked as sensitive for a secret's, all over this record.
    pub fn mark_name(&mut self, name: &str) {
        self.walker.names.mark(name);
    }

    /// The secrets of that process's environment are learnt, and its `GB_REDACT_NAMES` holds too.
    pub fn of_another_process(&mut self, environment: Vec<(String, String)>) {
        let listed = |variable: &str| {
            let theirs =
                environment.iter().find(|(name, _)| name == variable).map(|(_, names)| names.clone());
            Vec::from_iter(theirs.into_iter().chain(settings::text(variable))).join(",")
        };
        self.walker.names = Names::with(&listed("GB_REDACT_NAMES"), &listed("GB_KEEP_NAMES"));
        self.environment = environment;
    }

    /// For each further thread of a snapshot, which has a budget for values of its own.
    pub fn renew_walker(&mut self) {
        self.walker = Walker::new(self.limits, self.walker.names.clone());
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Gives a failure the frames that are kept of `stack` (outermost first), with their values.
    /// `variables` lists those of a frame, or gives `None` when they cannot be read.
    pub fn read_stack<R: Reader, F>(
        &mut self,
        reader: &mut R,
        failure: &mut Failure,
        mut stack: Vec<(Frame, F)>,
        mut variables: impl FnMut(&mut R, &F) -> Option<Vec<(String, R::Handle)>>,
    ) -> Vec<F> {
        failure.frames_trimmed += frames::trim(&mut stack, self.limits.frames, |(frame, _)| frame);
        let has_own_frame = stack.iter().any(|(frame, _)| !frame.is_library);
        // The budget goes first to where the failure happened.
        for (frame, handle) in stack.iter_mut().rev() {
            let Some(variables) = variables(reader, handle) else { continue };
            if !self.is_lean && frames::keeps_values(frame, has_own_frame, &self.limits) {
                self.walker.fill(reader, frame, variables);
            } else {
                self.walker.search(reader, frame, variables);
            }
        }
        let handles;
        (failure.frames, handles) = stack.into_iter().unzip();
        handles
    }

    /// The words that a frame's line and those above it hold.
    pub fn names_at(&mut self, frame: &mut Frame) -> Vec<String> {
        self.sources.add_to(frame, None, &self.limits);
        crate::line::names(frame)
    }

    /// Gives a frame those of the `outer` variables that its line names, and the lookup that failed there.
    pub fn read_line<R: Reader<Handle: Clone>>(
        &mut self,
        reader: &mut R,
        frame: &mut Frame,
        exception: Option<&Exception>,
        locals: &[(String, R::Handle)],
        outer: Vec<(String, R::Handle)>,
    ) {
        if self.is_lean {
            return self.walker.search(reader, frame, outer);
        }
        self.sources.add_to(frame, None, &self.limits);
        self.walker.read_line(reader, frame, exception, locals, outer);
    }

    /// Completes, redacts and stores a failure that has just happened. What the record leaves unsaid
    /// about its process is taken from this one.
    pub fn save(mut self, record: Record) -> io::Result<Saved> {
        self.unpaid_since = self.unpaid_since.or(self.site.map(|_| Instant::now()));
        let what = format!("{} from {}", prefix(&record.failure.exception.type_name, 80), record.source);
        let saved = self.store(record);
        self.set_aside();
        if let Ok(mut latest) = LATEST.try_lock() {
            *latest = self.site.zip(saved.as_ref().ok().cloned());
        }
        match &saved {
            Ok(saved) => debug!("core", "{what} is in the history as {}", saved.id),
            Err(error) => debug!("core", "{what} is not recorded in {}: {error}", self.home.display()),
        }
        saved
    }

    fn store(&mut self, mut record: Record) -> io::Result<Saved> {
        record.ts = store::now();
        if self.is_lean && !record.failure.has_values() {
            record.values_missing = Some(budget::SPENT.to_owned());
        }
        if let Some(reason) = &record.values_missing {
            debug!("core", "values are missing: {reason}");
        }
        let is_swallowed = record.source_kind.get_or_insert(SourceKind::of(&record.source)).is_swallowed();
        if is_swallowed && !settings::captures_swallowed() {
            return Err(io::Error::other("GB_CAPTURE=uncaught leaves it out"));
        }
        join_run(&mut record);
        self.complete(&mut record);
        record.id = loop {
            record.id = store::id_from(&record.ts, &store::random_hex(3));
            if !store::path_of(&self.home, &record).exists() {
                break record.id;
            }
        };
        let mut redactor = Redactor::new(self.walker.names.clone());
        redactor.learn_environment();
        redactor.learn_variables(std::mem::take(&mut self.environment));
        self.prepare(&mut record, redactor);
        // Whoever asks for a snapshot means to see this one.
        let is_asked_for = record.source_kind == Some(SourceKind::Snapshot);
        match if is_asked_for { Admission::Whole } else { storm::admit(&self.home, &record, self.site) } {
            Admission::Whole => store::append(&self.home, &record)?,
            Admission::CountedWith(id) => record.id = id,
        }
        Ok(Saved {
            path: store::path_of(&self.home, &record),
            is_swallowed,
            headline: prefix(&record.failure.exception.type_name, 80).to_owned(),
            id: record.id,
        })
    }

    /// Redacts and stores a failure that was recorded elsewhere, and has its id, time and project.
    pub fn save_imported(&self, mut record: Record) -> io::Result<()> {
        if !store::is_id(&record.id) {
            return Err(io::Error::other(format!("{:?} is not the id of a capture", record.id)));
        }
        self.trim_frames(&mut record);
        self.prepare(&mut record, Redactor::new(self.walker.names.clone()));
        store::append(&self.home, &record)
    }

    /// Stores a failure of this machine that could not be worked on when it happened, and has its id and time.
    pub fn save_late(mut self, mut record: Record) -> io::Result<()> {
        self.complete(&mut record);
        if store::path_of(&self.home, &record).exists() { Ok(()) } else { self.save_imported(record) }
    }

    fn complete(&mut self, record: &mut Record) {
        describe_process(record);
        self.trim_frames(record);
        let cwd = record.process.cwd.clone();
        record.visit(&mut |_, frames, _| {
            frames.iter_mut().for_each(|frame| self.sources.add_to(frame, cwd.as_deref(), &self.limits));
        });
        let root = project_of(record);
        record.process.commit = root.as_deref().and_then(project::commit);
        record.process.project = root.map(|root| root.to_string_lossy().into_owned());
    }

    fn trim_frames(&self, record: &mut Record) {
        record.visit(&mut |_, frames, trimmed| {
            *trimmed += frames::trim(frames, self.limits.frames, |frame| frame);
        });
    }

    fn prepare(&self, record: &mut Record, mut redactor: Redactor) {
        record.schema = SCHEMA;
        shorten(&mut record.traceback, TRACEBACK_CHARS + Limits::LOOKAHEAD_CHARS);
        record.visit(&mut |exception, frames, _| {
            shorten(&mut exception.message, Limits::MESSAGE_READ);
            frames.iter_mut().for_each(frames::revive_values);
        });
        record.log.drain(..record.log.len().saturating_sub(LOG_LINES));
        redactor.redact_record(record);
        self.cut_to_size(record);
        record.group = record.group.take().or_else(|| Some(group::of(record)));
    }

    /// Only after redaction: a secret cut in two would no longer be recognised.
    fn cut_to_size(&self, record: &mut Record) {
        let notation = Notation::of(&record.language);
        record.visit(&mut |exception, frames, _| {
            for text in exception.notes.iter_mut().chain([&mut exception.message]) {
                shorten(text, Limits::MESSAGE_CHARS);
            }
            exception.values.values_mut().for_each(|value| value.trim(&self.limits, self.limits.depth));
            frames::finish(frames, &notation, &self.limits, &self.walker.names);
        });
        let parameters = record.request.iter_mut().flat_map(|request| request.parameters.values_mut());
        let compared = record.comparison.iter_mut().flat_map(|it| [&mut it.actual, &mut it.expected]);
        parameters.chain(compared).for_each(|value| value.trim(&self.limits, self.limits.depth));
        for text in record.log.iter_mut().chain(record.request.as_mut().map(|request| &mut request.path)) {
            shorten(text, LOG_LINE_CHARS);
        }
        if record.traceback.is_empty() {
            record.traceback = traceback::of(record);
        }
        shorten(&mut record.traceback, TRACEBACK_CHARS);
        if !settings::switch("GB_KEEP_ARGV") {
            record.process.argv = None;
        }
        for text in record.process.argv.iter_mut().flatten().chain(&mut record.thread) {
            shorten(text, Limits::MESSAGE_CHARS);
        }
    }
}

impl Record {
    /// A record of 0.7, which hid far less, redacted by our rules before it goes to anyone else.
    pub fn fit_to_leave(mut self) -> Self {
        if self.schema < SCHEMA {
            let limits = Limits { locals: 2000, all_frames: true, ..Limits::default() };
            Capture::with(PathBuf::new(), limits)
                .prepare(&mut self, Redactor::new(Names::from_environment()));
        }
        self
    }
}

fn describe_process(record: &mut Record) {
    let process = &mut record.process;
    if process.pid.is_none() {
        process.pid = Some(std::process::id());
        process.ppid = platform::parent_process_id();
    }
    let cwd = || Some(std::env::current_dir().ok()?.to_string_lossy().into_owned());
    process.cwd = process.cwd.take().or_else(cwd);
    process.platform = Some(platform::NAME.to_owned());
    if let Some(words) = &mut process.argv {
        process.argv_count = process.argv_count.or(Some(words.len()));
        words.truncate(ARGV_WORDS);
        words.iter_mut().for_each(|word| _ = shorten(word, Limits::MESSAGE_READ));
        process.argv_shape = Some(argv::shape(words));
        process.program = words.first().map(|program| argv::base_name(program).to_owned());
    }
}

fn join_run(record: &mut Record) {
    record.run_id =
        record.run_id.take().or_else(|| settings::text("GB_SESSION_ID").filter(|id| id != "unknown"));
    if let Some((trace, parent)) = settings::text("TRACEPARENT").as_deref().and_then(parse_traceparent) {
        record.trace_id = record.trace_id.take().or(Some(trace.to_owned()));
        record.parent_span = record.parent_span.take().or(Some(parent.to_owned()));
        record.span_id.get_or_insert_with(|| store::random_hex(8));
    }
}

/// The trace and the span of a W3C `traceparent`.
pub fn parse_traceparent(header: &str) -> Option<(&str, &str)> {
    let is_id = |id: &str, digits| {
        id.len() == digits && id.bytes().all(|it| it.is_ascii_hexdigit()) && id.bytes().any(|it| it != b'0')
    };
    let mut parts = header.split('-').skip(1);
    parts.next().zip(parts.next()).filter(|(trace, span)| is_id(trace, 32) && is_id(span, 16))
}

/// The project whose code failed, wherever the process stood at the time.
fn project_of(record: &Record) -> Option<PathBuf> {
    let frames = record.failure.blamed_frame().into_iter().chain(record.failure.frames.iter().rev());
    let own_files = frames.filter(|frame| !frame.is_library).filter_map(|frame| frame.file.as_deref());
    let mut places =
        own_files.filter(|file| Path::new(file).is_absolute()).chain(record.process.cwd.as_deref());
    places.find_map(|place| project::root(Path::new(place)))
}

impl Saved {
    /// The line that tells a person of the capture, unless they asked for quiet.
    /// A failure that the program kept to itself gets none: its output stays its own.
    pub fn notice(&self) -> Option<String> {
        (!self.is_swallowed && !settings::switch("GB_QUIET"))
            .then(|| crate::notice::saved(&self.headline, &self.id))
    }

    pub fn announce(&self) {
        // With stderr closed there is nobody to tell.
        let _ = io::stderr().write_all(self.notice().unwrap_or_default().as_bytes());
    }

    /// For a runtime that has yet to print the failure itself.
    pub fn announce_at_exit(&self) {
        platform::print_at_exit(self.notice().unwrap_or_default());
    }
}

/// The process now ends by a failure that it had lived through. False unless the latest record is of it.
pub fn turn_fatal(site: Site, source: &str) -> bool {
    let latest = LATEST.try_lock().ok().and_then(|mut latest| latest.take_if(|(known, _)| *known == site));
    let Some((_, saved)) = latest else { return false };
    if let Err(error) = store::mark_fatal(&saved.path) {
        debug!("core", "{} is not marked as fatal: {error}", saved.id);
    }
    if saved.is_swallowed {
        Saved { is_swallowed: SourceKind::of(source).is_swallowed(), ..saved }.announce_at_exit();
    }
    true
}

/// Runs a hook's work so that a panic neither reaches the host nor prints on its stderr. The debug log has it.
pub fn guarded<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    static SILENCED: AtomicBool = AtomicBool::new(false);
    // Each hook library has its own copy of the standard library, so the host's panics are untouched.
    if !SILENCED.swap(true, Ordering::Relaxed) {
        panic::set_hook(Box::new(debug::log_panic));
    }
    panic::catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}
