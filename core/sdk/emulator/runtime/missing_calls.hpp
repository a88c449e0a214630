// For the source file that MissingCalls.cmake writes.
#pragma once

extern "C" int ws_refuse_call(const char* name);
extern "C" void ws_register_linked(void (*register_symbols)(void**), void* wrapper);

#define WS_MISSING_CALL(name) \
  extern "C" __attribute__((weak)) int name() { return ws_refuse_call(#name); }

// Linking device code would define it, for a file built with -rdc.
#define WS_LINKED_BINARY(name)                                            \
  extern "C" void name(void (*register_symbols)(void**), void* wrapper) { \
    ws_register_linked(register_symbols, wrapper);                        \
  }
