"""The first step of a command that is sure to play the game."""

from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project


def project_and_workers(
    context: typer.Context, jobs: int | None, scheduler: str | None
) -> "tuple[Project, Workers]":
    """Call this before importing the library, so that the game loads in the meantime."""
    from calibrate.children.python_server import waiting_server
    from calibrate.project.location import nearest_config

    server = context.with_resource(waiting_server(nearest_config()))

    from calibrate.games.launch import head_start
    from calibrate.project.folder import Project

    project = Project.find()
    game = context.with_resource(head_start(project, server))

    from calibrate.measure.runner import StartedWorkers

    return project, StartedWorkers(jobs, scheduler, show_progress=True, first_copy=game)
