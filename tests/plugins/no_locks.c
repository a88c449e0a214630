/* Preloaded, this stands in for a cluster's file system. With LOCKS=none it refuses every POSIX lock. With LOCKS=local
   it grants every one, as a file system does whose locks hold on one node only, to processes on different nodes. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): libc reads this name. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  const char* locks = getenv("LOCKS");
  if (locks == NULL || command != F_SETLK) return (int)syscall(SYS_fcntl, file, command, argument);
  errno = ENOSYS;
  return strcmp(locks, "local") == 0 ? 0 : -1;
}
