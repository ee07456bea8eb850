//! The threads of a program that was recorded as it ran.

use serde::{Deserialize, Serialize};

use crate::record::{Frame, is_zero};

/// A thread, goroutine or task, with those that stand at the same place.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Thread {
    /// The values are this one's.
    pub name: String,
    /// The first of the others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alike: Vec<String>,
    pub count: usize,
    /// None while it runs.
    pub waits_on: Option<String>,
    /// The thread that holds what it waits on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_by: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_deadlocked: bool,
    /// Outermost first.
    pub frames: Vec<Frame>,
    #[serde(skip_serializing_if = "is_zero")]
    pub frames_trimmed: usize,
}
