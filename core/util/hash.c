#include "util/hash.h"

#include "util/file.h"
#include "util/path.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

static const char *as_hex(struct arena *arena, const unsigned char digest[SHA256_DIGEST_LENGTH])
{
    size_t digits = 2 * (size_t)SHA256_DIGEST_LENGTH;
    char *hex = arena_alloc(arena, digits + 1);
    for (size_t i = 0; i < digits; i++)
        hex[i] = "0123456789abcdef"[i % 2 ? digest[i / 2] & 15 : digest[i / 2] >> 4];
    return hex;
}

const char *hash_bytes(struct arena *arena, const void *bytes, size_t length)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256(bytes, length, digest);
    return as_hex(arena, digest);
}

const char *hash_text(struct arena *arena, const char *text)
{
    return hash_bytes(arena, text, strlen(text));
}

const char *hash_fd(struct arena *arena, int fd)
{
    unsigned char chunk[65536], digest[SHA256_DIGEST_LENGTH];
    EVP_MD_CTX *state = EVP_MD_CTX_create();
    bool good = state && EVP_DigestInit_ex(state, EVP_sha256(), NULL);
    for (ssize_t got = sizeof chunk; good && got == sizeof chunk;) {
        got = fd_read_some(fd, chunk, sizeof chunk);
        good = got >= 0 && EVP_DigestUpdate(state, chunk, (size_t)got);
    }
    good = good && EVP_DigestFinal_ex(state, digest, NULL);
    EVP_MD_CTX_destroy(state);
    return good ? as_hex(arena, digest) : NULL;
}

const char *hash_file(struct arena *arena, const char *path, struct error *error)
{
    AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *sum = fd < 0 ? NULL : hash_fd(arena, fd);
    if (!sum)
        error_errno(error, "cannot read %s", path);
    return sum;
}

const char *hash_entries(struct arena *arena, const char *top, tree_entries entries,
                         struct error *error)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct buffer listing = {.arena = scratch};
    FOR_EACH (entry, entries) {
        hash_field(&listing, "path", entry->path);
        hash_field(&listing, "link", entry->link);
        if (!S_ISREG(entry->status.st_mode))
            continue;
        const char *sum = hash_file(scratch, path_join(scratch, top, entry->path), error);
        if (!sum)
            return NULL;
        hash_field(&listing, entry->status.st_mode & S_IXUSR ? "program" : "file", sum);
    }
    return hash_text(arena, buffer_text(&listing));
}

void hash_field(struct buffer *text, const char *label, const char *value)
{
    if (value)
        buffer_add(text, "%s %zu %s\n", label, strlen(value), value);
}

const char *strings_as_key(struct arena *arena, const char *label, strings items)
{
    enum { DIGITS = 8 }; // each item follows its length, written as letters
    size_t size = strlen(label) + sizeof ":";
    FOR_EACH (item, items)
        size += DIGITS + strlen(*item);
    char *key = arena_alloc(arena, size), *end = stpcpy(stpcpy(key, label), ":");
    FOR_EACH (item, items) {
        for (size_t i = 0, rest = strlen(*item); i < DIGITS; i++, rest /= 16)
            *end++ = (char)('a' + rest % 16);
        end = stpcpy(end, *item);
    }
    return key;
}
