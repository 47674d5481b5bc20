/* A game as it was written for version 1.0 of the ABI. Like the header beside it, it stands for
 * libraries that nobody will rebuild, so it must never be changed to suit the engine.
 *
 * The engine draws a digit below the option `digits`. The seats guess in turn, and are told
 * nothing but whether they are right. */

#include "parlor_game.h"

enum { UNDRAWN = '?', GUESSED = '!', GIVEN_UP = '-' };

/* The state is also the position: the number of digits, the secret, and who moves or has won. */
typedef struct Guess {
    char digits, secret, seat;
} Guess;

static Guess load(ParlorState state) {
    Guess game;
    memcpy(&game, state.data, sizeof game);
    return game;
}

static ParlorStatus put(const ParlorOut *out, const void *data, size_t size) {
    parlor_write(out, data, size);
    return PARLOR_OK;
}

static int has_secret(Guess game) {
    return game.secret >= '0' && game.secret <= '9';
}

static ParlorStatus start(const ParlorSetup *setup, const ParlorOut *out) {
    Guess game = {setup->options[0].data[0], UNDRAWN, '0'};
    if (setup->match && setup->match->carry.size) game.seat = setup->match->carry.data[0];
    if (setup->position.size == sizeof game) memcpy(&game, setup->position.data, sizeof game);
    else if (setup->position.size) return parlor_refuse(out, PARLOR_INVALID, "three letters");
    if (!strchr("23456789", game.digits) || !strchr("01", game.seat) ||
        !(has_secret(game) ? game.secret < game.digits : strchr("?!-", game.secret) != NULL)) {
        return parlor_refuse(out, PARLOR_INVALID, "no such position");
    }
    return put(out, &game, sizeof game);
}

static ParlorStatus turn(ParlorState state, ParlorTurn *next, const ParlorOut *out) {
    Guess game = load(state);
    if (game.secret == UNDRAWN) {
        next->kind = PARLOR_TURN_CHANCE;
        next->outcomes = (uint64_t)(game.digits - '0');
        return PARLOR_OK;
    }
    next->kind = has_secret(game) ? PARLOR_TURN_SEATS : PARLOR_TURN_OVER;
    next->seats = 1u << (game.seat - '0');
    if (has_secret(game)) return PARLOR_OK;
    next->points[game.seat - '0'] = game.secret == GUESSED ? 3 : 2;
    return put(out, "guessed", 7);
}

static ParlorStatus legal_moves(ParlorState state, uint32_t seat, const ParlorOut *out) {
    for (uint64_t digit = 0; digit < (uint64_t)(load(state).digits - '0'); digit++) {
        put(out, &digit, sizeof digit);
    }
    return PARLOR_OK;
}

static ParlorStatus apply(ParlorState state, uint32_t actor, uint64_t move, const ParlorOut *out) {
    Guess game = load(state);
    if (move >= (uint64_t)(game.digits - '0')) return parlor_refuse(out, PARLOR_ILLEGAL, "too high");
    if (actor == PARLOR_CHANCE) game.secret = (char)('0' + move);
    else if (game.secret == (char)('0' + move)) game.secret = GUESSED;
    else game.seat ^= 1;
    return put(out, &game, sizeof game);
}

static ParlorStatus parse_move(ParlorState state, uint32_t actor, ParlorText text, uint64_t *move,
                               const ParlorOut *out) {
    *move = (uint64_t)(text.data[0] - '0');
    return text.size == 1 && *move < 10 ? PARLOR_OK : parlor_refuse(out, PARLOR_INVALID, "a digit");
}

static ParlorStatus write_move(ParlorState state, uint32_t actor, uint64_t move, uint32_t viewer,
                               const ParlorOut *out) {
    char digit = (char)('0' + move);
    return put(out, actor == PARLOR_CHANCE && viewer != PARLOR_REFEREE ? "?" : &digit, 1);
}

static ParlorStatus write_position(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    if (has_secret(load(state)) && viewer != PARLOR_REFEREE) return PARLOR_OK;
    return put(out, state.data, state.size);
}

static ParlorStatus write_json(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    char json[] = "{\"digits\":N}";
    *strchr(json, 'N') = load(state).digits;
    return put(out, json, strlen(json));
}

static ParlorStatus write_board(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    return put(out, "Guess!\n", 7);
}

static ParlorStatus forfeit(ParlorState state, uint32_t seat, const ParlorOut *out) {
    Guess game = {load(state).digits, GIVEN_UP, seat ? '0' : '1'};
    return put(out, &game, sizeof game);
}

static ParlorStatus carry(ParlorState state, uint32_t winners, const ParlorOut *out) {
    return put(out, winners == 1 ? "1" : "0", 1);
}

static ParlorStatus sample(ParlorState state, uint32_t viewer, uint64_t noise, const ParlorOut *out) {
    Guess game = load(state);
    if (has_secret(game) && viewer != PARLOR_REFEREE) {
        game.secret = (char)('0' + noise % (uint64_t)(game.digits - '0'));
    }
    return put(out, &game, sizeof game);
}

static const void *extension(ParlorText name) {
    static const ParlorSample SAMPLE = {sample};
    return strcmp(name.data, PARLOR_EXTENSION_SAMPLE) == 0 ? &SAMPLE : NULL;
}

static const uint32_t VERSIONS[] = {1};

static const ParlorOption OPTIONS[] = {
    {PARLOR_TEXT("digits"), PARLOR_TEXT("How many"), PARLOR_TEXT("4"), PARLOR_TEXT(""),
     PARLOR_OPTION_INTEGER, 2, 9},
};

static const ParlorInfo INFO = {
    sizeof(ParlorInfo), PARLOR_FLAG_HIDDEN, 2, 2,
    PARLOR_TEXT("guess"), PARLOR_TEXT("Guess"), PARLOR_TEXT("Guess the digit."),
    PARLOR_TEXT("A move is a digit."), PARLOR_TEXT("First,Second"),
    VERSIONS, 1, OPTIONS, 1,
};

static const ParlorGame GAME = {
    PARLOR_ABI_MAJOR, PARLOR_ABI_MINOR, sizeof(ParlorGame), &INFO,
    start, turn, legal_moves, apply, parse_move,
    write_move, write_position, write_json, write_board,
    forfeit, carry, extension,
};

const ParlorGame *parlor_game(void) {
    return &GAME;
}
