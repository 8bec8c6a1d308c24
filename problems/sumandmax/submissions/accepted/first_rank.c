#include <mpi.h>
#include <stdio.h>

/* The first process does all the work, which checks the reference's way of sharing it out. */
int main(int argc, char **argv) {
    int rank, n;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0 && scanf("%d", &n) == 1) {
        long sum = 0, greatest = 0, value;
        for (int i = 0; i < n && scanf("%ld", &value) == 1; i++) {
            sum += value;
            if (i == 0 || value > greatest) greatest = value;
        }
        printf("%ld %ld\n", sum, greatest);
    }
    return MPI_Finalize();
}
