#include "lock/lock_state.h"

json_t *lock_table(const struct lock *lock, const char *name)
{
    return json_object_get(json_object_get(json_object_get(lock->root, "targets"), lock->target),
                           name);
}

json_t *lock_entry_to_write(struct lock *lock, const char *table_name, const char *name)
{
    json_t *target = json_section(json_section(lock->root, "targets"), lock->target);
    return json_section(json_section(target, table_name), name);
}
