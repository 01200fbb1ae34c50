# A folder of core/ includes only from those above it in the table of the first file.
NR == FNR {
    if ($0 ~ /^\| `[a-z]+\/` \|/) {
        gsub(/[`\/]/, "", $2)
        rank[$2] = FNR
    }
    next
}

function complain(text) {
    printf "%s:%d: %s; see %s\n", FILENAME, FNR, text, ARGV[1]
    failed = 1
}

FNR == 1 {
    split(FILENAME, path, "/")
    own = path[2]
    if (!(own in rank))
        complain(own "/ is not in the table of folders")
}

/^#include "/ && own in rank {
    split($2, included, /["\/]/)
    if (!(included[2] in rank) || rank[included[2]] > rank[own])
        complain(own "/ may not include " $2)
}

END { exit failed }
