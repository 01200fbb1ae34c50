#include "fetch/source.h"

#include "fetch/folder.h"
#include "fetch/url.h"
#include "util/hash.h"
#include "util/path.h"

enum { SHOWN_LEFT_OUT = 10 };

const char *source_digest(const struct source *source)
{
    return source->kind == SOURCE_GIT ? source->commit : source->sha256;
}

strings source_digests(struct arena *arena, const struct source *source)
{
    strings digests = source->checksums;
    if (!digests.count && source_digest(source))
        PUSH(arena, digests, source_digest(source));
    return digests;
}

bool source_has_digest(const struct source *source, const char *digest)
{
    return digest &&
           (text_equal(source_digest(source), digest) || strings_have(source->checksums, digest));
}

const char *source_text(struct arena *arena, const struct source *source)
{
    if (source->kind == SOURCE_APT)
        return text_format(arena, "Debian's source package %s/%s", source->location, source->suite);
    return url_shown(arena, source->location);
}

bool source_is_used_in_place(const struct source *source)
{
    return source->kind == SOURCE_PATH && (!source->sha256 || path_is_folder(source->location));
}

bool source_hash_in_place(const struct fetcher *fetcher, const struct source *source,
                          struct chosen_source *chosen, struct error *error)
{
    struct arena *arena = fetcher->arena;
    *chosen = (struct chosen_source){source, .path = source->location};
    if (!path_is_folder(source->location)) {
        chosen->digest = hash_file(arena, source->location, error);
        return chosen->digest;
    }
    strings own_paths = {0};
    PUSH(arena, own_paths, fetcher->home);
    strings_add_all(arena, &own_paths, fetcher->own_paths);
    chosen->folder = folder_list(arena, source->location, own_paths, error);
    if (chosen->folder)
        chosen->digest = hash_entries(arena, chosen->folder->top, chosen->folder->entries, error);
    return chosen->digest;
}

const char *source_left_out_text(struct arena *arena, const struct chosen_source *chosen)
{
    if (!chosen->folder || !chosen->folder->left_out.count)
        return "";
    strings all = chosen->folder->left_out, shown = {0};
    // `configure` is listed first, since it is the ignored file that a build most often needs.
    if (strings_have(all, "configure"))
        PUSH(arena, shown, "configure");
    for (size_t i = 0; i < all.count && shown.count < SHOWN_LEFT_OUT; i++)
        strings_add_once(arena, &shown, all.items[i]);
    return text_format(arena,
                       "\ngit ignores these files of %s, so the build did not get them: %s%s\n"
                       "if it needs one, generate it in a step (as with autoreconf -fi), or track "
                       "it with `git add -f`",
                       chosen->path, strings_join(arena, shown, ", "),
                       all.count > shown.count ? ", ..." : "");
}

second_source_list second_sources_of(struct arena *arena, const struct node *node)
{
    second_source_list list = {0};
    FOR_EACH (second, node->recipe->second_sources) {
        if (!node_matches(node, &second->when))
            continue;
        size_t at = 0;
        while (at < list.count && !text_equal(list.items[at]->name, second->name))
            at++;
        if (at == list.count)
            PUSH(arena, list, second);
        list.items[at] = second;
    }
    return list;
}
