/* The game of party.c with a richer scene, and none of version 1. VERSION is its rules version, and
 * CLOTH is what its one picture holds. */
#include "parlor_game.h"

#define parlor_game party_game
#include "party.c"
#undef parlor_game

#ifndef VERSION
#define VERSION 1
#endif
#ifndef CLOTH
#define CLOTH "<rect width='1' height='1' fill='green'/>"
#endif

static ParlorStatus draw(ParlorState state, uint32_t viewer, const ParlorText *picks, size_t count,
                         const ParlorOut *out) {
    Party party = load(state);
    parlor_printf(out, "board 40 8 #204030\nnotice Round %u\n", party.round);
    parlor_print(out, "cell - panel #206040 0 0 40 5\ncell-picture cloth\n");
    parlor_print(out, "line 0 4.5 40 4.5 0.2 #ffffff\n");
    for (uint32_t seat = 0; seat < party.seats && seat < 5; seat++) {
        parlor_printf(out, "cell seat%u none #000000 %u 1 5 3\n", seat, 1 + 8 * seat);
        parlor_print(out, !knows(viewer, seat)                        ? "card back 1\n"
                          : party.has_bitten && seat == wolf(&party) ? "card hearts 1 A\n"
                                                                     : "card spades 1 Q\n");
    }
    /* Every viewer is offered all this, and the host must drop it. */
    const char *pickable = count ? "" : "pickable\n";
    parlor_printf(out, "cell hurry button #ffffff 2 6 10 1 Hurry\nnever-default\n%s", pickable);
    parlor_printf(out, "cell pass button #ffffff 14 6 10 1 Pass\n%s", pickable);
    if (count) parlor_printf(out, "move %s\n", picks[0].data);
    if (party.talk && !count)
        parlor_print(out, "input text 1 8 Word\ninput number 1 9 Times\ntemplate say {} x{}\n");
    parlor_print(out, "prompt Speak\n");
    return PARLOR_OK;
}

static ParlorStatus pictures(const ParlorOut *out) {
    parlor_print(out, "cloth <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'>" CLOTH "</svg>\n");
    return PARLOR_OK;
}

static const void *extension_with_scene(ParlorText name) {
    static const ParlorScene2 scene = {draw, pictures};
    return is(name.data, PARLOR_EXTENSION_SCENE_2) ? &scene : extension(name);
}

const ParlorGame *parlor_game(void) {
    static const uint32_t versions[] = {VERSION};
    static ParlorInfo info;
    static ParlorGame game;
    info = INFO;
    info.rules_versions = versions;
    game = GAME;
    game.info = &info;
    game.extension = extension_with_scene;
    return &game;
}
