#include "rpm/inventory.h"

#include "util/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_INVENTORY = 64 << 20, LONGEST_DEPENDENCY = 4096 };

#define LAST_LINE "END"

// Each line starts with a letter: N for a package's name, P, R, C and O for its relations, F for
// one of its files, and M for a line of dnf's module settings.
#define PACKAGE_LINES                                                                              \
    "rpm -qa --qf 'N %{NAME} %{EVR} %{ARCH}\\n[P %{PROVIDENEVRS}\\n][R %{REQUIRENEVRS}\\n]"        \
    "[C %{CONFLICTNEVRS}\\n][O %{OBSOLETENEVRS}\\n]"                                               \
    "[F %{FILEMODES:perms} %{FILEFLAGS:fflags}:%{FILEDIGESTS} %{FILENAMES}\\n]'"
#define MODULE_LINES "sed -n 's/^./M &/p' /etc/dnf/modules.d/*.module 2>/dev/null"

const char *inventory_command(void)
{
    // The last sed drops most of a node's files: those in folders where a stack installs nothing.
    return "{ " MODULE_LINES "; " PACKAGE_LINES " && echo " LAST_LINE "; } | sed -E "
           "-e '\\:^F [^d][^/]*/usr/share/(man/man[158]|modulefiles)/:b' "
           "-e '\\:^R rpmlib|^F d|^F [^/]*/(boot|usr/(src|share)|(usr/)?lib(64)?/"
           "(modules|firmware|debug|.build-id|locale|python|perl)):d'";
}

static char *cut_word(char **text)
{
    char *word = *text, *end = word + strcspn(word, " ");
    *text = end + strspn(end, " ");
    *end = '\0';
    return word;
}

static bool add_package(struct arena *arena, char *text, inventory *packages)
{
    struct listed_package package = {0};
    package.name = cut_word(&text);
    package.evr = cut_word(&text);
    package.arch = cut_word(&text);
    PUSH(arena, *packages, package);
    return *package.arch && !*text;
}

// Reads a mode as `ls -l` shows it, such as "-rwsr-xr-x". Devices and pipes get no type.
static unsigned mode_of(const char *shown)
{
    static const unsigned special[] = {S_ISUID, S_ISGID, S_ISVTX};
    unsigned mode = *shown == '-' ? S_IFREG : *shown == 'l' ? S_IFLNK : *shown == 'd' ? S_IFDIR : 0;
    for (int i = 0; i < 9; i++) {
        char letter = shown[i + 1];
        if (letter >= 'a')
            mode |= S_IRUSR >> i;
        if (letter == 's' || letter == 'S' || letter == 't' || letter == 'T')
            mode |= special[i / 3];
    }
    return mode;
}

// The text is "MODE FLAGS:DIGEST PATH".
static bool add_file(struct arena *arena, char *text, struct listed_package *package)
{
    char *flags = strchr(text, ' '), *colon = flags ? strchr(flags, ':') : NULL,
         *space = colon ? strstr(colon, " /") : NULL;
    if (!space || flags - text != strlen("-rwxrwxrwx"))
        return false;
    *colon = *space = '\0';
    PUSH(arena, package->files,
         {space + 1, mode_of(text), colon + 1, .ghost = strchr(flags, 'g') != NULL});
    return true;
}

// The text is a line of an INI file: "[NAME]", or "KEY=VALUE".
static void add_module_setting(struct arena *arena, const char *text, module_states *modules)
{
    strings words = text_split(arena, text, "[]= \t");
    if (*text == '[' && words.count)
        PUSH(arena, *modules, {.name = words.items[0]});
    if (!modules->count || words.count != 2)
        return;
    struct module_state *module = &modules->items[modules->count - 1];
    if (text_equal(words.items[0], "stream"))
        module->stream = words.items[1];
    if (text_equal(words.items[0], "state")) {
        module->enabled = text_equal(words.items[1], "enabled");
        module->disabled = text_equal(words.items[1], "disabled");
    }
}

static bool add_line(struct arena *arena, char *line, inventory *packages, module_states *modules)
{
    if (line[1] != ' ')
        return false;
    char *text = line + 2;
    if (*line == 'M') {
        add_module_setting(arena, text, modules);
        return true;
    }
    if (*line == 'N')
        return add_package(arena, text, packages);
    if (!packages->count)
        return false;
    struct listed_package *package = &packages->items[packages->count - 1];
    if (*line == 'F')
        return add_file(arena, text, package);
    static const char tags[] = "PRCO";
    strings *lists[] = {&package->provides, &package->requires, &package->conflicts,
                        &package->obsoletes};
    const char *tag = strchr(tags, *line);
    if (!tag || strlen(text) > LONGEST_DEPENDENCY)
        return false;
    if (!text_starts(text, "rpmlib("))
        PUSH(arena, *lists[tag - tags], text);
    return true;
}

// The results point into `text`, which is cut up.
static bool parse(struct arena *arena, char *text, const char *shown, inventory *packages,
                  module_states *modules, struct error *error)
{
    int number = 0;
    bool ended = false;
    for (char *line; (line = strsep(&text, "\n"));) {
        number++;
        for (char *end = line + strlen(line); end > line && strchr(" \t\r", end[-1]);)
            *--end = '\0';
        line += strspn(line, " \t");
        if (!*line || *line == '#')
            continue;
        if (ended)
            return error_set(error, ERROR_INPUT,
                             "%s:%d: this comes after " LAST_LINE
                             "; keep one node's output in a file",
                             shown, number);
        ended = text_equal(line, LAST_LINE);
        if (!ended && !add_line(arena, line, packages, modules))
            return error_set(
                error, ERROR_INPUT,
                "%s:%d: '%.60s' is no line of an inventory; save only what the command "
                "from `hpcbuild inventory` prints, without a banner or host names",
                shown, number, line);
    }
    return (ended && packages->count) ||
           error_set(error, ERROR_INPUT,
                     "%s:%d: this inventory is %s; run the command from `hpcbuild inventory` on "
                     "the node again",
                     shown, number, packages->count ? "cut short before its " LAST_LINE : "empty");
}

bool inventory_read_with_modules(struct arena *arena, const char *path, inventory *packages,
                                 module_states *modules, struct error *error)
{
    char *text = file_read_text(arena, path, LARGEST_INVENTORY, error);
    return text && parse(arena, text, path, packages, modules, error);
}

bool inventory_read(struct arena *arena, const char *path, inventory *packages, struct error *error)
{
    module_states unused = {0};
    return inventory_read_with_modules(arena, path, packages, &unused, error);
}

int evr_epoch(const char *evr)
{
    return strchr(evr, ':') ? (int)strtol(evr, NULL, 10) : 0;
}

const char *evr_version(struct arena *arena, const char *evr)
{
    const char *colon = strchr(evr, ':'), *version = colon ? colon + 1 : evr;
    return text_slice(arena, version, strcspn(version, "-"));
}
