// Decides for each path whether the policy closes it, and with which settings.
#include "network/network.h"

#include "util/path.h"

#include <string.h>

static strings ports_of_kind(struct arena *arena, strings ports, unsigned kinds, strings except)
{
    strings picked = {0};
    FOR_EACH (port, ports)
        if ((kinds & (strchr(*port, ':') ? PORTS_RDMA : PORTS_IP)) && !strings_have(except, *port))
            PUSH(arena, picked, *port);
    return picked;
}

static strings fill_in(struct arena *arena, strings templates, strings ports)
{
    strings filled = {0};
    FOR_EACH (setting, templates) {
        const char *text =
            text_replace(arena, *setting, "{ports}", strings_join(arena, ports, ","));
        PUSH(arena, filled, text_replace(arena, text, "{port}", ports.items[0]));
    }
    return filled;
}

// The avoided library that gets loaded with `library`: either that library itself, or one that it
// depends on. NULL if there is none.
static const char *avoided_through(struct arena *arena, const struct graph *graph,
                                   const char *library)
{
    node_list nodes = graph_find_named(arena, graph, library), below = {0};
    FOR_EACH (node, nodes) {
        node_list libraries = node_libraries(arena, *node);
        FOR_EACH (further, libraries)
            PUSH(arena, below, *further);
    }
    FOR_EACH (avoided, graph->request->network.avoid_libraries) {
        if (text_equal(avoided->name, library))
            return library;
        FOR_EACH (further, below)
            if (text_equal(avoided->name, (*further)->recipe->name))
                return avoided->name;
    }
    return NULL;
}

// judge_libraries and judge_ports leave the row unchanged if the path reaches nothing that is
// avoided.
static void judge_libraries(struct arena *arena, const struct graph *graph,
                            const struct network_path *path, struct network_row *row)
{
    FOR_EACH (library, path->libraries) {
        const char *avoided = avoided_through(arena, graph, *library);
        if (avoided && path->off.count)
            row->settings = path->off;
        else if (avoided)
            row->why = text_format(arena, "it loads %s: %s", avoided, path->because);
    }
}

// Why a setting that matches names by prefix cannot keep `named` apart from `others`; NULL if it
// can.
static const char *prefix_fault(struct arena *arena, strings named, strings others)
{
    FOR_EACH (name, named)
        FOR_EACH (other, others)
            if (text_starts(*other, *name))
                return text_format(arena,
                                   "matches names by their start, so it cannot tell %s from %s; "
                                   "avoid both or neither, or rename one on the nodes",
                                   *name, *other);
    return NULL;
}

// A list of allowed ports closes every port that `ports` leaves out. Finds signs that `ports` has
// left out a whole kind: every node has an IP interface, and an IPoIB interface has an RDMA port.
static void judge_unlisted(struct arena *arena, const struct network_policy *policy,
                           struct network_row *row)
{
    strings ip = ports_of_kind(arena, policy->ports, PORTS_IP, (strings){0});
    if (!ip.count)
        row->fault = "would lose TCP, since `ports` has no IP interface; add the interfaces "
                     "that have an address on every node, which `ip -brief address` shows";
    if (ip.count < policy->ports.count)
        return;
    row->note = "this allows no RDMA port, since `ports` lists none";
    FOR_EACH (port, ip)
        if (text_starts(*port, "ib") && !strings_have(policy->avoid_ports, *port))
            row->fault = text_format(arena,
                                     "would lose RDMA, since `ports` has the InfiniBand interface "
                                     "%s but no RDMA port; add the nodes' RDMA ports, such as "
                                     "mlx5_0:1, which `rdma link` shows as mlx5_0/1",
                                     *port);
}

static void judge_ports(struct arena *arena, const struct network_policy *policy,
                        const struct network_path *path, struct network_row *row)
{
    strings avoided = ports_of_kind(arena, policy->avoid_ports, path->ports, (strings){0}),
            left = ports_of_kind(arena, policy->ports, path->ports, avoided);
    if (!avoided.count)
        return;
    if (!path->deny.count && !path->allow.count) {
        row->why = path->because;
    } else if (!policy->ports.count && (path->allow.count || path->by_prefix)) {
        row->why = row->fault = "needs the list of all the nodes' ports; add ports = { ... } to "
                                "`network`, with their IP interfaces and RDMA ports";
    } else if (path->deny.count) {
        row->settings = fill_in(arena, path->deny, avoided);
        row->displaces = path->displaces;
        row->fault = path->by_prefix ? prefix_fault(arena, avoided, left) : NULL;
    } else if (left.count) {
        row->settings = fill_in(arena, path->allow, left);
        row->displaces = path->displaces;
        row->fault = path->by_prefix ? prefix_fault(arena, left, avoided) : NULL;
        if (path->ports == PORTS_ALL)
            judge_unlisted(arena, policy, row);
    } else if (path->off.count) {
        row->settings = path->off;
    } else {
        row->why = "its setting can only allow, and `ports` leaves none that it can use";
    }
}

// Decides whether the row's settings go into a file or the environment. An external's files belong
// to its vendor, so only the environment can be used for it.
static void place_settings(struct arena *arena, struct network_row *row)
{
    const struct node *node = row->node;
    struct network_settings place = {0};
    FOR_EACH (candidate, node->recipe->network_settings)
        if (node_matches(node, &candidate->when))
            place = *candidate;
    if (place.file && !node->external)
        row->file = path_absolute(arena, path_join(arena, node->layout.prefix, place.file));
    row->closed = row->file || place.environment;
    if (row->closed)
        return;
    row->why = text_format(arena, "%s; set %s yourself",
                           place.file ? "its files are the vendor's"
                                      : "this release has no network_settings",
                           strings_join(arena, row->settings, " "));
    row->settings = (strings){0};
}

// Whether this declaration applies. Among those of one name that fit the node, only the last does.
static bool path_applies(const struct node *node, const struct network_path *path)
{
    FOR_EACH (later, node->recipe->network_paths)
        if (later > path && text_equal(later->name, path->name) && node_matches(node, &later->when))
            return false;
    return node_matches(node, &path->when);
}

static bool declares_path_to(const struct node *node, const char *library)
{
    FOR_EACH (path, node->recipe->network_paths)
        if (path_applies(node, path) && strings_have(path->libraries, library))
            return true;
    return false;
}

// Adds an open row for each avoided dependency that the recipe has no network_path for. Without it,
// the table would suggest that nothing loads that library.
static void add_undeclared(struct arena *arena, const struct network_policy *policy,
                           const struct node *node, network_row_list *rows)
{
    FOR_EACH (edge, node->edges) {
        const char *name = edge->node->recipe->name;
        bool avoided = false;
        FOR_EACH (library, policy->avoid_libraries)
            avoided = avoided || text_equal(library->name, name);
        if (avoided && edge_at_run_time(edge) && !declares_path_to(node, name))
            PUSH(arena, *rows,
                 {.node = node,
                  .path = name,
                  .why = text_format(arena, "its recipe has no setting for it; see --without %s",
                                     name)});
    }
}

static bool closes_alike(struct arena *arena, network_row_list base_rows,
                         const struct network_row *row)
{
    FOR_EACH (other, base_rows)
        if (other->node == row->node->in_base && other->closed &&
            text_equal(other->path, row->path) &&
            text_equal(strings_join(arena, other->settings, " "),
                       strings_join(arena, row->settings, " ")))
            return true;
    return false;
}

static bool is_loaded_by_own_node(struct arena *arena, const struct graph *graph,
                                  const struct node *node)
{
    FOR_EACH (own, graph->nodes) {
        node_list libraries = (*own)->in_base ? (node_list){0} : node_libraries(arena, *own);
        FOR_EACH (library, libraries)
            if (*library == node)
                return true;
    }
    return false;
}

// Only the base ships settings for its packages, so a stricter policy above it cannot reach them.
static void leave_to_base(struct arena *arena, const struct graph *graph, network_row_list rows)
{
    const char *base = graph->request->builds_on;
    network_row_list base_rows = network_rows(arena, graph->request->base);
    FOR_EACH (row, rows) {
        if (!row->node->in_base || !(row->closed || row->fault) ||
            closes_alike(arena, base_rows, row))
            continue;
        const char *why = text_format(arena, "the base %s does not close it this way", base);
        *row = (struct network_row){.node = row->node, .path = row->path, .why = why};
        if (is_loaded_by_own_node(arena, graph, row->node))
            row->fault = text_format(arena,
                                     "would stay open, since %s; move this `network` to %s, or "
                                     "list %s in this variant's `stack`",
                                     why, base, row->node->recipe->name);
    }
}

network_row_list network_rows(struct arena *arena, const struct graph *graph)
{
    const struct network_policy *policy = &graph->request->network;
    network_row_list rows = {0};
    FOR_EACH (node, graph->nodes) {
        if ((*node)->identity.build_only)
            continue;
        FOR_EACH (path, (*node)->recipe->network_paths) {
            if (!path_applies(*node, path))
                continue;
            struct network_row libraries = {.node = *node, .path = path->name}, ports = libraries;
            judge_libraries(arena, graph, path, &libraries);
            // A path that is turned off altogether needs no settings for ports.
            if (!libraries.settings.count)
                judge_ports(arena, policy, path, &ports);
            if (libraries.settings.count || libraries.why)
                PUSH(arena, rows, libraries);
            if (ports.settings.count || ports.why)
                PUSH(arena, rows, ports);
        }
        add_undeclared(arena, policy, *node, &rows);
    }
    FOR_EACH (row, rows)
        if (row->settings.count)
            place_settings(arena, row);
    if (graph->request->base)
        leave_to_base(arena, graph, rows);
    return rows;
}

static struct origin fault_origin(const struct network_policy *policy,
                                  const struct network_row *row)
{
    if (!policy->avoid_ports.count)
        return policy->avoid_libraries.items[0].origin;
    return policy->ports.count && !row->node->in_base ? policy->ports_origin
                                                      : policy->avoid_ports_origin;
}

bool network_check(const struct graph *graph, struct error *error)
{
    if (graph->request->base && !network_check(graph->request->base, error))
        return false;
    AUTO_ARENA struct arena *arena = arena_new();
    strings known = {0};
    FOR_EACH (node, graph->nodes) {
        PUSH(arena, known, (*node)->recipe->name);
        FOR_EACH (path, (*node)->recipe->network_paths)
            strings_add_all(arena, &known, path->libraries);
    }
    FOR_EACH (library, graph->request->network.avoid_libraries)
        if (!library->has_recipe && !strings_have(known, library->name))
            return origin_error(error, library->origin,
                                "'%s' is neither a package nor a library of any network_path in "
                                "this stack%s",
                                library->name, text_did_you_mean(arena, library->name, known));
    const struct network_policy *policy = &graph->request->network;
    FOR_EACH (port, policy->avoid_ports)
        if (policy->ports.count && !strings_have(policy->ports, *port))
            return origin_error(
                error, policy->ports_origin,
                "'%s' is to be avoided, but `ports` has only %s; correct its name, or add it there",
                *port, strings_join(arena, policy->ports, ", "));
    network_row_list rows = network_rows(arena, graph);
    FOR_EACH (row, rows)
        if (row->fault)
            return origin_error(error, fault_origin(policy, row), "the path %s of %s %s", row->path,
                                row->node->id, row->fault);
    return true;
}
