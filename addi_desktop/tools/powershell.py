"""How PowerShell is started, for a tool's step and for a command line alike."""

#: With NO_COLOR alone, errors are still coloured on Windows.
VARIABLES = {"NO_COLOR": "1", "TERM": "dumb"}
_SETUP = (
    "$ProgressPreference = 'SilentlyContinue'; $LASTEXITCODE = 0; "
    "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); "
    "$PSDefaultParameterValues['Out-File:Encoding'] = 'utf8'"
)


def arguments(work: str, ending: str) -> tuple[str, ...]:
    """`work` takes its text from a variable, because `pwsh` may be a batch file, whose arguments cmd evaluates.

    A table is printed only when its pipeline ends, so an `exit` before that would lose it.
    """
    line = f"{_SETUP}; . {{ {work} }} | Out-Default; {ending}"
    return ("-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", line)
