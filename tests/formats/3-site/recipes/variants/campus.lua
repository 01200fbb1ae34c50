builds_on "core"
compiler "other" { cc = "gcc" }
stack { "app %other" }
