//! Rules about who must sign what.
