/*
 * A game with text moves, a shuffle, teams and timed phases, which is correct unless it is built
 * with -DBUG=SOME_BUG.
 *
 * A shuffle makes one of four seats the spy. In the talk, nobody is waited for, and anyone may
 * "say" anything. Then seat 0 must "vote" for a seat, while the spy alone may "wink". The town wins
 * if the vote finds the spy, and each loser gets a penalty point.
 *
 * With -DTOGETHER all four are one team. With -DNO_DEFAULT the vote has no default move. With
 * -DNO_INPUTS the scene leaves free text to be typed. With -DUNTIMED the first speech ends the talk.
 */
#include "parlor_game.h"

enum {
    NONE,
    LISTS_ILLEGAL, PROPOSES_ILLEGAL, OFFERS_NOTHING, WRITES_ANOTHER_MOVE, LIST_NOT_COMPLETE,
    QUOTES_NOT_ESCAPED, BACKSLASH_NOT_ESCAPED, TEXT_AS_FORMAT, ESCAPES_MARKUP, CUTS_TEXT,
    BOARD_CUTS_CHARACTER, SCENE_TOO_LONG, INPUT_MAKES_ILLEGAL, PIECES_LOOK_ALIKE,
    IGNORES_ORDER, LEAKS_ORDER,
    SPLITS_TEAM, LOSS_AS_DRAW, LEAKS_ROLE, SAMPLE_KEEPS_ROLES, QUITTER_SCORES_BEST, PARTNER_WINS,
    EXPIRES_IN_PLACE, NEVER_EXPIRES, ILLEGAL_DEFAULT, LATE_SEAT_WINS, ENDLESS_PHASES,
    LEAKS_PHASE_NAME, LEAKS_LENGTH, WAITS_FOR_SPY, LEAKS_OWN_OPTION
};

#ifndef BUG
#define BUG NONE
#endif
#ifndef TOGETHER
#define TOGETHER 0
#endif
#ifndef NO_DEFAULT
#define NO_DEFAULT 0
#endif
#ifndef NO_INPUTS
#define NO_INPUTS 0
#endif
#ifndef UNTIMED
#define UNTIMED 0
#endif

enum { DEAL, TALK, VOTE, OVER };
enum { SEATS = 4, EVERYONE = 15 };

typedef struct Spy {
    /* `decoy` is a secret that nobody ever learns. */
    uint8_t stage, spy, decoy, winners, penalised;
    char said[4 * PARLOR_MAX_MOVE_CHARS + 1];
} Spy;

static Spy load(ParlorState state) {
    Spy game = {0};
    memcpy(&game, state.data, state.size);
    return game;
}

static ParlorStatus save(const Spy *game, const ParlorOut *out) {
    parlor_write(out, game, offsetof(Spy, said) + strlen(game->said));
    return PARLOR_OK;
}

static int knows_spy(const Spy *game, uint32_t viewer) {
    return viewer == PARLOR_REFEREE || viewer == game->spy || game->stage == OVER;
}

static int team_of(const Spy *game, uint32_t seat) {
    return TOGETHER ? EVERYONE : seat == game->spy ? 1 << seat : EVERYONE ^ 1 << game->spy;
}

static ParlorStatus end(Spy *game, int winners, const ParlorOut *out) {
    game->stage = OVER;
    game->winners = winners;
    game->penalised = BUG == QUITTER_SCORES_BEST ? winners : EVERYONE ^ winners;
    return save(game, out);
}

static ParlorStatus start(const ParlorSetup *setup, const ParlorOut *out) {
    return save(&(Spy){DEAL}, out);
}

static ParlorStatus turn(ParlorState state, ParlorTurn *turn, const ParlorOut *out) {
    Spy game = load(state);
    turn->kind = game.stage == DEAL ? PARLOR_TURN_SHUFFLE : PARLOR_TURN_SEATS;
    if (game.stage == DEAL) turn->outcomes = SEATS;
    if (game.stage == VOTE) turn->seats = BUG == WAITS_FOR_SPY ? 1 | 1 << game.spy : 1;
    if (game.stage != OVER) return PARLOR_OK;
    turn->kind = game.winners || BUG == LOSS_AS_DRAW ? PARLOR_TURN_OVER : PARLOR_TURN_ALL_LOST;
    turn->seats = game.winners;
    for (int seat = 0; seat < SEATS; seat++) turn->points[seat] = game.penalised >> seat & 1;
    parlor_print(out, "the vote is cast");
    return PARLOR_OK;
}

static ParlorStatus deal(ParlorState state, const uint16_t *order, size_t count, const ParlorOut *out) {
    if (BUG == IGNORES_ORDER) return save(&(Spy){TALK, 1, 2}, out);
    return save(&(Spy){TALK, order[0], order[1]}, out);
}

static ParlorStatus write_deal(ParlorState state, const uint16_t *order, size_t count,
                               uint32_t viewer, const ParlorOut *out) {
    if (BUG != IGNORES_ORDER && viewer == order[0]) parlor_print(out, "you are the spy");
    if (BUG == LEAKS_ORDER) parlor_printf(out, "decoy %d", order[1]);
    return PARLOR_OK;
}

static ParlorStatus list(ParlorState state, uint32_t seat, uint32_t *are_examples, const ParlorOut *out) {
    Spy game = load(state);
    if (game.stage == TALK) *are_examples = 1;
    else if (seat != 0) parlor_print(out, "wink\n");
    else parlor_print(out, BUG == LIST_NOT_COMPLETE ? "vote 0\nvote 1\nvote 2\n"
                                                    : "vote 0\nvote 1\nvote 2\nvote 3\n");
    if (game.stage == VOTE && BUG == LISTS_ILLEGAL) parlor_print(out, "vote 4\n");
    return PARLOR_OK;
}

static ParlorStatus propose(ParlorState state, uint32_t seat, uint64_t noise, const ParlorOut *out) {
    if (load(state).stage != TALK || BUG == OFFERS_NOTHING) return PARLOR_OK;
    parlor_print(out, noise % 2 ? "say hello\n" : "say goodbye\n");
    if (BUG == PROPOSES_ILLEGAL) parlor_print(out, "shout\n");
    return PARLOR_OK;
}

static ParlorStatus play(ParlorState state, uint32_t seat, ParlorText move, const ParlorOut *out) {
    Spy game = load(state);
    if (game.stage == TALK && move.size > 4 && strncmp(move.data, "say ", 4) == 0) {
        /* A cut by bytes is made only in ASCII text, where it cannot split a character. */
        int is_cut = BUG == CUTS_TEXT && move.size <= PARLOR_MAX_MOVE_CHARS && move.size > 900;
        snprintf(game.said, is_cut ? 64 : sizeof game.said, "%s", move.data + 4);
        if (UNTIMED) game.stage = VOTE;
        return save(&game, out);
    }
    if (game.stage == VOTE && seat != 0 && strcmp(move.data, "wink") == 0) return save(&game, out);
    if (game.stage != VOTE || seat != 0 || move.size != 6 || strncmp(move.data, "vote ", 5) != 0 ||
        move.data[5] < '0' || move.data[5] >= '0' + SEATS)
        return parlor_refuse(out, PARLOR_ILLEGAL, "that is no move now");
    int is_found = move.data[5] - '0' == game.spy, spies = TOGETHER ? 0 : 1 << game.spy;
    if (BUG == ENDLESS_PHASES) return game.stage = TALK, save(&game, out);
    if (BUG == SPLITS_TEAM && is_found) return end(&game, 1, out);
    return end(&game, is_found ? EVERYONE ^ spies : spies, out);
}

static ParlorStatus write_text(ParlorState state, uint32_t seat, ParlorText move, uint32_t viewer,
                               const ParlorOut *out) {
    parlor_print(out, BUG == WRITES_ANOTHER_MOVE && move.data[0] == 's' ? "say what" : move.data);
    return PARLOR_OK;
}

static ParlorStatus write_json(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    Spy game = load(state);
    parlor_printf(out, "{\"stage\":%d,\"spy\":%d,\"said\":\"", game.stage,
                  knows_spy(&game, viewer) ? game.spy : -1);
    for (const char *at = game.said; *at; at++) {
        if (*at == '"' && BUG != QUOTES_NOT_ESCAPED) parlor_print(out, "\\");
        if (*at == '\\' && BUG != BACKSLASH_NOT_ESCAPED) parlor_print(out, "\\");
        /* This is what printf() does to "%%". */
        if (BUG == TEXT_AS_FORMAT && at[0] == '%' && at[1] == '%') at++;
        if (BUG == ESCAPES_MARKUP && *at == '<') parlor_print(out, "&lt;");
        else parlor_write(out, at, 1);
    }
    parlor_print(out, "\"}");
    return PARLOR_OK;
}

static ParlorStatus write_board(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    Spy game = load(state);
    if (BUG == BOARD_CUTS_CHARACTER) parlor_printf(out, "%.40s", game.said);
    else parlor_print(out, game.said);
    return PARLOR_OK;
}

static ParlorStatus forfeit(ParlorState state, uint32_t seat, const ParlorOut *out) {
    Spy game = load(state);
    if (game.stage == DEAL) return PARLOR_OK;
    return end(&game, EVERYONE ^ (BUG == PARTNER_WINS ? 1 << seat : team_of(&game, seat)), out);
}

static ParlorStatus sample(ParlorState state, uint32_t viewer, uint64_t noise, const ParlorOut *out) {
    Spy game = load(state);
    if (game.stage == DEAL || viewer == PARLOR_REFEREE) return save(&game, out);
    game.decoy = noise / 12 % SEATS;
    if (!knows_spy(&game, viewer) && BUG != SAMPLE_KEEPS_ROLES)
        game.spy = viewer < SEATS ? (viewer + 1 + noise % 3) % SEATS : noise % SEATS;
    return save(&game, out);
}

static ParlorStatus roles(ParlorState state, uint32_t viewer, const ParlorOut *out) {
    Spy game = load(state);
    for (uint32_t seat = 0; game.stage != DEAL && seat < SEATS; seat++) {
        int is_known = knows_spy(&game, viewer) || viewer == seat || BUG == LEAKS_ROLE;
        parlor_print(out, !is_known ? "" : seat == game.spy ? "Spy" : "Citizen");
        parlor_print(out, TOGETHER ? "\tAll\n" : !is_known ? "\t\n" : seat == game.spy ? "\tSpies\n" : "\tTown\n");
    }
    return PARLOR_OK;
}

static ParlorStatus phase(ParlorState state, ParlorPhase *phase, const ParlorOut *out) {
    Spy game = load(state);
    if (game.stage == DEAL) return PARLOR_OK;
    phase->number = game.stage;
    phase->milliseconds = UNTIMED ? 0 : 1000 + (BUG == LEAKS_LENGTH ? game.spy : 0);
    phase->optional = game.stage == TALK ? EVERYONE : BUG == WAITS_FOR_SPY ? 0 : 1 << game.spy & ~1;
    if (BUG == LEAKS_OWN_OPTION && game.stage == TALK) phase->optional ^= 1 << game.decoy;
    parlor_print(out, game.stage == TALK ? "Talk" : "Vote");
    if (BUG == LEAKS_PHASE_NAME) parlor_printf(out, " about %d", game.spy);
    return PARLOR_OK;
}

static ParlorStatus expire(ParlorState state, const ParlorOut *out) {
    Spy game = load(state);
    if (game.stage != TALK || BUG == NEVER_EXPIRES) return PARLOR_OK;
    if (BUG != EXPIRES_IN_PLACE) game.stage = VOTE;
    return save(&game, out);
}

static ParlorStatus default_move(ParlorState state, uint32_t seat, const ParlorOut *out) {
    if (!NO_DEFAULT) parlor_print(out, BUG == ILLEGAL_DEFAULT ? "abstain" : seat ? "wink" : "vote 0");
    return PARLOR_OK;
}

static ParlorStatus time_out(ParlorState state, uint32_t seat, const ParlorOut *out) {
    Spy game = load(state);
    return BUG == LATE_SEAT_WINS ? end(&game, team_of(&game, seat), out) : forfeit(state, seat, out);
}

static ParlorStatus draw(ParlorState state, uint32_t viewer, const ParlorText *picks,
                         size_t pick_count, const ParlorOut *out) {
    Spy game = load(state);
    parlor_print(out, "board 30 2 #000000\nlabel 0 0 30 ");
    parlor_print(out, BUG == SCENE_TOO_LONG || strlen(game.said) < 30 ? game.said : "a long speech");
    parlor_print(out, "\n");
    parlor_print(out, "side - #ffffff o\ncell pile none #ffffff 20 1 10 1\npiece - disc 1 K\n");
    parlor_printf(out, "piece-glyph \u265a\npiece - disc 1 %s\npiece-glyph \u265b\n",
                  BUG == PIECES_LOOK_ALIKE ? "K" : "Q");
    if (game.stage == TALK && !NO_INPUTS)
        parlor_printf(out, "input text 1 80 Words\ntemplate %s {}\n", BUG == INPUT_MAKES_ILLEGAL ? "tell" : "say");
    for (int seat = 0; game.stage == VOTE && viewer == 0 && seat < SEATS; seat++) {
        parlor_printf(out, "cell %d button #ffffff %d 1 5 1 %d\n", seat, 5 * seat, seat);
        if (!pick_count) parlor_print(out, "pickable\n");
    }
    if (pick_count) parlor_printf(out, "move vote %s\n", picks[0].data);
    if (game.stage == VOTE && viewer != 0 && viewer == game.spy) parlor_print(out, "move wink\n");
    return PARLOR_OK;
}

static const void *extension(ParlorText name) {
    static const ParlorTextMoves text_moves = {list, play, write_text, propose};
    static const ParlorShuffle shuffle = {deal, write_deal};
    static const ParlorStandings standings = {PARLOR_LOWEST_WINS, roles};
    static const ParlorTiming timing = {phase, expire, default_move, time_out};
    static const ParlorPositions positions = {PARLOR_POSITIONS_NONE};
    static const ParlorSample sampling = {sample};
    static const ParlorScene2 drawing = {draw, NULL};
    if (strcmp(name.data, PARLOR_EXTENSION_TEXT_MOVES) == 0) return &text_moves;
    if (strcmp(name.data, PARLOR_EXTENSION_SHUFFLE) == 0) return &shuffle;
    if (strcmp(name.data, PARLOR_EXTENSION_STANDINGS) == 0) return &standings;
    if (strcmp(name.data, PARLOR_EXTENSION_TIMING) == 0) return &timing;
    if (strcmp(name.data, PARLOR_EXTENSION_POSITIONS) == 0) return &positions;
    if (strcmp(name.data, PARLOR_EXTENSION_SCENE_2) == 0) return &drawing;
    return strcmp(name.data, PARLOR_EXTENSION_SAMPLE) == 0 ? &sampling : NULL;
}

const ParlorGame *parlor_game(void) {
    static const uint32_t versions[] = {1};
    static const ParlorInfo info = {sizeof info,
        PARLOR_FLAG_HIDDEN | PARLOR_FLAG_TEXT_MOVES | PARLOR_FLAG_SHUFFLE | PARLOR_FLAG_STANDINGS |
            PARLOR_FLAG_TIMING | PARLOR_FLAG_POSITIONS,
        SEATS, SEATS, PARLOR_TEXT("spy"), PARLOR_TEXT("Spy"), PARLOR_TEXT("Find the spy."),
        PARLOR_TEXT("A move is say TEXT, vote SEAT or wink."), PARLOR_TEXT(""), versions, 1, NULL, 0};
    static const ParlorGame game = {PARLOR_ABI_MAJOR, PARLOR_ABI_MINOR, sizeof game, &info, start,
        turn, NULL, NULL, NULL, NULL, NULL, write_json, write_board, forfeit, NULL, extension};
    return &game;
}
