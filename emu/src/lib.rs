//! A cycle-accurate TI-99/4A console.
