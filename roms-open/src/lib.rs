//! Open firmware for the TI-99/4A.
