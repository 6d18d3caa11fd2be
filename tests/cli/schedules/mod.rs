//! Schedules: their times, their standing approvals, and the worker.

mod approval;
mod clock;
mod command_line;
mod jobs;
mod outcome;
mod times;
mod worker;
