summary "The source of the HPC Challenge benchmarks, which check their own results"
license "BSD-4-Clause"

release "1.5.0" {
  apt = "hpcc", suite = "trixie", sha256 = "0a6fef7ab9f3347e549fed65ebb98234feea9ee18aea0c8f59baefbe3cf7ffb8",
}

-- A user compiles it on the node, with each MPI in turn.
function build(b)
  b:sh [[mkdir -p "$DESTDIR$PREFIX/share" && tar -cf "$DESTDIR$PREFIX/share/hpcc.tar" .]]
end
