stack { "net:1 1.1", "net:2" }
