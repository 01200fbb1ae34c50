stack { "note" }
