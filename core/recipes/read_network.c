// The words of the network policy: a variant's `network`, and a recipe's paths and settings.
#include "recipes/read.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

static bool check_port(const struct declaration *it, const char *port)
{
    const char *rest = port + strspn(port, LETTERS DIGITS "._-"), *last = strrchr(port, '_');
    if (!strspn(port, LETTERS) || (*rest && (*rest != ':' || !is_number(rest + 1))))
        return REFUSE(it,
                      "'%s' is not a port; write an interface as eth0, or an RDMA port as "
                      "mlx5_0:1",
                      port);
    // Taken for an interface, a bare RDMA device would silently stay in use.
    return *rest || !last || !is_number(last + 1) ||
           REFUSE(it, "'%s' looks like an RDMA device; name each of its ports, as in %s:1", port,
                  port);
}

// One text may hold several names, as the knobs themselves write them: "eth0,eth1".
static strings field_names(const struct declaration *it, const char *field)
{
    return text_split(it->arena, strings_join(it->arena, field_texts(it, field), ","), ", \t\n");
}

static bool add_ports(const struct declaration *it, strings given, strings *ports)
{
    FOR_EACH (port, given) {
        if (!check_port(it, *port))
            return false;
        strings_add_once(it->arena, ports, *port);
    }
    return true;
}

bool read_network_policy(struct declaration *it, struct network_policy *policy)
{
    strings libraries = field_names(it, "avoid_libraries"), ports = field_names(it, "ports");
    FOR_EACH (name, libraries) {
        if (!declared_name(it, *name))
            return false;
        PUSH(it->arena, policy->avoid_libraries, {.name = *name, .origin = it->origin});
    }
    if (ports.count) {
        policy->ports = (strings){0};
        policy->ports_origin = it->origin;
    }
    return add_ports(it, ports, &policy->ports) &&
           add_ports(it, field_names(it, "avoid_ports"), &policy->avoid_ports);
}

static bool read_settings(const struct declaration *it, const char *field, bool takes_ports,
                          strings *lines)
{
    *lines = field_texts(it, field);
    FOR_EACH (setting, *lines) {
        const char *value = *setting + strspn(*setting, LETTERS DIGITS "_");
        if (!strspn(*setting, LETTERS) || *value != '=' || strchr(value, '\n'))
            return REFUSE(it, "%s takes settings as KEY=VALUE, not '%s'", field, *setting);
        if (takes_ports)
            value = text_replace(it->arena, text_replace(it->arena, value, "{ports}", ""), "{port}",
                                 "");
        if (strchr(value, '{'))
            return REFUSE(it, "'%s': the placeholders are {ports} and {port}, in deny and allow",
                          *setting);
    }
    return true;
}

bool read_network_path(struct declaration *it, struct recipe *recipe)
{
    struct network_path path = {
        .name = it->subject,
        .ports = (unsigned)field_number(it, "ports", 0),
        .libraries = field_texts(it, "libraries"),
        .because = field_text(it, "because"),
    };
    if (!read_when(it, recipe, &path.when) || !read_settings(it, "deny", true, &path.deny) ||
        !read_settings(it, "allow", true, &path.allow) ||
        !read_settings(it, "off", false, &path.off))
        return false;
    bool has_knob = path.deny.count || path.allow.count;
    if (!path.ports && (has_knob || !path.libraries.count))
        return REFUSE(it, "say what this path reaches: ports = \"ip\", \"rdma\" or \"all\"%s",
                      has_knob ? "" : ", or libraries");
    if (path.deny.count && path.allow.count)
        return REFUSE(it, "give deny or allow, not both; deny is better, as it needs no port list");
    if (!path.because && ((path.ports && !has_knob) || (path.libraries.count && !path.off.count)))
        return REFUSE(it, "give deny or allow for ports, and off for libraries; where there is no "
                          "such knob, say why in because");
    PUSH(it->arena, recipe->network_paths, path);
    return true;
}

bool read_network_settings(struct declaration *it, struct recipe *recipe)
{
    struct network_settings place = {.file = field_text(it, "file"),
                                     .environment = field_true(it, "environment")};
    if (!place.file && !place.environment)
        return REFUSE(it, "network_settings needs file = \"etc/...\" or environment = true");
    if (place.file && (!*place.file || place.file[strspn(place.file, LETTERS DIGITS "/._+-")] ||
                       strstr(place.file, "..")))
        return REFUSE(it, "file must be a path of letters, digits and . _ + -, with no '..'");
    if (!read_when(it, recipe, &place.when))
        return false;
    PUSH(it->arena, recipe->network_settings, place);
    return true;
}
