//! What ties one step of a chain to the step before it. A report holds it as an English phrase.

use std::fmt;

macro_rules! links {
    ($($name:ident: $phrase:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Link {
            $($name,)*
        }

        impl Link {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn phrase(self) -> &'static str {
                match self {
                    $(Self::$name => $phrase,)*
                }
            }
        }
    };
}

links! {
    Changed: "changed";
    Holds: "holds it";
    Calls: "calls it";
    MayCall: "may call it";
    Names: "names it";
    RunsInHeader: "runs it in a decorator or a default";
    Extends: "extends it";
    IsClass: "is its class";
    HoldsUncalled: "holds it, and no call of it is in sight";
    Decorates: "hands it to a decorator, which may register it";
    DefinesSubclass: "defines it, which its base class may take note of";
    HoldsHook: "holds it, and it is called by its name alone";
    Mentions: "mentions its name";
    LooksUp: "may look it up by name";
    Imports: "imports it";
    NamesInString: "names it in a string";
    Bridges: "launches it, or calls it across languages";
    SetUp: "has it loaded by the runner";
    Declared: "is declared to depend on it";
    Inside: "is inside that package";
    Mocked: "is replaced by that mock";
    SamePackage: "is in the same package";
    TestsPackage: "tests that package";
    DependsOnPackage: "depends on that package";
    Reopened: "has its class reopened there";
    Launches: "may launch or load any code";
    ReadInPart: "was not read whole";
    ImportsUnread: "imports code that was not read";
    Unread: "was not read";
    NeverNarrowed: "is in a language that is never narrowed";
    ReadsFiles: "may read a file that changed";
    Ran: "used it when it last ran";
    UsedAtLoad: "uses it while it is loaded";
    RunsOutsideTests: "may depend on it, since it runs outside every test";
    Witness: "shows whether it still loads";
    Failed: "failed when it last ran";
    Launched: "launched a program when it last ran";
    Unrecorded: "has no recorded run that holds";
}

gb_workspace::serialize_as_text!(Link);

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.phrase())
    }
}
