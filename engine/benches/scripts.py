"""The CPU of a move in a JavaScript game, beside the same game in Rust and in boardgame.io."""

from costs import Plan, Round, ask_peer, report
from rig import DRAW, NOUGHTS, ROOT, STREAM, Figures, scratch

GAME = "tic-tac-toe"
SCRIPT = ROOT / "games/examples" / GAME / f"{GAME}.js"


def play_script(plan: Plan, *arguments: object) -> Figures:
    """A script always runs in sandboxed workers, whose CPU counts as the engine's."""
    with scratch() as folder:
        (folder / SCRIPT.name).write_bytes(SCRIPT.read_bytes())
        return plan.play("--game", GAME, *DRAW, *arguments, plugins=folder)


def one_round(plan: Plan) -> Round:
    done = {"unary": plan.play(*NOUGHTS), "script-unary": play_script(plan)}
    if plan.peer and (figures := ask_peer(plan.peer, "boardgame.io")):
        done["boardgame.io"] = figures
    done["script-stream"] = play_script(plan, *STREAM)
    done["stream"] = plan.play(*NOUGHTS, *STREAM)
    return done


def compare(plan: Plan) -> str:
    return report([one_round(plan) for _ in range(plan.rounds)])
