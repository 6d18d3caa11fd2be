//! What a goal says, and what it lacks.
