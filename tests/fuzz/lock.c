#include "lock/lock.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error error = {0};
    AUTO_FD int fd = -1;
    struct lock *lock = lock_read(arena, as_file(arena, data, size, &fd), "site", &error);
    if (!lock)
        return 0;
    lock_select(lock, &(struct target){.dist = "debian12", .arch = "x86_64"});
    lock_prefer(lock, &(struct request){0});
    lock_release(lock, "note-site");
    lock_root(lock, "el9");
    lock_unused_recipes(lock);
    lock_text(arena, lock);
    lock_close(lock);
    return 0;
}
