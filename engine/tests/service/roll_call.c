/* Three seats each say "here", in any order, and those who do win. Saying "boom" is a fault. */
#include "parlor_game.h"

enum { EVERYONE = 7, HERE = 0, BOOM = 1 };

typedef struct {
    uint8_t present, gone;
} Roll;

static Roll roll_of(ParlorState state) {
    Roll roll;
    memcpy(&roll, state.data, sizeof roll);
    return roll;
}

static ParlorStatus save(Roll roll, const ParlorOut *out) {
    parlor_write(out, &roll, sizeof roll);
    return PARLOR_OK;
}

static ParlorStatus start(const ParlorSetup *setup, const ParlorOut *out) {
    return save((Roll){0, 0}, out);
}

static ParlorStatus turn(ParlorState state, ParlorTurn *turn, const ParlorOut *out) {
    Roll roll = roll_of(state);
    uint32_t awaited = EVERYONE & ~(roll.present | roll.gone);
    turn->kind = awaited ? PARLOR_TURN_SEATS : PARLOR_TURN_OVER;
    turn->seats = awaited ? awaited : roll.present;
    if (!awaited) parlor_print(out, "the roll is called");
    return PARLOR_OK;
}

static ParlorStatus legal_moves(ParlorState state, uint32_t seat, const ParlorOut *out) {
    uint64_t move = HERE;
    parlor_write(out, &move, sizeof move);
    return PARLOR_OK;
}

static ParlorStatus apply(ParlorState state, uint32_t seat, uint64_t move, const ParlorOut *out) {
    Roll roll = roll_of(state);
    roll.present |= 1 << seat;
    return move == BOOM ? parlor_refuse(out, PARLOR_FAULT, "boom") : save(roll, out);
}

static ParlorStatus forfeit(ParlorState state, uint32_t seat, const ParlorOut *out) {
    Roll roll = roll_of(state);
    roll.gone |= 1 << seat;
    return save(roll, out);
}

static ParlorStatus parse_move(ParlorState state, uint32_t seat, ParlorText text, uint64_t *move,
                               const ParlorOut *out) {
    *move = strcmp(text.data, "here") == 0 ? HERE : BOOM;
    return PARLOR_OK;
}

static ParlorStatus write_move(ParlorState state, uint32_t seat, uint64_t move, uint32_t viewer,
                               const ParlorOut *out) {
    parlor_print(out, "here");
    return PARLOR_OK;
}

static ParlorStatus write_view(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    char json[] = "{\"present\":0}";
    json[11] += roll_of(state).present;
    parlor_print(out, json);
    return PARLOR_OK;
}

static const uint32_t VERSIONS[] = {1};

static const ParlorInfo INFO = {
    .struct_size = sizeof INFO,
    .min_seats = 3,
    .max_seats = 3,
    .id = PARLOR_TEXT("roll-call"),
    .title = PARLOR_TEXT("Roll call"),
    .rules = PARLOR_TEXT("Say that you are here."),
    .notation = PARLOR_TEXT("here"),
    .rules_versions = VERSIONS,
    .rules_version_count = 1,
};

static const ParlorGame GAME = {
    .abi_major = PARLOR_ABI_MAJOR,
    .struct_size = sizeof GAME,
    .info = &INFO,
    .start = start,
    .turn = turn,
    .legal_moves = legal_moves,
    .apply = apply,
    .parse_move = parse_move,
    .write_move = write_move,
    .write_position = write_view,
    .write_json = write_view,
    .write_board = write_view,
    .forfeit = forfeit,
};

const ParlorGame *parlor_game(void) { return &GAME; }
