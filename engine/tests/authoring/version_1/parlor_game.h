/*
 * The contract between the Parlor engine (the host) and a game's rules.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * A game is a shared library that exports one function, parlor_game().
 *
 * - A state is plain bytes, which the game lays out and the host keeps. They
 *   have no alignment (use memcpy), and only go back to the build that wrote
 *   them. Equal games must give equal bytes, so zero any padding.
 * - Every function is pure and reentrant: no globals, threads, clock, files or
 *   randomness. Nothing may unwind or jump out of one.
 * - Inputs are borrowed for the call. Outputs are copied into a ParlorOut, so
 *   neither side frees the other's memory.
 * - A move is a 64-bit code of the game's choosing. Only its text is stored.
 */
#ifndef PARLOR_GAME_H
#define PARLOR_GAME_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PARLOR_ABI_MAJOR 1 /* the host refuses any other */
#define PARLOR_ABI_MINOR 0 /* rises when something is appended */
#define PARLOR_MAX_SEATS 16

/* ---- Text, state and output ---- */

/* UTF-8. Text that the host passes is also followed by a NUL, and holds none. */
typedef struct ParlorText {
    const char *data;
    size_t size;
} ParlorText;

/* Initialises a ParlorText from a string literal. */
#define PARLOR_TEXT(literal) {literal, sizeof(literal) - 1}

typedef struct ParlorState {
    const void *data;
    size_t size;
} ParlorState;

typedef int32_t ParlorStatus;
#define PARLOR_OK 0
#define PARLOR_INVALID 1 /* an unreadable move or position, or unusable settings */
#define PARLOR_ILLEGAL 2 /* a readable move that the rules forbid */
#define PARLOR_FAULT 3   /* a bug in the game; so is any unknown status */

typedef struct ParlorOut {
    void *host;
    /* Appends to the output. Returns 0, or 1 once the host wants no more. */
    int32_t (*write)(void *host, const void *data, size_t size);
    /* Appends to the message that goes with a status other than PARLOR_OK. */
    void (*explain)(void *host, const char *text, size_t size);
} ParlorOut;

static inline int32_t parlor_write(const ParlorOut *out, const void *data, size_t size) {
    return out->write(out->host, data, size);
}

static inline int32_t parlor_print(const ParlorOut *out, const char *text) {
    return out->write(out->host, text, strlen(text));
}

/* Writes at most 511 bytes a call. */
#if defined(__GNUC__)
__attribute__((format(printf, 2, 3)))
#endif
static inline int32_t parlor_printf(const ParlorOut *out, const char *format, ...) {
    char text[512] = "";
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return parlor_print(out, text);
}

/* For `return parlor_refuse(out, PARLOR_ILLEGAL, "that column is full");` */
static inline ParlorStatus parlor_refuse(const ParlorOut *out, ParlorStatus status, const char *why) {
    out->explain(out->host, why, strlen(why));
    return status;
}

/* ---- Who acts, and who looks ---- */

/* Seats count from 0. In a set of seats, bit n stands for seat n. */
#define PARLOR_CHANCE 0xFFFFFFFFu    /* as an actor: the dice */
#define PARLOR_SPECTATOR 0xFFFFFFFEu /* as a viewer: sees no secret */
#define PARLOR_REFEREE 0xFFFFFFFDu   /* as a viewer: sees everything */

#define PARLOR_TURN_SEATS 1
#define PARLOR_TURN_CHANCE 2
#define PARLOR_TURN_OVER 3

/* The host zeroes this before the call. */
typedef struct ParlorTurn {
    uint32_t kind;
    uint32_t seats;                   /* SEATS: who may move now. OVER: who won, if anyone */
    uint64_t outcomes;                /* CHANCE: the host draws a number below this */
    int32_t points[PARLOR_MAX_SEATS]; /* OVER: what each seat scores */
} ParlorTurn;

/* ---- What the game is ---- */

#define PARLOR_OPTION_BOOLEAN 1 /* reaches the game as "true" or "false" */
#define PARLOR_OPTION_INTEGER 2 /* in decimal, from min to max */
#define PARLOR_OPTION_CHOICE 3  /* one of choices, spelt as there */
#define PARLOR_OPTION_TEXT 4    /* anything; the game checks it */

typedef struct ParlorOption {
    ParlorText name; /* lower-case letters, digits and "_" */
    ParlorText help;
    ParlorText default_value; /* may be empty: start() then gets an empty value */
    ParlorText choices;       /* separated by commas */
    uint32_t kind;
    int32_t min;
    int32_t max;
} ParlorOption;

/* Some viewers may not see some of the game. Needs PARLOR_EXTENSION_SAMPLE. */
#define PARLOR_FLAG_HIDDEN 1u

typedef struct ParlorInfo {
    uint32_t struct_size;
    uint32_t flags; /* the host refuses a game that sets one it does not know */
    uint32_t min_seats;
    uint32_t max_seats;
    ParlorText id; /* lower-case letters, digits and "-" */
    ParlorText title;
    ParlorText rules;      /* how to play, as plain text */
    ParlorText notation;   /* how to write moves and positions */
    ParlorText seat_names; /* such as "White,Black"; may be empty */
    /* Every version of the rules that this build plays, each 1 or more. Builds
     * that share a version must play it alike. */
    const uint32_t *rules_versions;
    size_t rules_version_count;
    const ParlorOption *options;
    size_t option_count;
} ParlorInfo;

/* ---- How a game begins ---- */

#define PARLOR_MATCH_BEST_OF 1 /* most wins in at most `target` games */
#define PARLOR_MATCH_POINTS 2  /* first to `target` points */
#define PARLOR_MATCH_GAMES 3   /* most points after `target` games */

typedef struct ParlorMatch {
    uint32_t struct_size;
    uint32_t format;
    uint32_t target;
    uint32_t game_number; /* from 1 */
    int32_t scores[PARLOR_MAX_SEATS];
    ParlorText carry; /* what carry() wrote after the previous game */
} ParlorMatch;

typedef struct ParlorSetup {
    uint32_t struct_size;
    uint32_t rules_version;
    uint32_t seats;
    uint32_t option_count;
    const ParlorText *options; /* checked values, in the order of ParlorInfo.options */
    ParlorText position;       /* empty: the usual start */
    const ParlorMatch *match;  /* NULL: a single game */
} ParlorSetup;

/* ---- The table ---- */

typedef struct ParlorGame {
    uint16_t abi_major;
    uint16_t abi_minor;
    uint32_t struct_size; /* the host takes members past this size as NULL */
    const ParlorInfo *info;

    /* Writes the first state. PARLOR_INVALID refuses the options, the position
     * or the match format. */
    ParlorStatus (*start)(const ParlorSetup *setup, const ParlorOut *out);

    /* Says who acts next. When the game is over, also writes why, in a few words. */
    ParlorStatus (*turn)(ParlorState state, ParlorTurn *turn, const ParlorOut *out);

    /* Writes the moves of a seat whose turn it is, each a uint64_t. There is at
     * least one: a seat that can do nothing gets a move written "pass". */
    ParlorStatus (*legal_moves)(ParlorState state, uint32_t seat, const ParlorOut *out);

    /* Writes the next state, or refuses any code that is not a legal move. The
     * actor is a seat whose turn it is, or PARLOR_CHANCE with the drawn number. */
    ParlorStatus (*apply)(ParlorState state, uint32_t actor, uint64_t move, const ParlorOut *out);

    /* Reads a move or a chance outcome. It may leave legality to apply(). */
    ParlorStatus (*parse_move)(ParlorState state, uint32_t actor, ParlorText text, uint64_t *move,
                               const ParlorOut *out);

    /* Writes a move that is legal in `state`, as the viewer may know it. What
     * the mover and the referee get, parse_move() must read back. */
    ParlorStatus (*write_move)(ParlorState state, uint32_t actor, uint64_t move, uint32_t viewer,
                               const ParlorOut *out);

    /* Writes one line from which start() resumes, or nothing while that would
     * tell the viewer a secret. */
    ParlorStatus (*write_position)(ParlorState state, uint32_t viewer, const ParlorOut *out);

    /* Writes what the viewer may know, as a JSON object. A game without
     * PARLOR_FLAG_HIDDEN writes the same for every viewer. */
    ParlorStatus (*write_json)(ParlorState state, uint32_t viewer, const ParlorOut *out);

    /* Draws what the viewer may know, as lines of plain text. */
    ParlorStatus (*write_board)(ParlorState state, uint32_t viewer, const ParlorOut *out);

    /* The members from here on may be NULL. */

    /* Writes the state after a seat gives up, at any moment of a game: play goes
     * on without it, or is over. With NULL or nothing written, the game ends
     * and each other seat wins one point. */
    ParlorStatus (*forfeit)(ParlorState state, uint32_t seat, const ParlorOut *out);

    /* Writes the text that the match's next game gets. `state` need not be over,
     * since players can end a game by agreement. */
    ParlorStatus (*carry)(ParlorState state, uint32_t winners, const ParlorOut *out);

    /* Returns the static table of the named extension, or NULL. */
    const void *(*extension)(ParlorText name);
} ParlorGame;

/* ---- Extensions ---- */

#define PARLOR_EXTENSION_SAMPLE "parlor.sample/1"

typedef struct ParlorSample {
    /* Writes a state that the viewer cannot tell from `state`: all that is
     * secret from the viewer is made up afresh from `noise` alone. */
    ParlorStatus (*sample)(ParlorState state, uint32_t viewer, uint64_t noise, const ParlorOut *out);
} ParlorSample;

#define PARLOR_EXTENSION_CONCEDE "parlor.concede/1"

typedef struct ParlorConcede {
    /* Writes what the seat may offer to concede at, at any moment of a game: a
     * line "NAME POINTS" for each value, cheapest first. NAME has lower-case
     * letters, digits and "-". POINTS, 1 or more, is what each other seat scores. */
    ParlorStatus (*concessions)(ParlorState state, uint32_t seat, const ParlorOut *out);
} ParlorConcede;

#define PARLOR_EXTENSION_RECORD "parlor.record/1"

/* Translates between the game's own file formats and a transcript: lines that
 * end in "\n", whose fields are one space apart. The last field may hold spaces.
 *
 *   rules VERSION         optional: the newest
 *   seat NAME             one for each seat, in order; NAME may be empty
 *   match FORMAT TARGET   best_of, points or games; optional: a single game
 *   option NAME VALUE     any number; the others have their defaults
 *   position TEXT         optional: where the first game begins
 *
 * Then, for each game:
 *
 *   game
 *   chance LINE TEXT      every chance outcome and every move, forced ones too,
 *   move LINE SEAT TEXT   for parse_move(). LINE is the file's line, or 0
 *   result WINNERS POINTS REASON
 *
 * WINNERS is seats joined by commas, or "-". POINTS is one number for each seat,
 * joined by commas. Only the last game may lack a result, and is then unfinished.
 * Anywhere, "warning TEXT" tells the person who imports what is odd in the file.
 *
 * The host plays every step. A result that the rules reach stands; where they
 * reach none, the transcript's counts as agreed between the players. */
typedef struct ParlorRecord {
    /* Writes the formats' names, separated by commas. A name has lower-case
     * letters, digits and "-", and is not "json". */
    ParlorStatus (*formats)(const ParlorOut *out);

    /* Writes the transcript of a file, which the host has decoded to UTF-8 with
     * "\n" line ends. A refusal names the line. */
    ParlorStatus (*read)(ParlorText format, ParlorText file, const ParlorOut *out);

    /* Writes the file, or refuses a transcript that the format cannot hold. */
    ParlorStatus (*write)(ParlorText format, ParlorText transcript, const ParlorOut *out);
} ParlorRecord;

#define PARLOR_EXTENSION_PLAYOUT "parlor.playout/1"

/* Only for speed: without it, the host plays such games one call at a time. */
typedef struct ParlorPlayout {
    /* Plays at random, from `noise` alone, until the game is over or has taken
     * `max_steps` more moves and chance outcomes. Each legal move is as likely
     * as the others, and of several seats the lowest moves. Fills in `turn` for
     * the last state, and the number of `steps`. Writes nothing. */
    ParlorStatus (*playout)(ParlorState state, uint64_t noise, uint32_t max_steps, ParlorTurn *turn,
                            uint32_t *steps, const ParlorOut *out);
} ParlorPlayout;

/* A value says how good a game is for one seat: 1 for a plain win, -1 for a plain
 * loss and 0 for a draw. A game with greater wins may go beyond. It is finite.
 *
 * An effort is a budget, which the game counts in work and never in time. In a
 * hidden game the host passes these functions a sample, so they cannot cheat. */
#define PARLOR_EFFORT_CASUAL 1 /* an opponent for a beginner, who makes mistakes */
#define PARLOR_EFFORT_QUICK 2  /* the best that can be had at once */
#define PARLOR_EFFORT_STRONG 3 /* the best that can be had in some 200 ms */

#define PARLOR_EXTENSION_EVALUATE "parlor.evaluate/1"

typedef struct ParlorEvaluate {
    /* Writes the value that each seat may expect of a game that is not over, a
     * double for each, or nothing to leave the state to random playouts. The
     * host's search asks at PARLOR_EFFORT_QUICK, many thousand times a move. */
    ParlorStatus (*evaluate)(ParlorState state, uint32_t effort, const ParlorOut *out);

    /* Writes one double: the value to the seat of ending now as `ending` says,
     * whose kind is PARLOR_TURN_OVER. Bots weigh offers with it. With NULL or
     * nothing written, every win is a plain one. */
    ParlorStatus (*worth)(ParlorState state, uint32_t seat, const ParlorTurn *ending,
                          const ParlorOut *out);
} ParlorEvaluate;

#define PARLOR_EXTENSION_ADVISE "parlor.advise/1"

#define PARLOR_VERDICT_ESTIMATE 0 /* the values are a judgement */
#define PARLOR_VERDICT_WON 1      /* proved: the first move wins, whatever others do */
#define PARLOR_VERDICT_LOST 2     /* proved: every move loses against the best play */
#define PARLOR_VERDICT_DRAWN 3    /* proved: the first move draws, and none wins */
#define PARLOR_VERDICT_UNKNOWN 4  /* the budget ran out, and the moves are guesses */

typedef struct ParlorChoice {
    uint64_t move;
    double value; /* to the seat that plays it */
} ParlorChoice;

typedef struct ParlorAdvise {
    /* Writes some or all moves of a seat whose turn it is, each a ParlorChoice,
     * the best first, and sets the verdict. `noise` may choose between equals.
     * With nothing written, the host searches for itself. */
    ParlorStatus (*advise)(ParlorState state, uint32_t seat, uint32_t effort, uint64_t noise,
                           uint32_t *verdict, const ParlorOut *out);
} ParlorAdvise;

#define PARLOR_EXTENSION_SCENE "parlor.scene/1"

/* A board that any client can draw and play on: lines that end in "\n", whose
 * fields are apart by spaces. TEXT is the rest of the line, and may be empty.
 *
 *   board WIDTH HEIGHT COLOUR   comes first. A COLOUR is written as #ffcc00
 *   side OWNER COLOUR MARK      how an owner's pieces look. OWNER is a seat, or
 *                               "-" for nobody. MARK is one ASCII character
 *   label X Y WIDTH TEXT        one line, centred
 *   prompt TEXT                 what the viewer is asked to pick
 *   move TEXT                   the picks make this move, for parse_move()
 *   cell ID SHAPE COLOUR X Y WIDTH HEIGHT TEXT
 *
 * Places count from the top left, and may have fractions. A unit is twice as
 * high as it is wide, like a character. ID is visible ASCII, or "-" for a part
 * of the backdrop. SHAPE is none, panel, square, round, hexagon, up, down (the
 * two triangles) or button. These lines speak of the cell above them:
 *
 *   piece OWNER FORM COUNT TEXT FORM is disc, ring, cross or tile
 *   stack up, stack down        pieces lie in a column, and not in a heap
 *   die OWNER FACE [spent]      FACE is 0 if the viewer cannot see it
 *   pickable                    it can be picked next
 *   held                        it was picked, and waits for the rest of a step
 *
 * Picks must be able to make every legal move, and must always lead to one. The
 * host drops "pickable", "prompt" and "move" unless the viewer is to move, and
 * marks the last move itself, by comparing scenes. */
typedef struct ParlorScene {
    /* Writes the scene as it is after the picks, or nothing if the game has none.
     * The viewer is a seat or PARLOR_SPECTATOR. Only a seat that is to move has
     * picks: at most 32 ids, each pickable in the scene before it. */
    ParlorStatus (*draw)(ParlorState state, uint32_t viewer, const ParlorText *picks,
                         size_t pick_count, const ParlorOut *out);
} ParlorScene;

/* ---- The one export ---- */

#if defined(_WIN32)
#define PARLOR_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define PARLOR_EXPORT __attribute__((visibility("default")))
#else
#define PARLOR_EXPORT
#endif

/* The table, and all it points to, must live as long as the library. */
PARLOR_EXPORT const ParlorGame *parlor_game(void);

#ifdef __cplusplus
}
#endif

#endif
