//! The TMS9900: instruction table, core, assembler, linker and disassembler.
