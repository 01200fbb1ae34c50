summary "ofed5 for nodes with no InfiniBand: shared memory and TCP only"
extends "ofed5"

without { "ucx", "verbs" }
