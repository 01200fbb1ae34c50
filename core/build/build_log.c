#include "build/build_log.h"

#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define FAILURE_MARK "\n==> failed in "

enum { LONGEST_CAUSE = 1 << 20 };

// Errors are ignored, since the failure itself is what the user must see.
void build_log_add_failure(const char *log, const char *phase, const char *cause)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error ignored = {0};
    folder_create(path_parent(arena, log), &ignored);
    AUTO_FD int fd = open(log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    const char *text = text_format(arena, FAILURE_MARK "%s\n%s\n", phase, cause);
    if (fd >= 0)
        fd_write_all(fd, text, strlen(text));
}

bool build_log_read_failure(struct arena *arena, const char *log, const char **phase,
                            const char **cause)
{
    const char *last = NULL;
    const char *text = file_read_tail(arena, log, 0, LONGEST_CAUSE);
    for (const char *mark = text; mark && (mark = strstr(mark, FAILURE_MARK)); mark++)
        last = mark + strlen(FAILURE_MARK);
    if (!last)
        return false;
    size_t length = strcspn(last, "\n");
    *phase = text_slice(arena, last, length);
    *cause = text_trim(arena, last + length);
    return true;
}
