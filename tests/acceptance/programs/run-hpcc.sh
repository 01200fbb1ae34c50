#!/bin/sh
# usage: run-hpcc.sh HPCC.TAR
# Compiles hpcc with the mpicc in PATH, runs two ranks under srun, and prints hpcc's report.
set -eu
work=$(mktemp -d)
tar -xf "$1" -C "$work"
cd "$work"

# Open MPI 4 dropped the MPI-1 calls that HPL's own datatypes need.
cat >hpl/Make.site <<'MAKE'
SHELL = /bin/sh
CD = cd
MKDIR = mkdir -p
RM = rm -f
TOUCH = touch
ARCH = site
TOPdir = ../../..
HPLlib = $(TOPdir)/lib/$(ARCH)/libhpl.a
HPL_LIBS = $(HPLlib) -lblas -lm
CC = mpicc
CCNOOPT = -DAdd_ -DF77_INTEGER=int -DStringSunStyle -DHPL_NO_MPI_DATATYPE -I$(TOPdir)/include
CCFLAGS = $(CCNOOPT) -O1
LINKER = mpicc
ARCHIVER = ar
ARFLAGS = r
RANLIB = ranlib
MAKE
make arch=site >make.log 2>&1 || {
    tail -n 30 make.log >&2
    exit 1
}

sed 's/^1000 *Ns/400 Ns/; s/^2 *Ps/1 Ps/' _hpccinf.txt >hpccinf.txt
srun --mpi=pmix -n 2 ./hpcc
cat hpccoutf.txt
