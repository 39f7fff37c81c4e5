"""The `viewshift` command."""

import sys
from collections import Counter
from io import TextIOWrapper
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

import viewshift
from viewshift.cli import (
    data_commands,
    export_commands,
    flow_commands,
    import_commands,
    model_commands,
    pose_commands,
    robustness_commands,
    studio_commands,
    training_commands,
)
from viewshift.cli.options import Device, Paths
from viewshift.errors import UserError


def open_window(
    paths: Paths,
    clip: Annotated[str | None, typer.Option(metavar="NAME", help="Start on this clip.")] = None,
    model: Annotated[
        list[str] | None, typer.Option(metavar="M", help="A model, or results. A second of one kind is compared.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Open the window on some data, on results, on a saved session or on an exported figure."""
    viewshift.show(*paths, clip=clip, models=model or (), device=device)


class _Command(TyperCommand):
    """Refuses a repeated option that takes one value, where the parser would keep the last without a word."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        typed = self.make_parser(ctx).parse_args(list(args))[2]
        for option, count in Counter(typed).items():
            if count == 1 or not isinstance(option, TyperOption) or option.multiple:
                continue
            if option.secondary_opts or not option.is_flag:  # a flag with no opposite means the same each time
                names = "/".join([*option.opts, *option.secondary_opts])
                raise UserError(f"{names} is given {count} times, and `{self.name}` takes one")
        return super().parse_args(ctx, args)


class _ExportCommand(TyperCommand):
    """Stands in for an export command until that is chosen, so that nothing else waits for its settings to load."""

    def make_context(self, info_name: str | None, *arguments: Any, **keywords: Any) -> Any:
        assert self.name
        chosen = _new_app()
        chosen.command(self.name, cls=_Command)(export_commands.with_flags(export_commands.COMMANDS[self.name]))
        return typer.main.get_command(chosen).make_context(info_name, *arguments, **keywords)


def _new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


app = _new_app()
app.command("open", cls=_Command)(open_window)
for module in (
    data_commands,
    studio_commands,
    model_commands,
    import_commands,
    robustness_commands,
    training_commands,
    flow_commands,
    pose_commands,
):
    for command in module.COMMANDS:
        app.command(cls=_Command)(command)
for name, export in export_commands.COMMANDS.items():
    app.command(name, cls=_ExportCommand, help=export.__doc__)(lambda: None)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    device: Device = "auto",
) -> None:
    """See what view-invariant action models have learned. With no command, opens the window."""
    if show_version and context.invoked_subcommand:
        raise UserError(f"--version takes no command; give it or `{context.invoked_subcommand}` alone")
    if show_version:
        print(f"viewshift {viewshift.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        viewshift.show(device=device)
    elif device != "auto":
        raise UserError(f"--device before a command is for the window alone; give `{context.invoked_subcommand}` first")


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error that is the user's to fix gets one line, and exit status 2."""
    if isinstance(sys.stdout, TextIOWrapper):  # a label may have letters that a redirected output's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with pose_commands.attending_videos():
            app(arguments, prog_name="viewshift")
    except (UserError, OSError) as error:
        print("viewshift:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(2)
