/*
 * Connect Four, with a need that the sandbox does not meet. It aborts if the need is not met.
 *
 *   -DWORDS='"path"'            the file that read_words() reads
 *   -DON_LOAD=read_words()      runs as the library loads
 *   -DON_MOVE=start_thread()    runs in every move
 *   -DON_SEAT_BOARD=helper()    runs when a seat's board is drawn, which no smoke test does
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define parlor_game connect_four
#include "../../../../games/examples/connect-four/connect_four.c"
#undef parlor_game

#ifndef ON_LOAD
#define ON_LOAD
#endif
#ifndef ON_MOVE
#define ON_MOVE
#endif
#ifndef ON_SEAT_BOARD
#define ON_SEAT_BOARD
#endif

/* This is in another library. */
void helper(void);

static inline void need(int is_met, const char *what) {
    if (is_met) return;
    printf("no \033[2J%s", what);
    abort();
}

#ifdef WORDS
static void read_words(void) {
    FILE *file = fopen(WORDS, "r");
    need(file != NULL, "words");
    fclose(file);
}
#endif

static inline void *idle(void *nothing) {
    return nothing;
}

static inline void start_thread(void) {
    pthread_t thread;
    need(pthread_create(&thread, NULL, idle, NULL) == 0, "thread");
    pthread_join(thread, NULL);
}

static inline void reserve(size_t mebibytes) {
    void *volatile block = malloc(mebibytes << 20);
    need(block != NULL, "memory");
    free(block);
}

static inline void chatter(void) {
    for (int line = 0; line < 5000; line++) printf("line %d\n", line);
}

static ParlorStatus needy_apply(ParlorState state, uint32_t actor, uint64_t move,
                                const ParlorOut *out) {
    ON_MOVE;
    return connect_four()->apply(state, actor, move, out);
}

static ParlorStatus needy_board(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    if (viewer < 2) {
        ON_SEAT_BOARD;
    }
    return connect_four()->write_board(state, viewer, out);
}

static ParlorGame needy;

__attribute__((constructor)) static void on_load(void) {
    needy = *connect_four();
    needy.apply = needy_apply;
    needy.write_board = needy_board;
    ON_LOAD;
}

const ParlorGame *parlor_game(void) {
    return &needy;
}
