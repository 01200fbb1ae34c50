#include "util/file.h"

#include "util/path.h"
#include "util/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

void fd_cleanup(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

bool fd_read_all(int fd, struct buffer *out)
{
    char chunk[65536];
    for (;;) {
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got < 0 && errno != EINTR)
            return false;
        if (got >= 0)
            buffer_add_bytes(out, chunk, (size_t)got);
        if (got == 0)
            return true;
    }
}

ssize_t fd_read_some(int fd, void *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = read(fd, (char *)bytes + done, size - done);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        done += got > 0 ? (size_t)got : 0;
    }
    return (ssize_t)done;
}

bool fd_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t put = write(fd, (const char *)bytes + done, length - done);
        if (put < 0 && errno != EINTR)
            return false;
        done += put > 0 ? (size_t)put : 0;
    }
    return true;
}

char *file_read(struct arena *arena, const char *path, size_t *length, struct error *error)
{
    AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct buffer content = {.arena = arena};
    if (fd < 0 || !fd_read_all(fd, &content)) {
        error_errno(error, "cannot read %s", path);
        return NULL;
    }
    if (length)
        *length = content.length;
    return content.data;
}

char *file_read_part(struct arena *arena, const char *path, off_t from, size_t limit,
                     size_t *length, struct error *error)
{
    AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && lseek(fd, from, SEEK_SET) == from) {
        size_t rest = status.st_size > from ? (size_t)(status.st_size - from) : 0;
        size_t size = rest < limit ? rest : limit;
        char *bytes = arena_alloc(arena, size + 1);
        ssize_t got = fd_read_some(fd, bytes, size);
        if (got >= 0 && length)
            *length = (size_t)got;
        if (got >= 0)
            return bytes;
    }
    error_errno(error, "cannot read %s", path);
    return NULL;
}

char *file_read_tail(struct arena *arena, const char *path, off_t from, size_t limit)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size - from > (off_t)limit)
        from = status.st_size - (off_t)limit;
    AUTO_ERROR struct error unreadable = {0};
    size_t length = 0;
    char *text = file_read_part(arena, path, from, limit, &length, &unreadable);
    for (size_t i = 0; text && i < length; i++)
        if (!text[i])
            text[i] = ' ';
    return text;
}

char *file_read_text(struct arena *arena, const char *path, size_t limit, struct error *error)
{
    struct stat status;
    size_t length = 0;
    char *text = NULL;
    if (stat(path, &status) != 0)
        error_errno(error, "cannot read %s", path);
    else if (!S_ISREG(status.st_mode))
        error_set(error, ERROR_INPUT, "%s is not a regular file", path);
    else if ((size_t)status.st_size > limit)
        error_set(error, ERROR_INPUT, "%s is larger than the limit of %zu KiB", path, limit / 1024);
    else
        text = file_read(arena, path, &length, error);
    if (text && strlen(text) == length)
        return text_starts(text, "\xEF\xBB\xBF") ? text + 3 : text;
    if (text)
        error_set(error, ERROR_INPUT, "%s:1: this is UTF-16 or binary; save it as UTF-8", path);
    error->kind = ERROR_INPUT;
    return NULL;
}

// Opens a temporary file beside `path`, so that the rename stays on one file system.
static int open_tmp(struct arena *arena, const char *path, char **tmp, struct error *error)
{
    const char *folder = path_parent(arena, path);
    if (!folder_create(folder, error))
        return -1;
    *tmp = path_join(arena, folder, ".draft-XXXXXX");
    int fd = mkostemp(*tmp, O_CLOEXEC);
    if (fd < 0)
        error_errno(error, "cannot write %s", path);
    return fd;
}

enum durability { SCRATCH, SYNCED };

// Closes the temporary file and renames it to `path`. On any failure it is removed.
static bool commit_tmp(int fd, bool written, const char *tmp, const char *path,
                       enum durability durability, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    written = written && (durability == SCRATCH || fsync(fd) == 0);
    // NFS reports a full disk only on close.
    if (close(fd) == 0 && written && rename(tmp, path) == 0)
        return durability == SCRATCH || folder_sync(path_parent(arena, path), error);
    error_errno(error, "cannot write %s", path);
    unlink(tmp);
    return false;
}

static bool write_text(const char *path, const char *text, enum durability durability,
                       struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    char *tmp = NULL;
    int fd = open_tmp(arena, path, &tmp, error);
    if (fd < 0)
        return false;
    bool written = fd_write_all(fd, text, strlen(text)) && fchmod(fd, 0644) == 0;
    return commit_tmp(fd, written, tmp, path, durability, error);
}

bool file_write(const char *path, const char *text, struct error *error)
{
    return write_text(path, text, SYNCED, error);
}

bool file_write_scratch(const char *path, const char *text, struct error *error)
{
    return write_text(path, text, SCRATCH, error);
}

bool file_update(const char *path, const char *text, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error absent = {0};
    return text_equal(text, file_read(arena, path, NULL, &absent)) || file_write(path, text, error);
}

static bool copy_file(const char *from, const char *to, enum durability durability,
                      struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_FD int in = open(from, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (in < 0 || fstat(in, &status) != 0)
        return error_errno(error, "cannot read %s", from);
    char *tmp = NULL;
    int out = open_tmp(arena, to, &tmp, error);
    if (out < 0)
        return false;
    ssize_t sent;
    while ((sent = sendfile(out, in, NULL, 1 << 30)) > 0) {
    }
    struct timespec times[] = {status.st_mtim, status.st_mtim};
    bool written =
        sent == 0 && fchmod(out, status.st_mode & 0777) == 0 && futimens(out, times) == 0;
    return commit_tmp(out, written, tmp, to, durability, error);
}

bool file_copy(const char *from, const char *to, struct error *error)
{
    return copy_file(from, to, SYNCED, error);
}

bool file_copy_scratch(const char *from, const char *to, struct error *error)
{
    return copy_file(from, to, SCRATCH, error);
}

bool file_rename(const char *from, const char *to, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    if (!tree_sync(from, error))
        return false;
    if (rename(from, to) != 0)
        return error_errno(error, "cannot create %s", to);
    return folder_sync(path_parent(arena, to), error);
}

// Lustre without `flock` gives ENOSYS, and NFS without its lock daemon ENOLCK.
static bool means_no_locks(int number)
{
    return number == ENOSYS || number == ENOLCK || number == EOPNOTSUPP;
}

int file_lock(const char *path, void (*waiting)(void *), void *context, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    if (!folder_create(path_parent(arena, path), error))
        return -1;
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct flock whole = {.l_type = F_WRLCK};
    if (fd >= 0 && fcntl(fd, F_SETLK, &whole) == 0)
        return fd;
    if (fd >= 0 && (errno == EAGAIN || errno == EACCES)) {
        if (waiting)
            waiting(context);
        if (fcntl(fd, F_SETLKW, &whole) == 0)
            return fd;
    }
    if (means_no_locks(errno))
        error_set(error, ERROR_FAILED,
                  "cannot lock %s: its file system has no file locks; use a folder on another one, "
                  "or " FILE_LOCKS_ADVICE,
                  path);
    else
        error_errno(error, "cannot lock %s", path);
    fd_cleanup(&fd);
    return -1;
}

bool folder_lacks_locks(const char *folder)
{
    AUTO_ARENA struct arena *arena = arena_new();
    char *probe = path_join(arena, folder, ".draft-XXXXXX");
    int fd = mkostemp(probe, O_CLOEXEC);
    if (fd < 0)
        return false;
    struct flock whole = {.l_type = F_WRLCK};
    bool lacks = fcntl(fd, F_SETLK, &whole) != 0 && means_no_locks(errno);
    close(fd);
    unlink(probe);
    return lacks;
}
