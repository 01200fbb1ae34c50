summary "A note"
license "Apache-2.0"

release "1.0" { path = "note" }
release "1.1" { path = "note" }

function build(b)
  b:sh [[ install -D -m 644 README "$DESTDIR$PREFIX/share/README" ]]
end
