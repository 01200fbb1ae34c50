// Single files: reading, writing whole, copying and locking.
#pragma once

#include "util/text.h"

#include <sys/types.h>

void fd_cleanup(const int *fd); // closes the descriptor, unless it is -1
#define AUTO_FD __attribute__((cleanup(fd_cleanup)))

bool fd_read_all(int fd, struct buffer *out);
// Reads until `size` bytes have come, or the file ends. Returns how many came, or -1.
ssize_t fd_read_some(int fd, void *bytes, size_t size);
bool fd_write_all(int fd, const void *bytes, size_t length);

// The file's bytes with a NUL after them; NULL on failure. `length` may be NULL. Do not use this
// for a log, a source or an installed file: those may not fit in memory.
char *file_read(struct arena *arena, const char *path, size_t *length, struct error *error);
// The same for at most `limit` bytes of a regular file, from the offset `from`.
char *file_read_part(struct arena *arena, const char *path, off_t from, size_t limit,
                     size_t *length, struct error *error);
// The last `limit` bytes of a log, but none before the offset `from`. Each NUL becomes a space.
// NULL if the file is unreadable.
char *file_read_tail(struct arena *arena, const char *path, off_t from, size_t limit);
// Reads a UTF-8 file that people edit, and drops its byte-order mark. A file that is unreadable,
// over `limit` bytes or not text gives ERROR_INPUT.
char *file_read_text(struct arena *arena, const char *path, size_t limit, struct error *error);

// These make the parent folders, and put the file in place by one rename. Once they have
// returned, the file survives a power cut.
bool file_write(const char *path, const char *text, struct error *error);
bool file_update(const char *path, const char *text, struct error *error); // skips an equal file
bool file_copy(const char *from, const char *to, struct error *error);     // keeps mode and mtime
// Like file_write and file_copy, but without waiting for the disk. Use them for files that no later
// run reads.
bool file_write_scratch(const char *path, const char *text, struct error *error);
bool file_copy_scratch(const char *from, const char *to, struct error *error);
// Gives a finished file, or a folder with all in it, its final name so that it survives a power
// cut: the content is synced before the rename, and the new name after it.
bool file_rename(const char *from, const char *to, struct error *error);

// Takes an fcntl lock, held until the returned descriptor is closed; -1 on failure. If another
// process holds it, `waiting` (which may be NULL) is called once before the wait.
int file_lock(const char *path, void (*waiting)(void *), void *context, struct error *error);
// Whether the folder's file system refuses all locks. False if the folder cannot be written.
bool folder_lacks_locks(const char *folder);
#define FILE_LOCKS_ADVICE "have it mounted with locks (Lustre: -o flock; NFS: start rpc.statd)"
