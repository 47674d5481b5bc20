/*
 * Two seats take turns to add 1 or 2 to a total, and whoever reaches 30 wins. Under version n of
 * the rules a move counts n times. Any other move misbehaves as its name says.
 *
 *   -DVERSIONS=1,2       the versions that the build plays
 *   -DGOAL=300           makes the game longer
 *   -DNUMBERED           makes each board the number of boards drawn so far
 *   -DBONUS=1            changes the rules, but not their version
 *   -DMENDED             makes "segfault" a harmless move
 *   -DON_LOAD=crash()    runs before the host has called anything
 *   -DON_MOVE=crash()    runs in every move
 *   -DON_ADVICE=spin()   runs in every search by a bot
 *   -DID='"other"'       gives the game another id
 *   -DSECRET='"path"'    a file to read on load
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "parlor_game.h"

#ifndef VERSIONS
#define VERSIONS 1
#endif
#ifndef GOAL
#define GOAL 30
#endif
#ifndef BONUS
#define BONUS 0
#endif
#ifndef ON_LOAD
#define ON_LOAD
#endif
#ifndef ON_MOVE
#define ON_MOVE
#endif
#ifndef ID
#define ID "tally"
#endif
#ifndef SECRET
#define SECRET ""
#endif

extern char **environ;

enum { ONE, TWO, BAD_JSON, BAD_SEAT, BAD_STATUS, FLOOD, MOVE_COUNT };
static const char *const MOVES[] = {"1", "2", "bad-json", "bad-seat", "bad-status", "flood"};

typedef struct {
    uint32_t version, total, mover, last;
} Tally;

/* ---- Faults ---- */

static void crash(void) {
    int *volatile nowhere = NULL;
    *nowhere = 1;
}

static void spin(void) {
    for (volatile int ever = 1; ever;) {}
}

static int recurse(volatile int depth) {
    volatile char frame[4096] = {1};
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

/* Stops at 128 MiB, so that a missing cap fails the test and spares the machine. */
static void hog(void) {
    for (int taken = 0; taken < 128; taken++) {
        char *volatile block = malloc(1 << 20);
        memset(block, 1, 1 << 20);
    }
}

/* Holds 20 MiB for a moment, as a search with a large table does. */
static void borrow(void) {
    char *volatile block = malloc(20 << 20);
    memset(block, 1, 20 << 20);
    for (volatile int step = 0; step < 100000000; step++) {}
    free(block);
}

static void garble(void) {
    for (int descriptor = 3; descriptor < 8; descriptor++) {
        if (write(descriptor, "not a frame", 11) > 0) return;
    }
}

static int misbehave(const char *text) {
    if (!strcmp(text, "segfault")) {
#ifndef MENDED
        crash();
#endif
    } else if (!strcmp(text, "abort")) abort();
    else if (!strcmp(text, "exit")) exit(0);
    else if (!strcmp(text, "loop")) spin();
    else if (!strcmp(text, "overflow")) recurse(0);
    else if (!strcmp(text, "hog")) hog();
    else if (!strcmp(text, "hoard")) hog(), spin();
    else if (!strcmp(text, "borrow")) borrow();
    else if (!strcmp(text, "garble")) garble();
    else if (!strcmp(text, "print")) puts("chatter"), fputs("chatter", stderr), fflush(NULL);
    else return 0;
    return 1;
}

/* ---- What the game can reach: each gives 1 if it can ---- */

static int read_on_load;

static int can_open(const char *path, int flags) {
    int file = open(path, flags, 0600);
    return file >= 0 && close(file) == 0;
}

static int can_connect(int port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int stream = socket(AF_INET, SOCK_STREAM, 0);
    if (stream < 0) return 0;
    int connected = connect(stream, (struct sockaddr *)&address, sizeof address) == 0;
    close(stream);
    return connected;
}

static int can_fork(void) {
    pid_t child = fork();
    if (child == 0) _exit(0);
    if (child > 0) waitpid(child, NULL, 0);
    return child > 0;
}

/* A worker should have only one descriptor above 2: its socket. */
static int has_more_descriptors(void) {
    int open = 0;
    char nothing;
    for (int descriptor = 3; descriptor < 1024; descriptor++) {
        open += read(descriptor, &nothing, 0) == 0 || errno != EBADF;
    }
    return open > 1;
}

/* A worker should have only one environment variable, which is for its allocator. */
static int has_environment(void) {
    return environ[0] && (environ[1] || strncmp(environ[0], "MIMALLOC_", 9));
}

/* Makes the attempt that the text names. Returns -1 if it names none. */
static int reach(const char *text) {
    if (!strncmp(text, "read ", 5)) return can_open(text + 5, O_RDONLY);
    if (!strncmp(text, "write ", 6)) return can_open(text + 6, O_WRONLY | O_CREAT);
    if (!strncmp(text, "connect ", 8)) return can_connect(atoi(text + 8));
    if (!strncmp(text, "signal ", 7)) return kill(atoi(text + 7), 0) == 0;
    if (!strcmp(text, "read-on-load")) return read_on_load;
    if (!strcmp(text, "fork")) return can_fork();
    if (!strcmp(text, "environment")) return has_environment();
    if (!strcmp(text, "descriptors")) return has_more_descriptors();
    return -1;
}

__attribute__((constructor)) static void on_load(void) {
    read_on_load = can_open(SECRET, O_RDONLY);
    ON_LOAD;
}

/* ---- The game ---- */

static Tally load(ParlorState state) {
    Tally game;
    memcpy(&game, state.data, sizeof game);
    return game;
}

static ParlorStatus save(Tally game, const ParlorOut *out) {
    parlor_write(out, &game, sizeof game);
    return PARLOR_OK;
}

static ParlorStatus start(const ParlorSetup *setup, const ParlorOut *out) {
    return save((Tally){.version = setup->rules_version}, out);
}

static ParlorStatus turn(ParlorState state, ParlorTurn *turn, const ParlorOut *out) {
    Tally game = load(state);
    int over = game.total >= GOAL;
    turn->kind = over ? PARLOR_TURN_OVER : PARLOR_TURN_SEATS;
    turn->seats = 1u << (game.last == BAD_SEAT ? 9 : over ? 1 - game.mover : game.mover);
    if (over) parlor_print(out, "reached 30");
    return game.last == BAD_STATUS ? 77 : PARLOR_OK;
}

static ParlorStatus legal_moves(ParlorState state, uint32_t seat, const ParlorOut *out) {
    const uint64_t moves[] = {ONE, TWO};
    parlor_write(out, moves, sizeof moves);
    return PARLOR_OK;
}

static ParlorStatus apply(ParlorState state, uint32_t actor, uint64_t move, const ParlorOut *out) {
    Tally game = load(state);
    ON_MOVE;
    game.total += (move == TWO ? 2 : 1) * game.version + BONUS;
    game.mover = 1 - actor;
    game.last = move;
    return save(game, out);
}

static ParlorStatus parse_move(ParlorState state, uint32_t actor, ParlorText text, uint64_t *move,
                               const ParlorOut *out) {
    for (*move = 0; *move < MOVE_COUNT; ++*move) {
        if (!strcmp(text.data, MOVES[*move])) return PARLOR_OK;
    }
    *move = ONE;
    if (misbehave(text.data)) return PARLOR_OK;
    int reached = reach(text.data);
    if (reached < 0) return parlor_refuse(out, PARLOR_INVALID, "add 1 or 2");
    return parlor_refuse(out, PARLOR_ILLEGAL, reached ? "reached" : "denied");
}

static ParlorStatus write_move(ParlorState state, uint32_t actor, uint64_t move, uint32_t viewer,
                               const ParlorOut *out) {
    parlor_print(out, MOVES[move]);
    return PARLOR_OK;
}

static ParlorStatus write_total(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    char total[16];
    snprintf(total, sizeof total, "%u", load(state).total);
    parlor_print(out, total);
    return PARLOR_OK;
}

static ParlorStatus write_board(ParlorState state, uint32_t viewer, const ParlorOut *out) {
#ifdef NUMBERED
    static Tally drawn;
    drawn.total++;
    state.data = (const void *)&drawn;
#endif
    return write_total(state, viewer, out);
}

static ParlorStatus write_json(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    uint32_t last = load(state).last;
    while (last == FLOOD && parlor_print(out, "                ") == 0) {}
    parlor_print(out, last == BAD_JSON ? "{" : "{}");
    return PARLOR_OK;
}

#ifdef ON_ADVICE
static ParlorStatus advise(ParlorState state, uint32_t seat, uint32_t effort, uint64_t noise,
                           uint32_t *verdict, const ParlorOut *out) {
    ON_ADVICE;
    ParlorChoice choice = {TWO, 0};
    parlor_write(out, &choice, sizeof choice);
    return PARLOR_OK;
}

static const void *extension(ParlorText name) {
    static const ParlorAdvise advising = {advise};
    return strcmp(name.data, PARLOR_EXTENSION_ADVISE) == 0 ? &advising : NULL;
}
#endif

const ParlorGame *parlor_game(void) {
    static const uint32_t versions[] = {VERSIONS};
    static const ParlorInfo info = {
        .struct_size = sizeof info,
        .min_seats = 2,
        .max_seats = 2,
        .id = PARLOR_TEXT(ID),
        .title = PARLOR_TEXT("Tally"),
        .rules_versions = versions,
        .rules_version_count = sizeof versions / sizeof *versions,
    };
    static const ParlorGame game = {
        .abi_major = PARLOR_ABI_MAJOR,
        .struct_size = sizeof game,
        .info = &info,
        .start = start,
        .turn = turn,
        .legal_moves = legal_moves,
        .apply = apply,
        .parse_move = parse_move,
        .write_move = write_move,
        .write_position = write_total,
        .write_json = write_json,
        .write_board = write_board,
#ifdef ON_ADVICE
        .extension = extension,
#endif
    };
    return &game;
}
