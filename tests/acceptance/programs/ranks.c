// Sums over all ranks, and sends one message that is too large to go eagerly.
#include <mpi.h>
#include <stdio.h>

enum { LENGTH = 1 << 18 };

int main(int count, char **values)
{
    static int message[LENGTH];
    int rank, size, sum;
    MPI_Init(&count, &values);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int term = rank + 1;
    MPI_Allreduce(&term, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < LENGTH && rank == 0; i++)
        message[i] = i;
    MPI_Bcast(message, LENGTH, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 0; i < LENGTH; i++)
        if (message[i] != i)
            MPI_Abort(MPI_COMM_WORLD, 1);
    printf("rank %d of %d: sum %d\n", rank, size, sum);
    return MPI_Finalize();
}
