summary "A library"
license "Apache-2.0"

abi { breaks = "major", grows = "minor" }
advisory "NET-1" { when = "1.0", severity = "moderate", about = "loses a message", see = "its NEWS" }
release "1.0" { path = "note" }
release "1.1" { path = "note" }
release "1.2" { path = "note" }
release "2.0" { path = "note" }

function build(b)
  b:sh [[ install -D -m 644 README "$DESTDIR$PREFIX/share/README" ]]
end
