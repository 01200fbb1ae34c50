summary "A program"
license "Apache-2.0"

depends "net 1"
release "1.0" { path = "note" }
source "extra" { path = "note", into = "extra" }
file "share/README" { mode = "0640", group = "adm" }

function build(b)
  b:sh [[ install -D -m 644 README "$DESTDIR$PREFIX/share/README" ]]
end
