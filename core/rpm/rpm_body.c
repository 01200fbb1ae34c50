#include "rpm/rpm_body.h"

#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/process.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { LEAD = 96, INTRO = 16, TAG = 16 };

// An RPM has a lead, a signature, a header and a payload. The signature's intro gives the number
// of its tags and the size of its data, and the signature is padded to a multiple of 8 bytes.
static size_t body_start(const char first[LEAD + INTRO])
{
    uint32_t counts[2];
    memcpy(counts, first + LEAD + INTRO - sizeof counts, sizeof counts);
    return (LEAD + INTRO + (size_t)ntohl(counts[0]) * TAG + ntohl(counts[1]) + 7) / 8 * 8;
}

// Returns the body's size, or -1.
static off_t find_body(int fd, size_t *start)
{
    char first[LEAD + INTRO];
    if (fd < 0 || read(fd, first, sizeof first) != sizeof first)
        return -1;
    *start = body_start(first);
    off_t size = lseek(fd, 0, SEEK_END) - (off_t)*start;
    return size > 0 ? size : -1;
}

long long rpm_body_size(const char *path)
{
    AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    size_t start;
    return find_body(fd, &start);
}

const char *rpm_body_digest(struct arena *arena, const char *path)
{
    AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    size_t start = 0;
    bool found = find_body(fd, &start) >= 0 && lseek(fd, (off_t)start, SEEK_SET) >= 0;
    return found ? hash_fd(arena, fd) : NULL;
}

bool rpm_body_is_whole(struct arena *arena, const char *path)
{
    AUTO_ERROR struct error damaged = {0};
    struct process check = {0};
    STRINGS_ADD(arena, &check.arguments, "rpm", "--dbpath", "/dev/null", "--checksig",
                "--nosignature", "--", path);
    return path_exists(path) && process_output(arena, &check, &damaged);
}

bool rpm_has_signature(const char *path)
{
    enum { DSA_HEADER = 267, RSA_HEADER = 268, OPENPGP = 278 }; // rpm's numbers of these tags
    AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    uint32_t intro[INTRO / sizeof(uint32_t)], tag[TAG / sizeof(uint32_t)];
    if (fd < 0 || lseek(fd, LEAD, SEEK_SET) < 0 || read(fd, intro, INTRO) != INTRO)
        return false;
    for (uint32_t left = ntohl(intro[2]); left && read(fd, tag, TAG) == TAG; left--) {
        uint32_t number = ntohl(tag[0]);
        if (number == DSA_HEADER || number == RSA_HEADER || number == OPENPGP)
            return true;
    }
    return false;
}
