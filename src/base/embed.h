#pragma once

/// Makes `symbol` the text of the file that querent_embed gave this source in CMake, ending in a NUL.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define QUERENT_EMBED(symbol)                                                                    \
  asm(".pushsection .rodata\n" #symbol ": .incbin \"" EMBEDDED_FILE "\"\n.byte 0\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char symbol[]
// NOLINTEND(bugprone-macro-parentheses)
