/* Part of the probe in an MPI job. Each process writes its trace to a file that is named for its identity: its program
 * and rank, after those of its parent and the number of the parent's spawn, as in `main#0>2>worker#1`. None of that
 * depends on timing, as process ids and job ids do. */
#include <errno.h>
#include <mpi.h>
#include <stdio.h>

enum { NAME_BYTES = 240, SETTING_BYTES = MPI_MAX_INFO_VAL };
static char identity[NAME_BYTES];
static int spawns;

static void trace_to_file(const char *folder) {
    const char *parent = getenv("ASSIZE_PARENT"), *rank = getenv("OMPI_COMM_WORLD_RANK"), *hits = getenv("ASSIZE_HITS");
    char path[2 * NAME_BYTES];
    void *memory;
    int file;
    if (!rank || !hits) return;
    snprintf(identity, sizeof identity, "%s%s#%s", parent ? parent : "", program_invocation_short_name, rank);
    snprintf(path, sizeof path, "%s/%s", folder, identity);
    mkdir(folder, 0777);
    if ((file = OPEN(path, O_CREAT | O_EXCL | O_RDWR, 0666)) < 0) return;
    need(ftruncate(file, sizeof *trace) == 0);
    need((memory = mmap(NULL, sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) != MAP_FAILED);
    CLOSE(file);
    trace = (struct trace *)memory;
    most_hits = atoi(hits);
}

/* Open MPI gives a spawned process the lines under the key `env` as environment. */
static MPI_Info naming_the_parent(MPI_Info info) {
    char own[SETTING_BYTES] = "", all[2 * SETTING_BYTES + NAME_BYTES];
    MPI_Info named;
    int has_own = 0;
    if (info == MPI_INFO_NULL) PMPI_Info_create(&named);
    else PMPI_Info_dup(info, &named);
    PMPI_Info_get(named, "env", SETTING_BYTES - 1, own, &has_own);
    snprintf(all, sizeof all, "ASSIZE_PARENT=%s>%d>%s%s", identity, spawns, has_own ? "\n" : "", own);
    if (strlen(all) < SETTING_BYTES) PMPI_Info_set(named, "env", all);
    return named;
}

/* The arguments that describe the children count only at the root. */
static int is_root(int root, MPI_Comm parents) {
    int rank;
    spawns++;
    return PMPI_Comm_rank(parents, &rank) == MPI_SUCCESS && rank == root;
}

int MPI_Comm_spawn(const char *command, char *arguments[], int count, MPI_Info info, int root, MPI_Comm parents,
                   MPI_Comm *children, int errors[]) {
    if (is_root(root, parents)) info = naming_the_parent(info);
    return PMPI_Comm_spawn(command, arguments, count, info, root, parents, children, errors);
}

int MPI_Comm_spawn_multiple(int kinds, char *commands[], char **arguments[], const int counts[], const MPI_Info infos[],
                            int root, MPI_Comm parents, MPI_Comm *children, int errors[]) {
    if (is_root(root, parents) && infos && kinds > 0) {
        MPI_Info *named = (MPI_Info *)mapped(kinds * sizeof *named, MAP_PRIVATE);
        int kind;
        for (kind = 0; kind < kinds; kind++) named[kind] = naming_the_parent(infos[kind]);
        infos = named;
    }
    return PMPI_Comm_spawn_multiple(kinds, commands, arguments, counts, infos, root, parents, children, errors);
}
