#include "repository/signing.h"

#include "model/version.h"
#include "util/file.h"
#include "util/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The algorithms that older versions of rpm cannot use, with their OpenPGP numbers.
static const struct late_algorithm {
    const char *number, *name, *first_rpm;
} late_algorithms[] = {{"22", "EdDSA", "4.17"}, {"19", "ECDSA", "4.20"}};

enum { SHORT_ID_LENGTH = 8, LARGEST_PASSPHRASE_FILE = 64 * 1024 };

// Adds the options that give gpg the key's passphrase, if that came from a file. gpg reads it from
// `fd`, a file in memory, since rpmsign cannot pass on a path with spaces or macros in it.
static bool offer_passphrase(struct arena *arena, const struct signing_key *key, int *fd,
                             strings *options, struct error *error)
{
    if (!key->passphrase)
        return true;
    *fd = memfd_create("passphrase", MFD_CLOEXEC);
    if (*fd < 0 || !fd_write_all(*fd, key->passphrase, strlen(key->passphrase)))
        return error_errno(error, "cannot hand the passphrase to gpg");
    STRINGS_ADD(arena, options, "--batch", "--pinentry-mode", "loopback", "--passphrase-file",
                text_format(arena, "/proc/%d/fd/%d", (int)getpid(), *fd));
    return true;
}

// Signs an empty file, and returns the number of the algorithm; NULL on failure. gpg signs with
// the newest signing subkey, whose algorithm may differ from the primary key's.
static const char *trial_signature(struct arena *arena, const struct signing_request *request,
                                   const struct signing_key *key, struct error *error)
{
    // gpg's own input will be no terminal, so it must be told where to ask for a passphrase.
    if (isatty(STDIN_FILENO))
        setenv("GPG_TTY", ttyname(STDIN_FILENO) ? ttyname(STDIN_FILENO) : "/dev/tty", 0);
    struct process sign = {0};
    AUTO_FD int passphrase = -1;
    PUSH(arena, sign.arguments, "gpg");
    if (!offer_passphrase(arena, key, &passphrase, &sign.arguments, error))
        return NULL;
    STRINGS_ADD(arena, &sign.arguments, "--status-fd", "1", "--armor", "--output", "-",
                "--local-user", key->fingerprint, "--detach-sign", "/dev/null");
    const char *output = process_output(arena, &sign, error);
    if (!output) {
        const char *advice =
            key->passphrase
                ? text_format(arena, "The first line of %s must be the key's passphrase",
                              request->passphrase_file)
                : "A key with a passphrase needs --passphrase-file, a terminal, or a gpg-agent "
                  "that has it already";
        error_set(error, ERROR_INPUT, "%s: %s\n%s", request->shown, error->text, advice);
        return NULL;
    }
    const char *status = strstr(output, "SIG_CREATED ");
    strings fields = text_split(arena, status ? status : "", " "); // keyword, type, algorithm
    return fields.count > 2 ? fields.items[2] : "";
}

static const char *rpmsign_version(struct arena *arena, struct error *error)
{
    struct process ask = {0};
    STRINGS_ADD(arena, &ask.arguments, "rpmsign", "--version");
    const char *output = process_output(arena, &ask, error);
    return output ? text_trim(arena, output + strcspn(output, "0123456789")) : NULL;
}

// With a pinned build root, the nodes' rpm may be older than the build host's. NULL if unknown.
static const char *nodes_rpm_version(const char *dist)
{
    return text_equal(dist, "el8") ? "4.14" : text_equal(dist, "el9") ? "4.16" : NULL;
}

static bool check_algorithm(struct arena *arena, const char *name, const char *dist,
                            const struct late_algorithm *algorithm, struct error *error)
{
    const char *owner = "this host", *version = rpmsign_version(arena, error);
    if (!version)
        return false;
    const char *on_nodes = nodes_rpm_version(dist);
    if (on_nodes && version_compare(on_nodes, version) < 0) {
        owner = dist;
        version = on_nodes;
    }
    return version_compare(version, algorithm->first_rpm) >= 0 ||
           error_set(error, ERROR_INPUT,
                     "%s: this key signs with %s, which needs rpm %s, and %s has rpm %s; "
                     "give an RSA key, as made by `gpg --quick-gen-key NAME rsa3072 sign`",
                     name, algorithm->name, algorithm->first_rpm, owner, version);
}

// Tries the key now, so that a key that cannot sign does not fail the run after all its builds.
static bool try_key(struct arena *arena, const struct signing_request *request,
                    const struct signing_key *key, const char *listing, struct error *error)
{
    strings fields = text_split(arena, listing, ":"); // "sec", validity, ...
    if (fields.count > 1 && strchr("er", *fields.items[1]))
        return error_set(error, ERROR_INPUT,
                         "%s: this key has expired or was revoked; extend it with `gpg "
                         "--quick-set-expire %s 2y`, or give another",
                         request->shown, key->fingerprint);
    const char *number = trial_signature(arena, request, key, error);
    for (size_t i = 0; i < COUNT_OF(late_algorithms); i++)
        if (text_equal(number, late_algorithms[i].number))
            return check_algorithm(arena, request->shown, request->dist, &late_algorithms[i],
                                   error);
    return number;
}

static bool read_passphrase(struct arena *arena, const char *path, struct signing_key *key,
                            struct error *error)
{
    const char *text = file_read_text(arena, path, LARGEST_PASSPHRASE_FILE, error);
    if (!text)
        return error_set(error, ERROR_INPUT, "--passphrase-file: %s", error->text);
    key->passphrase = text_slice(arena, text, strcspn(text, "\r\n"));
    return true;
}

const struct signing_key *
signing_find_key(struct arena *arena, const struct signing_request *request, struct error *error)
{
    struct signing_key *key = NEW(arena, struct signing_key);
    if (request->passphrase_file && !read_passphrase(arena, request->passphrase_file, key, error))
        return NULL;
    static const char *const tools[] = {"gpg", "rpmsign"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (!process_find(arena, tools[i])) {
            error_set(error, ERROR_FAILED, "signing needs %s; install gnupg and rpm-sign",
                      tools[i]);
            return NULL;
        }
    }
    struct process list = {0};
    STRINGS_ADD(arena, &list.arguments, "gpg", "--batch", "--with-colons", "--list-secret-keys",
                "--", request->name);
    const char *output = process_output(arena, &list, error);
    strings lines = text_split(arena, output ? output : "", "\n"), keys = {0};
    const char *listing = NULL;
    for (size_t i = 1; i < lines.count; i++) {
        if (!text_starts(lines.items[i - 1], "sec:") || !text_starts(lines.items[i], "fpr:"))
            continue;
        listing = lines.items[i - 1];
        PUSH(arena, keys, text_split(arena, lines.items[i], ":").items[1]);
    }
    if (keys.count == 1) {
        key->fingerprint = keys.items[0];
        return try_key(arena, request, key, listing, error) ? key : NULL;
    }
    if (keys.count)
        error_set(error, ERROR_INPUT, "%s: that means several keys; give one of %s", request->shown,
                  strings_join(arena, keys, ", "));
    else
        error_set(error, ERROR_INPUT,
                  "%s: gpg has no such secret key; `gpg --list-secret-keys` shows those "
                  "that it has, and GNUPGHOME says where",
                  request->shown);
    return NULL;
}

const char *signing_short_id(const char *fingerprint)
{
    size_t length = strlen(fingerprint);
    return fingerprint + (length > SHORT_ID_LENGTH ? length - SHORT_ID_LENGTH : 0);
}

bool signing_sign_rpms(struct arena *arena, const struct signing_key *key, strings paths,
                       struct error *error)
{
    AUTO_FD int passphrase = -1;
    strings gpg_options = {0};
    if (!offer_passphrase(arena, key, &passphrase, &gpg_options, error))
        return false;
    struct process sign = {0};
    STRINGS_ADD(arena, &sign.arguments, "rpmsign", "--resign", "-D",
                text_format(arena, "_gpg_name %s", key->fingerprint), "-D",
                text_format(arena, "__gpg %s", process_find(arena, "gpg")), "-D",
                "_gpg_digest_algo sha256");
    if (gpg_options.count)
        STRINGS_ADD(arena, &sign.arguments, "-D",
                    text_format(arena, "_gpg_sign_cmd_extra_args %s",
                                strings_join(arena, gpg_options, " ")));
    strings_add_all(arena, &sign.arguments, paths);
    return !paths.count || process_output(arena, &sign, error);
}

bool signing_sign_file(struct arena *arena, const struct signing_key *key, const char *path,
                       struct error *error)
{
    AUTO_FD int passphrase = -1;
    struct process sign = {0};
    PUSH(arena, sign.arguments, "gpg");
    if (!offer_passphrase(arena, key, &passphrase, &sign.arguments, error))
        return false;
    STRINGS_ADD(arena, &sign.arguments, "--yes", "--armor", "--digest-algo", "sha256",
                "--local-user", key->fingerprint, "--detach-sign", "--", path);
    return process_output(arena, &sign, error);
}

bool signing_export(struct arena *arena, const struct signing_key *key, const char *path,
                    struct error *error)
{
    struct process export = {0};
    STRINGS_ADD(arena, &export.arguments, "gpg", "--batch", "--armor", "--export",
                key->fingerprint);
    const char *text = process_output(arena, &export, error);
    return text && file_update(path, text, error);
}
