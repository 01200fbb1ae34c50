// A variant's network policy, and what recipes say about the ways to the network.
#pragma once

#include "model/origin.h"
#include "model/spec.h"

// A port is an IP interface, as in "eth0", or a port of an RDMA device, as in "mlx5_0:1".
enum port_kind { PORTS_IP = 1, PORTS_RDMA = 2, PORTS_ALL = PORTS_IP | PORTS_RDMA };

struct avoided_library {
    const char *name;
    bool has_recipe; // if not, only a path can vouch for the spelling
    struct origin origin;
};

struct network_policy {
    strings avoid_ports;
    strings ports; // those that the nodes have
    struct origin ports_origin;
    VECTOR(struct avoided_library) avoid_libraries;
};

// One component that can reach a port or a library. A setting is KEY=VALUE.
struct network_path {
    const char *name;
    unsigned ports;      // the kinds that it picks among; 0 if it leaves that to a library
    strings libraries;   // those that it loads
    strings deny, allow; // settings, in which {ports} is the list and {port} its first
    strings off;         // settings that turn it off
    const char *because; // why it has no knob
    struct spec when;
};

// Where a package reads settings. The last one that fits counts.
struct network_settings {
    const char *file; // absolute, or relative to the prefix; NULL if there is none
    bool environment; // its keys also work as environment variables
    struct spec when;
};
