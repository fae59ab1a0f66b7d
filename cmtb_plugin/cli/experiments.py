"""`cmtb experiment` and `report`."""

import os
from pathlib import Path

from cmtb_plugin.cli.options import Commands, Options, add_command, say
from cmtb_plugin.errors import CmtbError, check_range

_PAPER_SEEDS = 10


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "experiment", experiment)
    parser.add_argument("results", type=Path, help="the folder that gets one file for each run")
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("CMTB_DATA"), help="default: CMTB_DATA"
    )
    parser.add_argument(
        "--systems", nargs="+", default=[], metavar="NAME", help="default: all seven"
    )
    parser.add_argument("--languages", nargs="+", default=[], metavar="XX", help="default: sv")
    parser.add_argument("--ratios", nargs="+", default=[], type=float, metavar="RATIO")
    parser.add_argument("--aligners", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--seeds", type=int, metavar="N", help="runs of each kind")
    parser.add_argument(
        "--size",
        choices=["laptop", "paper"],
        default="laptop",
        help="paper is the paper's network, for 50 epochs and with ten seeds",
    )
    parser.add_argument(
        "--steps",
        type=int,
        metavar="N",
        help="of training, doubled for src_tgt and src_mix; default: the size's own",
    )
    parser.add_argument(
        "--device", default="cpu", metavar="NAME", help="cpu, cuda or cuda:N; default: cpu"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--jobs",
        type=int,
        metavar="N",
        help="processes; default: one for each core, or one on a GPU",
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    parser = add_command(commands, "report", report)
    parser.add_argument("results", type=Path, help="the folder of `cmtb experiment`")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: RESULTS/report")


def experiment(options: Options) -> None:
    """Train and score a grid of systems, languages, ratios and seeds.

    With no systems, languages, ratios or aligners named, it is the whole paper.
    Finished runs are skipped, and results of other data or configs are refused.
    """
    from cmtb_plugin.compiled import thread_count
    from cmtb_plugin.paper.grid import paper_grid, product_grid, run_grid
    from cmtb_plugin.paper.published import by_the_paper
    from cmtb_plugin.paper.results import SYSTEMS
    from cmtb_plugin.parser.grid_run import train_and_score
    from cmtb_plugin.pretrained.devices import on_device

    if options.data is None:
        raise CmtbError("name a data folder, with --data or CMTB_DATA.")
    for name in ("seeds", "steps", "jobs"):
        if getattr(options, name) is not None:
            check_range(f"--{name}", getattr(options, name), 1)
    seeds = options.seeds or (_PAPER_SEEDS if options.size == "paper" else None)
    if options.systems or options.languages or options.ratios or options.aligners:
        systems, languages = options.systems or list(SYSTEMS), options.languages or ["sv"]
        runs = product_grid(systems, languages, options.ratios, options.aligners, seeds or 1)
    else:
        runs = paper_grid(seeds)
    runs = [by_the_paper(run, options.size, options.steps) for run in runs]
    jobs = options.jobs or (thread_count() if options.device == "cpu" else 1)
    # A cluster's workers have GPUs that this machine may lack, and check the device themselves.
    with on_device(None if options.scheduler else options.device):
        failed = run_grid(
            runs,
            options.data,
            options.results,
            jobs,
            options.scheduler,
            options.device,
            train=train_and_score,
        )
    if failed:
        raise CmtbError(
            f"{len(failed)} of {len(runs)} runs failed. The same command tries them again."
        )


def report(options: Options) -> None:
    """Turn results into Markdown and LaTeX tables and plots."""
    from cmtb_plugin.paper.report import write_report
    from cmtb_plugin.paper.results import read_results

    folder = options.output or options.results / "report"
    write_report(read_results(options.results), folder)
    say(f"Wrote {folder / 'report.md'}, with report.tex and the plots beside it.")
