#include "fetch/git_remote.h"

#include "fetch/git_pack.h"
#include "fetch/http.h"
#include "fetch/url.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct remote {
    struct fetcher *fetcher;
    const char *subject;
    const char *url;
    struct git clone;
    const char *refs; // where the clone keeps this remote's heads/ and tags/
    bool untrusted;   // the URL comes from a remote .gitmodules, so it may not name a local path
};

// A password reaches git through the environment, since any user of the host can read a command
// line. Returns the URL without the password.
static const char *hand_over_login(struct arena *arena, const char *url, strings *command)
{
    const char *user, *password;
    if (!text_starts(url, "http") || !url_login(arena, url, &user, &password))
        return url;
    setenv("HPCBUILD_GIT_LOGIN", text_format(arena, "username=%s\npassword=%s", user, password),
           true);
    const char *helper =
        text_format(arena, "credential.%.*s://%s.helper=!f() { printenv HPCBUILD_GIT_LOGIN; }; f",
                    (int)strcspn(url, ":"), url, url_host(arena, url));
    // The empty value turns off the user's own helpers, since they would store the password.
    STRINGS_ADD(arena, command, "-c", "credential.helper=", "-c", helper);
    return url_without_user(arena, url);
}

static _Noreturn void become_git(const struct remote *remote, const char *action, strings refspecs,
                                 int output)
{
    struct arena *arena = remote->fetcher->arena;
    // A new session lets us end git and its ssh together, and leaves them no terminal to prompt on.
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    git_reset_environment();
    if (remote->untrusted)
        setenv("GIT_PROTOCOL_FROM_USER", "0", true);
    int authorities = http_authorities();
    if (authorities >= 0) // the copy that dup makes is not closed on exec
        setenv("GIT_SSL_CAINFO", text_format(arena, "/proc/self/fd/%d", dup(authorities)), false);

    strings command = {0};
    // Objects stay in whole packs, so that a fetch that is cut short leaves no half commit.
    STRINGS_ADD(arena, &command, "git", "--git-dir", remote->clone.repository, "-c",
                "fetch.unpackLimit=1", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
                GIT_IN_LITTLE_MEMORY);
    const char *url = hand_over_login(arena, remote->url, &command);
    strings_add_all(arena, &command, text_split(arena, action, " "));
    // A local repository may belong to another user. Trusting it is safe, since upload-pack runs no
    // program that a repository configures.
    if (url_is_local(url))
        PUSH(arena, command, "--upload-pack=git -c safe.directory='*' upload-pack");
    STRINGS_ADD(arena, &command, "--", url);
    strings_add_all(arena, &command, refspecs);
    PUSH(arena, command, NULL);
    execvp("git", (char **)command.items);
    _exit(127);
}

// Collects git's output until git ends. Git has no time-out for ssh:// or git://, so this fails
// once the progress lines stop coming.
static bool follow_git(const struct remote *remote, int from_git, struct buffer *output,
                       struct error *error)
{
    struct fetcher *fetcher = remote->fetcher;
    for (;;) {
        // A server may stay silent while it counts a large repository's objects, so it gets more
        // time once it has answered.
        int seconds = fetcher_patience(fetcher, output->length) * (output->length ? 4 : 1);
        if (poll(&(struct pollfd){.fd = from_git, .events = POLLIN}, 1, seconds * 1000) == 0) {
            if (!output->length)
                PUSH(fetcher->arena, fetcher->unreachable, url_host(fetcher->arena, remote->url));
            return error_set(error, ERROR_FAILED, "no answer for %d s", seconds);
        }
        char chunk[4096] = {0};
        ssize_t length = read(from_git, chunk, sizeof chunk - 1);
        if (length <= 0)
            return true;
        buffer_add_bytes(output, chunk, (size_t)length);
        if (text_starts(chunk, "Receiving objects"))
            progress_report(fetcher->progress, PROGRESS_DETAIL, remote->subject, "%.*s",
                            (int)strcspn(chunk, ",\r\n"), chunk);
    }
}

static const char *advice_for(const char *complaint)
{
    if (strstr(complaint, "Host key verification failed"))
        return "; connect once with ssh, to check and record the host's key";
    if (strstr(complaint, "(publickey"))
        return "; hpcbuild asks for no passphrase, so load your key into ssh-agent";
    if (strstr(complaint, "terminal prompts disabled"))
        return "; the server wants a login, so put one in ~/.netrc or a git credential helper";
    if (strstr(complaint, "certificate"))
        return "; to trust your site's authority, name its file in SSL_CERT_FILE";
    return "";
}

// `action` is a git command with its options. `output` receives both of git's streams.
static bool ask_remote(const struct remote *remote, const char *action, strings refspecs,
                       struct buffer *output, struct error *error)
{
    struct arena *arena = remote->fetcher->arena;
    if (!fetcher_may_contact(remote->fetcher, remote->url, error))
        return false;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(error, "cannot start git");
    AUTO_FD int from_git = ends[0];
    pid_t child = fork();
    if (child == 0)
        become_git(remote, action, refspecs, ends[1]);
    close(ends[1]);
    if (child < 0)
        return error_errno(error, "cannot start git");
    bool ended = follow_git(remote, from_git, output, error);
    if (!ended)
        kill(-child, SIGTERM); // git then removes its lock files
    int status = -1;
    waitpid(child, &status, 0);
    if (!ended || status == 0)
        return ended;
    const char *complaint = git_complaint(arena, buffer_text(output));
    return error_set(error, ERROR_FAILED, "git: %s%s",
                     url_hide_secrets(arena, complaint, remote->url), advice_for(complaint));
}

static bool fetch_refspecs(const struct remote *remote, strings refspecs, struct error *error)
{
    struct buffer output = {.arena = remote->fetcher->arena};
    return ask_remote(remote,
                      "fetch --progress --prune --no-tags --update-shallow --no-recurse-submodules",
                      refspecs, &output, error);
}

static bool fetch_branches_and_tags(const struct remote *remote, bool with_head,
                                    struct error *error)
{
    struct arena *arena = remote->fetcher->arena;
    strings refspecs = {0};
    STRINGS_ADD(arena, &refspecs, text_format(arena, "+refs/heads/*:%s/heads/*", remote->refs),
                text_format(arena, "+refs/tags/*:%s/tags/*", remote->refs));
    if (with_head)
        PUSH(arena, refspecs, "+HEAD:refs/remotes/origin/HEAD");
    return fetch_refspecs(remote, refspecs, error);
}

// The whole id of the commit that `ref` names in the clone, or NULL.
static const char *find_commit(const struct git *clone, const char *ref)
{
    AUTO_ERROR struct error unknown = {0};
    const char *name = text_equal(ref, "HEAD") ? "refs/remotes/origin/HEAD" : ref;
    const char *commit = GIT(clone, &unknown, "rev-parse", "--verify",
                             text_format(clone->arena, "%s^{commit}", name));
    return commit ? text_trim(clone->arena, commit) : NULL;
}

static bool fetch_one_commit(const struct remote *remote, const char *commit, struct error *error)
{
    const char *found = find_commit(&remote->clone, commit);
    if (!found && !(fetcher_may_ask_upstream(remote->fetcher, remote->url, error) &&
                    fetch_branches_and_tags(remote, false, error)))
        return false;
    found = found ? found : find_commit(&remote->clone, commit);
    // Many servers also give out a commit that only a merge request or a detached HEAD leads to.
    AUTO_ERROR struct error refused = {0};
    if (!found && fetch_refspecs(remote, (strings){&commit, 1, 0}, &refused))
        found = find_commit(&remote->clone, commit);
    if (!found)
        return error_set(error, ERROR_FAILED, "no branch or tag there leads to the commit %s",
                         commit);
    return text_equal(found, commit) ||
           error_set(error, ERROR_FAILED, "%s is a tag's id; its commit is %s", commit, found);
}

// In .gitmodules, "../x" is beside the parent repository and "./x" is below it.
static const char *absolute_submodule_url(struct arena *arena, const char *parent, const char *url)
{
    if (!text_starts(url, "./") && !text_starts(url, "../"))
        return url;
    size_t length = strlen(parent) + !text_ends(parent, "/");
    char *base = text_slice(arena, text_format(arena, "%s/", parent), length);
    for (; text_starts(url, "./") || text_starts(url, "../"); url = strchr(url, '/') + 1)
        if (text_starts(url, "../") && length)
            while (--length && !strchr("/:", base[length - 1]))
                continue;
    return text_format(arena, "%.*s%s", (int)length, base, url);
}

// Brings the commit and those of its submodules into the clone, and adds their ids to `commits`.
static bool fetch_with_submodules(const struct remote *remote, const char *commit, strings *commits,
                                  struct error *error)
{
    struct arena *arena = remote->fetcher->arena;
    submodule_list submodules = {0};
    if (!fetch_one_commit(remote, commit, error) ||
        !git_list_submodules(&remote->clone, commit, &submodules, error))
        return false;
    PUSH(arena, *commits, commit);
    FOR_EACH (submodule, submodules) {
        struct remote inner = *remote;
        inner.url = absolute_submodule_url(arena, remote->url, submodule->url);
        const char *shown = url_shown(arena, inner.url);
        inner.refs = text_format(arena, "refs/submodules/%.16s", hash_text(arena, shown));
        inner.untrusted = !url_is_local(remote->url);
        if (!fetch_with_submodules(&inner, submodule->commit, commits, error))
            return error_set(error, ERROR_FAILED, "its submodule %s, from %s: %s", submodule->path,
                             shown, error->text);
    }
    return true;
}

// Fills in `remote` and creates its clone. Returns the descriptor of the clone's lock, or -1.
static int open_remote(struct remote *remote, struct fetcher *fetcher, const char *subject,
                       const char *url, struct error *error)
{
    struct arena *arena = fetcher->arena;
    const char *name = strchr(url, ':') ? url_shown(arena, url) : path_absolute(arena, url);
    const char *clone = text_format(arena, "%s/git/%.16s", fetcher->home, hash_text(arena, name));
    *remote = (struct remote){fetcher, subject, url, {arena, .repository = clone}, .refs = "refs"};
    int lock = file_lock(text_format(arena, "%s.lock", clone), NULL, NULL, error);
    if (lock < 0 || GIT(&remote->clone, error, "-c", "init.defaultObjectFormat=sha1", "init",
                        "--quiet", "--bare", "--template="))
        return lock;
    close(lock);
    return -1;
}

enum attempt git_fetch_commit(struct fetcher *fetcher, const char *subject, const char *url,
                              const char *commit, const char *pack, struct error *error)
{
    if (!git_is_installed(error))
        return ATTEMPT_MISSED;
    struct remote remote;
    AUTO_FD int lock = open_remote(&remote, fetcher, subject, url, error);
    if (lock < 0)
        return ATTEMPT_STOPPED;
    strings commits = {0};
    if (!fetch_with_submodules(&remote, commit, &commits, error))
        return ATTEMPT_MISSED;
    return pack_write(&remote.clone, commits, pack, error) ? ATTEMPT_DONE : ATTEMPT_STOPPED;
}

const char *git_resolve_ref(struct fetcher *fetcher, const char *subject, const char *url,
                            const char *ref, struct error *error)
{
    struct remote remote;
    AUTO_FD int lock = open_remote(&remote, fetcher, subject, url, error);
    if (lock < 0)
        return NULL;
    const char *commit = find_commit(&remote.clone, ref);
    if (commit && fetcher->offline && !url_is_local(url))
        return commit;
    if (!fetch_branches_and_tags(&remote, text_equal(ref, "HEAD"), error))
        return NULL;
    commit = find_commit(&remote.clone, ref);
    if (!commit)
        error_set(error, ERROR_INPUT, "it has no branch, tag or commit '%s'", ref);
    return commit;
}

bool git_list_tags(struct fetcher *fetcher, const char *subject, const char *url, strings *tags,
                   struct error *error)
{
    static const char mark[] = "\trefs/tags/";
    if (!fetcher_may_ask_upstream(fetcher, url, error) || !git_is_installed(error))
        return false;
    struct remote remote;
    struct buffer output = {.arena = fetcher->arena};
    AUTO_FD int lock = open_remote(&remote, fetcher, subject, url, error);
    if (lock < 0 || !ask_remote(&remote, "ls-remote --tags --refs", (strings){0}, &output, error))
        return false;
    strings lines = text_split(fetcher->arena, buffer_text(&output), "\r\n");
    FOR_EACH (line, lines) {
        const char *ref = strstr(*line, mark);
        if (ref)
            PUSH(fetcher->arena, *tags, ref + strlen(mark));
    }
    return true;
}
