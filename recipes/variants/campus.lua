summary "Open MPI 4.1, Open MPI 5 and MPICH over the Slurm of `core`, in a module hierarchy"
builds_on "core"

stack { "openmpi:5 5.0.7", "openmpi:4 4.1.4", "mpich 4.0.2" }
constrain { "prrte 3.0.8" }

modules { root = "/opt/modulefiles", name = "{name}/{version}", hierarchy = true }

-- Compilers differ from site to site. To add one, put these lines in your own recipes/variants/campus.lua:
--
--   extends "campus"
--   compiler "gcc15" { prefix = "/opt/gcc15", cc = "gcc", cxx = "g++", fc = "gfortran", rpm = false }
--   stack "openmpi:5 %gcc15 5.0.7"
