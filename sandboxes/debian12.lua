summary "Debian 12, from the archive that this host's apt uses"
extends "host"

dist "debian12"
mmdebstrap { suite = "bookworm" }
