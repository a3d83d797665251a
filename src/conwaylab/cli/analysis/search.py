"""The command `life search`."""

from dataclasses import asdict
from json import dumps

from conwaylab.cli.analysis.flags import workers_option
from conwaylab.cli.console import print_message, print_result, progress_bar
from conwaylab.cli.options import command, json_option, option, scheduler_option
from conwaylab.core.errors import LifeError
from conwaylab.core.validation.numbers import parse_count
from conwaylab.system.files import remove_if_possible


@command
@option("--soups N", "How many soups to run, such as 10000 or 1e6.", parse_count, required=True)
@option("--seed TEXT", "The same text always gives the same soups. The default is random.")
@option("--rule RULE", "The rule, which must have two states.", default="B3/S23")
@option("--symmetry NAME", "The soups' symmetry, from C1 (none) to D8_1 (full).", default="C1")
@workers_option
@scheduler_option
@option("--checkpoint FILE", "Save progress here, and not in your data folder, and resume from it.")
@option("--gallery FILE", "Save the objects as moving pictures (.html) or as one pattern (.rle).")
@json_option
def search(
    soups: int,
    seed: str | None,
    rule: str,
    symmetry: str,
    workers: int | None,
    scheduler: str | None,
    checkpoint: str | None,
    gallery: str | None,
    json: bool,
) -> None:
    """Run many small random patterns, and count the objects that they leave.

    The random patterns are called soups. They are made and numbered as in apgsearch, the standard
    program for this job, and --symmetry takes its names. To resume a search that was stopped, run
    the same command again.
    """
    from conwaylab.analysis.separation.bitboard import parse_open_plane_rule
    from conwaylab.catalog.soups import as_symmetry
    from conwaylab.cli.analysis.search_checkpoint import default_checkpoint
    from conwaylab.files.access import require_distinct_files
    from conwaylab.files.checkpoints import lock_checkpoint
    from conwaylab.searches.search import SoupSearch

    symmetry = as_symmetry(symmetry)
    parsed_rule = parse_open_plane_rule(rule, "a search")
    gallery_file = None
    if gallery is not None:
        from conwaylab.cli.outputs import GalleryFile

        gallery_file = GalleryFile(gallery)
    require_distinct_files({"--gallery": gallery, "--checkpoint": checkpoint})
    # The default checkpoint is named after this key, which therefore must not change. C1 is left
    # out so that checkpoints from releases without --symmetry are still found.
    key = f"{parsed_rule} {soups} {seed!r}"
    if symmetry != "C1":
        key += f" {symmetry}"
    with lock_checkpoint(checkpoint) if checkpoint else default_checkpoint(key) as path:
        job = SoupSearch(soups, seed, parsed_rule, symmetry, path)
        if job.is_resumed:
            print_message(job.notice or "Resuming from the checkpoint.")
        try:
            with progress_bar("soups", soups) as progress:
                result = job.run(workers, scheduler, progress)
        except BaseException as error:
            if job.save_error:
                print_message(f"The latest counts could not be saved: {job.save_error}")
            if isinstance(error, KeyboardInterrupt):
                advice = " Run the same command to resume." if path and not job.save_error else ""
                print_message(f"Interrupted.{advice}")
            raise
        text = dumps(asdict(result)) if json else str(result)
        print_result(text, keep_running=gallery_file is not None)
        try:
            if gallery_file:
                gallery_file.save(result, parsed_rule)
        except (LifeError, KeyboardInterrupt):
            if job.save_error:
                print_message(f"The latest counts could not be saved: {job.save_error}")
            elif path:
                print_message("The search is saved. Run it again to write only the gallery.")
            raise
        if path and not checkpoint:
            remove_if_possible(path)
        elif job.save_error:
            raise job.save_error
