#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, given[2] = {0, 0}, part = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) scanf("%d %d", &given[0], &given[1]);
    MPI_Bcast(given, 2, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 1 && given[0] > 50) part = 1;
    if (rank == 2 && given[1] == 77) part = 2;
    if (rank == 3 && given[0] + given[1] == 120) part = 4;
    if (rank > 0) {
        MPI_Send(&part, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    } else {
        int sum = 0;
        for (int heard = 0; heard < 3; heard++) {
            MPI_Recv(&part, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            sum += part;
        }
        printf("%d\n", sum);
    }
    return MPI_Finalize();
}
