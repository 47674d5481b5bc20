/* The version 1 game, with its tables changed by the statements in RESHAPE. Both are followed by
 * bytes that are neither zero nor a pointer, so that a host that reads too far is detected. */

#define parlor_game original_game
#include "version_1/guess.c"
#undef parlor_game

static struct {
    ParlorGame game;
    char game_tail[256];
    ParlorInfo info;
    char info_tail[256];
} tables;

__attribute__((constructor)) static void reshape(void) {
    ParlorGame *game = &tables.game;
    ParlorInfo *info = &tables.info;
    memset(&tables, 0x5a, sizeof tables);
    *game = GAME;
    *info = INFO;
    game->info = info;
    RESHAPE
}

const ParlorGame *parlor_game(void) {
    return &tables.game;
}
