summary "ofed5 on the ucx that MLNX_OFED 5 installs"
extends "ofed5"

-- Build against the oldest one in the fleet, and the RPMs accept every later 1.x.
external "ucx" { prefix = "/usr", rpm = "ucx" }
constrain { "ucx >=1.9" }
