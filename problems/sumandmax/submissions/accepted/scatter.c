#include <limits.h>
#include <mpi.h>
#include <stdio.h>

enum { MOST = 100000, MOST_RANKS = 64 };
static long all[MOST], own[MOST];

int main(int argc, char **argv) {
    int rank, ranks, n = 0, counts[MOST_RANKS], starts[MOST_RANKS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == 0) {
        scanf("%d", &n);
        for (int i = 0; i < n; i++) scanf("%ld", &all[i]);
    }
    MPI_Bcast(&n, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int r = 0; r < ranks; r++) {
        starts[r] = n * r / ranks;
        counts[r] = n * (r + 1) / ranks - starts[r];
    }
    MPI_Scatterv(all, counts, starts, MPI_LONG, own, counts[rank], MPI_LONG, 0, MPI_COMM_WORLD);

    long sum = 0, max = LONG_MIN, total, greatest;
    for (int i = 0; i < counts[rank]; i++) {
        sum += own[i];
        if (own[i] > max) max = own[i];
    }
    MPI_Reduce(&sum, &total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Reduce(&max, &greatest, 1, MPI_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("%ld %ld\n", total, greatest);
    return MPI_Finalize();
}
