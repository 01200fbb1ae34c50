summary "The newest releases that fit together"

stack { "openmpi", "slurm" }
with { "ucx" }
