summary "Open MPI 4.1, Open MPI 5 and MPICH over the Slurm of `core`, in a module hierarchy"
builds_on "core"

-- Every distribution has this second compiler. docs/site.md shows how to declare a vendor's.
compiler "clang" { cc = "clang", cxx = "clang++", fc = "gfortran", system = { "clang", "fortran" } }

stack { "openmpi:5 5.0.7", "openmpi:5 %clang 5.0.7", "openmpi:4 4.1.4", "mpich 4.0.2" }
constrain { "prrte 3.0.8" }

modules { root = "/opt/modulefiles", name = "{name}/{version}", hierarchy = true }
