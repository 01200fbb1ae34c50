summary "Event notification library"
license "BSD-3-Clause"
homepage "https://libevent.org"

abi { breaks = "minor", grows = "patch" }
-- 2.1.10 changed the ABI and kept its soname; 2.1.11 then changed the soname.
abi { breaks = "patch", when = ">=2.1 <2.1.11" }

configure { "--disable-static", "--enable-thread-support", "--disable-openssl", "--disable-libevent-regress" }
configure "--disable-samples" { when = ">=2.1" }

function build(b)
  b:autotools()
  -- No package of the stack uses this code generator, and it would make the RPM need Python.
  b:sh([[rm -f "$DESTDIR$PREFIX/bin/event_rpcgen.py" && rmdir "$DESTDIR$PREFIX/bin"]], "install")
end

-- These two libraries are not linked to libevent_core. Each program that uses them must link it too.
plugins { "lib/libevent_pthreads*", "lib/libevent_extra*" } { hosts = "lib/libevent_core*" }

spack { variants = "~openssl" }

smoke_test [[
  echo '#include <event2/event.h>
        #include <event2/thread.h>
        int main(void) { return evthread_use_pthreads() || !event_base_new(); }' > threads.c
  $CC $CPPFLAGS threads.c $LDFLAGS -levent_pthreads -levent_core
  ./a.out
]]

advisory "libevent-2.1.13-security-fixes" {
  when = "<2.1.13", severity = "moderate",
  about = "memory errors in evbuffer, evtag, evdns and evhttp, and request smuggling in evhttp",
  see = "ChangeLog in libevent 2.1.13",
}

local function tarball(version)
  local tag = version .. "-stable"
  return ("https://github.com/libevent/libevent/releases/download/release-%s/libevent-%s.tar.gz"):format(tag, tag)
end

upstream {
  git = "https://github.com/libevent/libevent.git", tag = "release-{version}-stable",
  url = "https://github.com/libevent/libevent/releases/download/release-{version}-stable/"
    .. "libevent-{version}-stable.tar.gz",
}

release "2.1.13" { url = tarball "2.1.13", date = "2026-07-01", built = true,
  sha256 = "f7e9383b8c0baa81b687e5b5eecc01beefaf1b19b64151d95ed61647fe7a315c",
  fallback = {
    apt = "libevent", suite = "trixie",
    sha256 = "f7e9383b8c0baa81b687e5b5eecc01beefaf1b19b64151d95ed61647fe7a315c",
  },
}
release "2.1.12" { url = tarball "2.1.12", date = "2020-07-05", built = true,
  sha256 = "92e6de1be9ec176428fd2367677e61ceffc2ee1cb119035037a27d346b0403bb",
  fallback = {
    apt = "libevent", suite = "bookworm",
    sha256 = "92e6de1be9ec176428fd2367677e61ceffc2ee1cb119035037a27d346b0403bb",
  },
}
release "2.1.11" { url = tarball "2.1.11",
  sha256 = "a65bac6202ea8c5609fd5c7e480e6d25de467ea1917c08290c521752f147283d" }
release "2.1.8" { url = tarball "2.1.8",
  sha256 = "965cc5a8bb46ce4199a47e9b2c9e1cae3b137e8356ffdad6d94d3b9069b71dc2" }
release "2.0.22" { url = tarball "2.0.22",
  sha256 = "71c2c49f0adadacfdbe6332a372c38cf9c8b7895bb73dabeaa53cdcc1d4e1fa3" }
