//! TI-99/4A disk images and file formats.
