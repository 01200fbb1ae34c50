# shellcheck shell=sh
# Makes the layer of files that turns Debian on x86-64 into a stand-in for Enterprise Linux 8.
# The caller sets $top to the checkout.
# shellcheck source=scripts/setup.sh
. "${top:?}/scripts/setup.sh"

stand_in=$top/tests/el_stand_in
conda_parts=${HPCBUILD_EL_PARTS:-$build_folder/el-parts}
triplet=x86_64-conda-linux-gnu

# add_compilers USR: gcc 8.5, on the headers, libraries and binutils of the system beneath the layer.
add_compilers() {
    conda_install "$conda_parts/el8-gcc" gcc_impl_linux-64=8.5.0 gxx_impl_linux-64=8.5.0 \
        gfortran_impl_linux-64=8.5.0 sysroot_linux-64=2.28
    gcc=$1/lib/el8/gcc
    private=$gcc/lib/gcc/$triplet/8.5.0
    mkdir -p "$gcc"
    (cd "$conda_parts/el8-gcc" && cp -a --parents -t "$gcc" lib/gcc libexec/gcc "$triplet/include" \
        "bin/$triplet-gcc" "bin/$triplet-g++" "bin/$triplet-gfortran" "bin/$triplet-cpp")
    cp "$conda_parts/el8-gcc/$triplet"/lib/*.spec "$private"
    rm "$private/libstdc++.so" "$gcc/libexec/gcc/$triplet/8.5.0"/cc1obj*
    for library in gcc_s.so.1 stdc++.so.6 gfortran.so.5 quadmath.so.0 gomp.so.1 atomic.so.1; do
        echo "INPUT(-l:lib$library)" >"$private/lib${library%.*}"
    done

    # conda's gcc makes PIEs by default, and adds its own folder to every RUNPATH. EL's does neither.
    sed -e 's/!no-pie/pie/g' -e '/^\*cc1:$/{n;s/^/%{!fpic:%{!fPIC:%{!fpie:%{!fPIE:-fno-PIE}}}} /}' \
        "$private/builtin.specs" >"$private/specs"
    for names in gcc:gcc cc:gcc g++:g++ c++:g++ gfortran:gfortran f95:gfortran cpp:cpp; do
        cat >"$1/bin/${names%:*}" <<WRAPPER
#!/bin/sh
exec /usr/lib/el8/gcc/bin/$triplet-${names#*:} --sysroot=/ -B/usr/lib/x86_64-linux-gnu \\
    -idirafter /usr/include/x86_64-linux-gnu "\$@"
WRAPPER
        chmod 755 "$1/bin/${names%:*}"
    done
}

# add_python USR: Python 3.6. Its conda environment also holds curl 7.64, which is near EL8's 7.61.
add_python() {
    conda_install "$conda_parts/el8-py" python=3.6 pyyaml libcurl=7.64.0
    mkdir -p "$1/lib/el8/python/bin"
    cp -a "$conda_parts/el8-py/lib" "$1/lib/el8/python"
    cp "$conda_parts/el8-py/bin/python3.6" "$1/lib/el8/python/bin"
    ln -s ../lib/el8/python/bin/python3.6 "$1/bin/python3.6"
    ln -s python3.6 "$1/bin/python3"
}

# make_layer USR: the new folder USR gets the files that go over Debian's /usr.
make_layer() {
    [ "$(uname -m)" = x86_64 ] || fail "the EL stand-in exists only for x86-64"
    mkdir -p "$1/bin" "$1/lib"
    add_compilers "$1"
    add_python "$1"
    ln -s /bin/bash "$1/bin/sh"
    cp -R "$stand_in/rpm" "$1/lib/rpm"
    chmod -R a+rX "$1"
}
