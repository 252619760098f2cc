"""The commands, with their flags and help, as typer declares them."""
