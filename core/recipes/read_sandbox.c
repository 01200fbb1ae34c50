#include "recipes/read.h"

bool read_sandbox_word(struct declaration *it, void *context)
{
    struct build_root *root = context;
    if (text_equal(it->word, "summary"))
        root->summary = it->subject;
    else if (text_equal(it->word, "etc"))
        strings_add_all(it->arena, &root->etc, it->subjects);
    else if (text_equal(it->word, "base"))
        strings_add_all(it->arena, &root->base, it->subjects);
    else
        PUSH(it->arena, root->provides, declared_system(it));
    return true;
}
