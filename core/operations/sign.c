#include "operations/sign.h"

static bool sign(struct operation *operation, struct error *error)
{
    struct publication *publication = &operation->publication;
    const struct signing_key *key = operation_find_key(operation, error);
    if (!key)
        return false;
    publication_set_key(publication, key);
    publication->action =
        text_format(operation->repository.arena, "signed with %s", key->fingerprint);
    return publication_find_files(publication, true, error) && operation_finish(operation, error);
}

bool sign_repository(struct operation *operation, struct error *error)
{
    bool done = place_check(&operation->repository, error) && operation_lock(operation, error) &&
                operation_begin(operation, error) && sign(operation, error);
    operation_close(operation, done);
    return done;
}
