//! Plans that arrive as files: imports and watched folders.
