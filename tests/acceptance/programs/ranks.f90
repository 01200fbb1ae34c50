! Sums over all ranks, through the Fortran 2008 bindings.
program ranks
  use mpi_f08
  implicit none
  integer :: rank, total, summed

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, total)
  call MPI_Allreduce(rank + 1, summed, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  print '(a,i0,a,i0,a,i0)', 'rank ', rank, ' of ', total, ': sum ', summed
  call MPI_Finalize()
end program ranks
