// Finds clang, and runs programs beside a folder that is removed whatever becomes of them.
#include "clang.h"

#include "report.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OLDEST_CLANG = 12, NEWEST_CLANG = 22, EXIT_BY_SIGNAL = 128 };

extern char **environ;

// A plain `clang` is most often a link, to the likes of clang-19 or llvm-19/bin/clang. If not, it counts as the oldest.
static long version_behind(const char *path) {
    char real[PATH_MAX];
    const char *dash = realpath(path, real) ? strrchr(real, '-') : NULL;
    const bool names_version =
        dash && dash - real > 4 && (!strncmp(dash - 5, "clang", 5) || !strncmp(dash - 4, "llvm", 4));
    return names_version && isdigit((unsigned char)dash[1]) ? strtol(dash + 1, NULL, 10) : OLDEST_CLANG;
}

bool find_clang(char path[PATH_MAX]) {
    const char *chosen = getenv("RIFFLE_CLANG"), *folders = getenv("PATH");
    if (chosen && *chosen) return snprintf(path, PATH_MAX, "%s", chosen) > 0;
    long best = 0;
    for (const char *folder = folders ? folders : ""; *folder && best < NEWEST_CLANG; folder += *folder == ':') {
        const int length = (int)strcspn(folder, ":");
        for (long suffix = NEWEST_CLANG + 1; length && suffix > best && suffix >= OLDEST_CLANG; suffix--) {
            char candidate[PATH_MAX];
            const bool is_plain = suffix > NEWEST_CLANG;
            (void)snprintf(candidate, sizeof candidate, is_plain ? "%.*s/clang" : "%.*s/clang-%ld", length, folder,
                           suffix);
            const long version = access(candidate, X_OK) != 0 ? 0 : is_plain ? version_behind(candidate) : suffix;
            if (version <= best || version < OLDEST_CLANG || version > NEWEST_CLANG) continue;
            best = version;
            memcpy(path, candidate, sizeof candidate);
        }
        folder += length;
    }
    if (!best)
        report_error("there is no clang %d to %d on the path; install one, or name it in RIFFLE_CLANG", OLDEST_CLANG,
                     NEWEST_CLANG);
    return best;
}

static volatile sig_atomic_t pending_signal, running_child;

int run_program(char *const *arguments, const char *errors) {
    if (pending_signal) return EXIT_BY_SIGNAL + pending_signal;
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int error = posix_spawn_file_actions_init(&actions), status = 0;
    if (error) return report_error("out of memory");
    if (errors)
        error =
            posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    if (errors && !error) error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (!error) error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    running_child = child;
    if (!error && waitpid(child, &status, 0) < 0) error = errno;
    running_child = 0;
    if (error) return report_error("cannot run '%s': %s", arguments[0], strerror(error));
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    if (!pending_signal) report_error("'%s' was ended by a signal: %s", arguments[0], strsignal(WTERMSIG(status)));
    return EXIT_BY_SIGNAL + WTERMSIG(status);
}

static void note_signal(int number) {
    pending_signal = number;
    if (running_child) (void)kill(running_child, number);
}

bool open_work_folder(char path[PATH_MAX]) {
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (signal(endings[i], note_signal) == SIG_IGN) (void)signal(endings[i], SIG_IGN);
    const char *parent = getenv("TMPDIR");
    (void)snprintf(path, PATH_MAX, "%s/riffle-XXXXXX", parent && *parent ? parent : P_tmpdir);
    return mkdtemp(path) || !report_error("cannot make '%s': %s", path, strerror(errno));
}

void close_work_folder(const char *path) {
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        (void)unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder) (void)closedir(folder);
    (void)rmdir(path);
    if (!pending_signal) return;
    (void)signal(pending_signal, SIG_DFL);
    (void)raise(pending_signal);
}
