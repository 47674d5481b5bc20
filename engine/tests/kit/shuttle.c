/*
 * A game that is shaped like chess: about twenty moves a turn, of which few can be taken back, and
 * a draw when a position comes for the third time. Like FEN, its position text has a move counter
 * and no history. It is correct with -DPARTIAL, which declares that.
 *
 * Each seat has eight pawns, which go one or two steps forward, and a knight, which jumps two or
 * three places either way round a ring. The shortest draw takes eight moves.
 */
#include "parlor_game.h"

#ifndef PARTIAL
#define PARTIAL 0
#endif
/* Makes start() read the knights the wrong way round. */
#ifndef SWAPS_KNIGHTS
#define SWAPS_KNIGHTS 0
#endif

enum { PAWNS = 8, LAST_RANK = 9, RING = 10, KNIGHT_MOVES = 2 * PAWNS, MOVES = KNIGHT_MOVES + RING };
enum { LAST_PLY = 200 };

typedef struct Shuttle {
    uint8_t pawns[2][PAWNS], knights[2], ply;
    /* How often each position has come since a pawn last moved. */
    uint8_t seen[RING][RING][2];
} Shuttle;

static Shuttle load(ParlorState state) {
    Shuttle game;
    memcpy(&game, state.data, sizeof game);
    return game;
}

static uint8_t *times_seen(Shuttle *game) {
    return &game->seen[game->knights[0]][game->knights[1]][game->ply % 2];
}

static ParlorStatus arrive(Shuttle game, const ParlorOut *out) {
    ++*times_seen(&game);
    parlor_write(out, &game, sizeof game);
    return PARLOR_OK;
}

static ParlorStatus start(const ParlorSetup *setup, const ParlorOut *out) {
    Shuttle game = {0};
    char pawns[2][PAWNS + 1];
    unsigned knights[2], ply;
    if (!setup->position.size) return arrive(game, out);
    if (sscanf(setup->position.data, "%8[0-9]/%1u %8[0-9]/%1u %3u", pawns[0], &knights[0], pawns[1],
               &knights[1], &ply) != 5 ||
        strlen(pawns[0]) + strlen(pawns[1]) != 2 * PAWNS || ply > LAST_PLY)
        return parlor_refuse(out, PARLOR_INVALID, "that is no position");
    for (int seat = 0; seat < 2; seat++) {
        for (int pawn = 0; pawn < PAWNS; pawn++) game.pawns[seat][pawn] = pawns[seat][pawn] - '0';
        game.knights[seat] = knights[seat ^ SWAPS_KNIGHTS] % RING;
    }
    game.ply = ply;
    return arrive(game, out);
}

static ParlorStatus turn(ParlorState state, ParlorTurn *turn, const ParlorOut *out) {
    Shuttle game = load(state);
    if (*times_seen(&game) >= 3 || game.ply == LAST_PLY) {
        turn->kind = PARLOR_TURN_OVER;
        parlor_print(out, game.ply == LAST_PLY ? "too many moves" : "repetition");
    } else {
        turn->kind = PARLOR_TURN_SEATS;
        turn->seats = 1u << game.ply % 2;
    }
    return PARLOR_OK;
}

static int is_legal(Shuttle game, uint32_t seat, uint64_t move) {
    if (move < KNIGHT_MOVES) return game.pawns[seat][move / 2] + move % 2 < LAST_RANK;
    uint64_t jump = (move - KNIGHT_MOVES + RING - game.knights[seat]) % RING;
    return move < MOVES && (jump == 2 || jump == 3 || jump == RING - 2 || jump == RING - 3);
}

static ParlorStatus legal_moves(ParlorState state, uint32_t seat, const ParlorOut *out) {
    Shuttle game = load(state);
    for (uint64_t move = 0; move < MOVES; move++)
        if (is_legal(game, seat, move)) parlor_write(out, &move, sizeof move);
    return PARLOR_OK;
}

static ParlorStatus apply(ParlorState state, uint32_t seat, uint64_t move, const ParlorOut *out) {
    Shuttle game = load(state);
    if (!is_legal(game, seat, move)) return parlor_refuse(out, PARLOR_ILLEGAL, "no");
    if (move < KNIGHT_MOVES) {
        game.pawns[seat][move / 2] += 1 + move % 2;
        memset(game.seen, 0, sizeof game.seen);
    } else {
        game.knights[seat] = move - KNIGHT_MOVES;
    }
    game.ply++;
    return arrive(game, out);
}

static ParlorStatus parse_move(ParlorState state, uint32_t seat, ParlorText text, uint64_t *move,
                               const ParlorOut *out) {
    if (text.size != 2) return parlor_refuse(out, PARLOR_INVALID, "a move is like a1 or N3");
    int digit = text.data[1] - '0';
    *move = text.data[0] == 'N' ? KNIGHT_MOVES + digit : 2 * (text.data[0] - 'a') + digit - 1;
    return PARLOR_OK;
}

static ParlorStatus write_move(ParlorState state, uint32_t seat, uint64_t move, uint32_t viewer,
                               const ParlorOut *out) {
    if (move < KNIGHT_MOVES) parlor_printf(out, "%c%d", 'a' + (int)move / 2, 1 + (int)move % 2);
    else parlor_printf(out, "N%d", (int)move - KNIGHT_MOVES);
    return PARLOR_OK;
}

static ParlorStatus write_position(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    Shuttle game = load(state);
    for (int seat = 0; seat < 2; seat++) {
        for (int pawn = 0; pawn < PAWNS; pawn++) parlor_printf(out, "%d", game.pawns[seat][pawn]);
        parlor_printf(out, "/%d ", game.knights[seat]);
    }
    parlor_printf(out, "%d", game.ply);
    return PARLOR_OK;
}

static ParlorStatus write_json(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    parlor_printf(out, "{\"ply\":%d}", load(state).ply);
    return PARLOR_OK;
}

static const void *extension(ParlorText name) {
    static const ParlorPositions positions = {PARLOR_POSITIONS_PARTIAL};
    return PARTIAL && strcmp(name.data, PARLOR_EXTENSION_POSITIONS) == 0 ? &positions : NULL;
}

const ParlorGame *parlor_game(void) {
    static const uint32_t versions[] = {1};
    static const ParlorInfo info = {sizeof info, 0, 2, 2, PARLOR_TEXT("shuttle"),
        PARLOR_TEXT("Shuttle"), PARLOR_TEXT("Nobody can win."), PARLOR_TEXT("A move is a1 or N3."),
        PARLOR_TEXT(""), versions, 1, NULL, 0};
    static const ParlorGame game = {PARLOR_ABI_MAJOR, PARLOR_ABI_MINOR, sizeof game, &info, start,
        turn, legal_moves, apply, parse_move, write_move, write_position, write_json,
        write_position, NULL, NULL, extension};
    return &game;
}
