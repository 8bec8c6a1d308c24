/* Does what the first number of its input says, and otherwise prints 0. */
#include <arpa/inet.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void work(double seconds) {
    while (clock() < seconds * CLOCKS_PER_SEC) {}
}

int main(int argc, char **argv) {
    int rank, what = 0, port = 0, result = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) scanf("%d %d", &what, &port);
    MPI_Bcast(&what, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (what == 1) MPI_Recv(&result, 1, MPI_INT, (rank + 1) % 4, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (what == 2 && rank == 2) *(volatile int *)0 = 1;
    if (what == 3 && rank == 3) return 7;
    if (what == 4 && rank == 1) MPI_Abort(MPI_COMM_WORLD, 5);
    if (what == 5 && rank == 2) return 0;
    if (what == 6 && rank == 1) MPI_Send(&result, 1, MPI_INT, 9, 0, MPI_COMM_WORLD);
    if (what == 7) {
        char *volatile block = malloc(120 << 20);
        memset(block, 1, 120 << 20);
        usleep(300000);
    }
    if (what == 8) work(0.8);
    if (what == 9 && rank == 0) work(1.0);
    if (what == 10 && rank == 0) {
        struct sockaddr_in host = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
        result = connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&host, sizeof host) == 0;
    }
    if (what == 11 && fork() == 0) {
        setsid();
        close(1), close(2);
        execl("/bin/sleep", "sleep", "86.421", NULL);
    }
    for (int turn = 0; what == 12 && turn < 500; turn++) MPI_Allreduce(&turn, &port, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int turn = 0; what == 12 && turn < 5000; turn++) MPI_Iprobe(0, 5, MPI_COMM_WORLD, &port, MPI_STATUS_IGNORE);
    if (what == 13 && rank == 0) kill(getppid(), SIGSEGV);
    /* A pipe from mpirun would have no end to seek. */
    if (what == 14) result = rank == 0 ? fseek(stdin, 0, SEEK_END) != 0 || ftell(stdin) != port : getchar() != EOF;
    if (what == 14) MPI_Allreduce(MPI_IN_PLACE, &result, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) printf("%d\n", result);
    return MPI_Finalize();
}
