summary "The base of a whole site: one Slurm with plugins for PMIx 4 and 5, and ucx"

-- Every node has these packages, and they change seldom. `campus` builds on them.
stack { "slurm 24.11.5 +restd +jwt +perl +lz4 +readline +curl +ipmi", "ucx 1.13.1", "pmix:4 4.2.2", "pmix:5 5.0.5" }
constrain { "hwloc 2.9.0", "libevent 2.1.13" }
with { "ucx" }
