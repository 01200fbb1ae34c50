#include "model/spec.h"

#include "model/version.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_SPEC = 1024, LONGEST_NAME = 64 };

struct parser {
    struct arena *arena;
    const char *whole, *at;
    struct error *error;
    struct spec *spec;
    version_range finished; // the union of the alternatives before the last "||"
    bool has_bound;         // the alternative being read has at least one bound
    strings range_words;
    struct compiler_test *test; // once this is set, bounds are about the compiler
    version_range own_range;    // the package's range, while the compiler's is being read
};

static size_t name_length(const char *text)
{
    size_t length = 0;
    if (isalpha((unsigned char)*text))
        while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '-')
            length++;
    return length;
}

bool name_is_valid(const char *name)
{
    return *name && !name[name_length(name)] && strlen(name) <= LONGEST_NAME;
}

static bool refuse(struct parser *parser, const char *cause)
{
    return error_set(parser->error, ERROR_INPUT, "cannot read '%s': %s", parser->whole, cause);
}

static bool take(struct parser *parser, const char *text)
{
    bool found = text_starts(parser->at, text);
    parser->at += found ? strlen(text) : 0;
    return found;
}

static const char *take_span(struct parser *parser, size_t length)
{
    parser->at += length;
    return text_slice(parser->arena, parser->at - length, length);
}

static void skip_separators(struct parser *parser)
{
    // "\xC2\xA0" is a no-break space, which comes with text copied from a web page.
    while (take(parser, " ") || take(parser, ",") || take(parser, "\t") || take(parser, "\n") ||
           take(parser, "\r") || take(parser, "\xC2\xA0")) {
    }
}

static version_range bound_range(struct arena *arena, const char *relation, const char *version)
{
    const char *start = version_series_start(arena, version),
               *end = version_series_end(arena, version);
    if (relation[0] == '>')
        return range_between(arena, relation[1] ? start : end, NULL);
    if (relation[0] == '<')
        return range_between(arena, NULL, relation[1] ? end : start);
    version_range series = range_between(arena, start, end);
    return relation[0] == '!' ? range_complement(arena, series) : series;
}

static bool read_bound(struct parser *parser)
{
    static const char *const relations[] = {">=", "<=", "!=", "==", ">", "<", "=", ""};
    struct arena *arena = parser->arena;
    const char *const *relation = relations;
    while (!take(parser, *relation))
        relation++;
    skip_separators(parser);
    char *word = (char *)take_span(parser, strcspn(parser->at, " ,\t\r\n|+<>=!%\xC2"));
    while (text_ends(word, ".x") || text_ends(word, ".*"))
        word[strlen(word) - 2] = '\0';
    const char *version = version_parse(arena, word);
    if (!version && !*word && **relation)
        return refuse(
            parser, text_format(arena, "'%s' needs a version after it, as in '>=1.9'", *relation));
    if (!version && name_is_valid(word) && !**relation)
        return refuse(parser, text_format(arena,
                                          "'%s' is not a version; write a feature as +%s, and "
                                          "another package as a spec of its own",
                                          word, word));
    if (!version)
        return refuse(
            parser,
            text_format(
                arena,
                "'%s' is not a version; write one as 4.1 or 2.0rc1, and a range as '>=1.9 <2'",
                *word ? word : parser->at));
    parser->spec->range =
        range_intersect(arena, parser->spec->range, bound_range(arena, *relation, version));
    PUSH(arena, parser->range_words,
         text_format(arena, "%s%s", **relation == '=' ? "" : *relation, version));
    parser->has_bound = true;
    return true;
}

static bool end_alternative(struct parser *parser)
{
    if (!parser->has_bound)
        return refuse(parser, "'||' needs a range on each side");
    if (!parser->spec->range.count)
        return refuse(
            parser,
            "no version can meet all of these bounds; for 'either', write '||' between them");
    parser->finished = parser->finished.count
                           ? range_union(parser->arena, parser->finished, parser->spec->range)
                           : parser->spec->range;
    parser->spec->range = range_any();
    parser->has_bound = false;
    return true;
}

// Ends the bounds that were read so far. With none, `spec->range` stays any version.
static bool end_range(struct parser *parser, const char **text)
{
    *text = strings_join(parser->arena, parser->range_words, " ");
    if (!parser->range_words.count)
        return true;
    if (!end_alternative(parser))
        return false;
    parser->spec->range = parser->finished;
    parser->finished = (version_range){0};
    parser->range_words = (strings){0};
    return true;
}

static bool read_slot(struct parser *parser)
{
    const char *slot = take_span(parser, strcspn(parser->at, " ,\t\r\n+%\xC2"));
    if (!isdigit((unsigned char)*slot) || slot[strspn(slot, "0123456789.")] ||
        text_ends(slot, ".") || strstr(slot, "..") || strlen(slot) > LONGEST_NAME)
        return refuse(parser, "a slot is a series of versions, as in 'NAME:5' or 'NAME:4.1'; put "
                              "a space before a range or a feature");
    parser->spec->slot = slot;
    return true;
}

static bool read_compiler(struct parser *parser)
{
    if (parser->spec->compiler)
        return refuse(parser, "a spec has one compiler; for both, write the spec twice");
    parser->spec->compiler = take_span(parser, name_length(parser->at));
    if (!name_is_valid(parser->spec->compiler))
        return refuse(parser, "'%' goes right before a compiler's name, as in %intel");
    if (*parser->at && strchr("@<>=!.", *parser->at))
        return refuse(parser, "here '%' takes the name of a compiler that the variant declares, "
                              "and no version");
    return true;
}

static bool read_compiler_test(struct parser *parser)
{
    if (parser->test)
        return refuse(parser, "'%' can stand once; for 'either', declare it twice");
    const char *family = take_span(parser, name_length(parser->at));
    parser->spec->compiler_test = parser->test = NEW(parser->arena, struct compiler_test);
    parser->test->family = compiler_family_parse(family);
    if (parser->test->family == FAMILY_UNKNOWN || *parser->at == '@')
        return refuse(parser, "in a recipe, '%' takes gcc, clang, intel or nvhpc, and then a "
                              "range if any, as in %gcc>=15");
    if (!end_range(parser, &parser->spec->range_text))
        return false;
    parser->own_range = parser->spec->range;
    parser->spec->range = range_any();
    return true;
}

static bool read_feature(struct parser *parser)
{
    bool on = *parser->at++ == '+';
    const char *name = take_span(parser, name_length(parser->at));
    if (!*name)
        return refuse(parser, "'+' and '-' go right before a feature's name, as in +cuda; write a "
                              "range as '>=1.9 <2'");
    const struct setting *earlier = settings_find(parser->spec->features, name);
    if (earlier && earlier->on != on)
        return refuse(parser, text_format(parser->arena, "%s is both on and off", name));
    if (!earlier)
        PUSH(parser->arena, parser->spec->features, {name, on});
    return true;
}

// Refuses unknown values of arch= and os=, since a misspelt value would never match and nobody
// would notice.
static bool check_tests(struct parser *parser)
{
    struct arena *arena = parser->arena;
    const char *arch = parser->spec->arch, *os = parser->spec->os;
    const char *machines = "x86_64, aarch64, ppc64le, ppc64, s390x, riscv64";
    if (arch && !strings_have(text_split(arena, machines, ", "), arch))
        return refuse(parser, text_format(arena, "arch= takes one of %s", machines));
    if (os && (isupper((unsigned char)*os) || text_starts(os, "rhel") || text_starts(os, "rocky") ||
               text_starts(os, "alma") || text_starts(os, "centos") || text_starts(os, "sles")))
        return refuse(parser, "os= takes el, debian or suse, or a release such as el9");
    return true;
}

static bool read_test(struct parser *parser, const char **value)
{
    if (parser->spec->name)
        return refuse(parser, "arch= and os= belong in a `when`");
    if (*value)
        return refuse(parser, "arch= and os= can each stand once; for 'either', declare it twice");
    *value = take_span(parser, name_length(parser->at));
    return **value ? check_tests(parser)
                   : refuse(parser, "arch= and os= need a value, as in arch=x86_64 or os=el9");
}

// Refuses a spec in Spack's syntax, such as name@4.1:4.3~cuda, and shows how to write it here.
static bool refuse_spack_spelling(struct parser *parser)
{
    struct arena *arena = parser->arena;
    struct buffer ours = {.arena = arena};
    buffer_add(&ours, "%.*s", (int)(parser->at - parser->whole), parser->whole);
    if (take(parser, "@")) {
        take(parser, "=");
        const char *from = take_span(parser, strcspn(parser->at, ": +~%^"));
        if (*from)
            buffer_add(&ours, " %s%s", *parser->at == ':' ? ">=" : "", from);
        if (take(parser, ":") && isdigit((unsigned char)*parser->at))
            buffer_add(&ours, " <=%s", take_span(parser, strcspn(parser->at, " +~%^")));
    }
    const char *rest = take_span(parser, strcspn(parser->at, "%^"));
    buffer_add(&ours, "%s", text_replace(arena, text_replace(arena, rest, "+", " +"), "~", " -"));
    return refuse(parser, text_format(arena, "that is Spack's spelling; here it is '%s'",
                                      strings_join(arena, text_split(arena, ours.data, " "), " ")));
}

static bool read_item(struct parser *parser)
{
    char first = *parser->at;
    if (first == '+' || first == '-')
        return read_feature(parser);
    if (first == '@' || (first == '~' && isalpha((unsigned char)parser->at[1])))
        return refuse_spack_spelling(parser);
    if (first == '^')
        return refuse(parser, "write a dependency as a spec of its own, without Spack's '^'");
    if (first == ':')
        return refuse(parser, "a slot goes right after a package's name, as in 'NAME:5'");
    if (take(parser, "%"))
        return parser->spec->name ? read_compiler(parser) : read_compiler_test(parser);
    if (take(parser, "arch="))
        return read_test(parser, &parser->spec->arch);
    if (take(parser, "os="))
        return read_test(parser, &parser->spec->os);
    if (!take(parser, "||"))
        return read_bound(parser);
    PUSH(parser->arena, parser->range_words, "||");
    return end_alternative(parser);
}

static bool parse(struct arena *arena, const char *text, bool named, struct spec *out,
                  struct error *error)
{
    if (strlen(text) > LONGEST_SPEC)
        return error_set(error, ERROR_INPUT,
                         "cannot read '%.20s...': a spec is limited to %d characters", text,
                         LONGEST_SPEC);
    struct parser parser = {.arena = arena, .whole = text, .at = text, .error = error, .spec = out};
    *out = spec_any(NULL);
    skip_separators(&parser);
    if (named) {
        out->name = take_span(&parser, name_length(parser.at));
        if (!name_is_valid(out->name))
            return refuse(&parser,
                          "a spec starts with a package's name, as in 'NAME >=1.9 +FEATURE'");
        if (*parser.at == '.')
            return refuse(&parser, "put a space between the name and the version");
        if (take(&parser, ":") && !read_slot(&parser))
            return false;
    }
    for (skip_separators(&parser); *parser.at; skip_separators(&parser))
        if (!read_item(&parser))
            return false;
    if (!end_range(&parser, parser.test ? &parser.test->range_text : &out->range_text))
        return false;
    if (parser.test) {
        parser.test->range = out->range;
        out->range = parser.own_range;
    }
    return true;
}

bool spec_parse(struct arena *arena, const char *text, struct spec *out, struct error *error)
{
    return parse(arena, text, true, out, error);
}

bool when_parse(struct arena *arena, const char *text, struct spec *out, struct error *error)
{
    return parse(arena, text, false, out, error);
}

bool id_parse(struct arena *arena, const char *text, struct spec *out, struct error *error)
{
    if (!spec_parse(arena, text, out, error))
        return false;
    return (!*out->range_text && !out->features.count) ||
           error_set(error, ERROR_INPUT, "'%s' can have no range or feature here; write '%s'", text,
                     spec_id(arena, out));
}

struct spec spec_any(const char *name)
{
    return (struct spec){.name = name, .range = range_any(), .range_text = ""};
}

const char *spec_text(struct arena *arena, const struct spec *spec)
{
    struct buffer text = {.arena = arena};
    if (spec->name)
        buffer_add(&text, " %s", spec->name);
    if (spec->slot)
        buffer_add(&text, ":%s", spec->slot);
    if (*spec->range_text)
        buffer_add(&text, " %s", spec->range_text);
    FOR_EACH (feature, spec->features)
        buffer_add(&text, " %c%s", feature->on ? '+' : '-', feature->name);
    if (spec->arch)
        buffer_add(&text, " arch=%s", spec->arch);
    if (spec->os)
        buffer_add(&text, " os=%s", spec->os);
    if (spec->compiler)
        buffer_add(&text, " %%%s", spec->compiler);
    const struct compiler_test *test = spec->compiler_test;
    if (test)
        buffer_add(&text, " %%%s%s%s", compiler_family_name(test->family),
                   isdigit((unsigned char)*test->range_text) ? "=" : "", test->range_text);
    return text.length ? text.data + 1 : "";
}

const char *spec_id(struct arena *arena, const struct spec *spec)
{
    if (spec_is_bare(spec))
        return spec->name;
    return text_format(arena, "%s%s%s%s%s", spec->name, spec->slot ? ":" : "",
                       spec->slot ? spec->slot : "", spec->compiler ? "%" : "",
                       spec->compiler ? spec->compiler : "");
}

bool spec_is_bare(const struct spec *spec)
{
    return !spec->slot && !spec->compiler;
}

bool spec_same_id(const struct spec *left, const struct spec *right)
{
    return text_equal(left->name, right->name) && text_equal(left->slot, right->slot) &&
           text_equal(left->compiler, right->compiler);
}

enum compiler_fit spec_compiler_fit(const struct spec *spec, const struct compiler *compiler)
{
    const struct compiler_test *test = spec->compiler_test;
    return test ? compiler_fit(compiler, test->family, test->range) : COMPILER_FITS;
}

bool spec_fits_target(const struct spec *spec, const struct target *target)
{
    return (!spec->arch || text_equal(spec->arch, target->arch)) &&
           (!spec->os || text_equal(spec->os, target->dist) ||
            text_equal(spec->os, target->family));
}

bool spec_fits_features(const struct spec *spec, settings features)
{
    FOR_EACH (wanted, spec->features)
        if (settings_on(features, wanted->name) != wanted->on)
            return false;
    return true;
}

const struct setting *settings_find(settings list, const char *name)
{
    FOR_EACH (setting, list)
        if (text_equal(setting->name, name))
            return setting;
    return NULL;
}

bool settings_on(settings list, const char *name)
{
    const struct setting *setting = settings_find(list, name);
    return setting && setting->on;
}

void spec_drop_feature(struct arena *arena, struct spec *spec, const char *name)
{
    settings kept = {0};
    FOR_EACH (feature, spec->features)
        if (!text_equal(feature->name, name))
            PUSH(arena, kept, *feature);
    spec->features = kept;
}
