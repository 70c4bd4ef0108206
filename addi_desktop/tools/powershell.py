"""How PowerShell is started, for a tool's step and for a command line alike."""

#: With NO_COLOR alone, errors are still coloured on Windows.
VARIABLES = {"NO_COLOR": "1", "TERM": "dumb"}
_SETUP = (
    "$ProgressPreference = 'SilentlyContinue'; $LASTEXITCODE = 0; "
    "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); "
    "$PSDefaultParameterValues['Out-File:Encoding'] = 'utf8'"
)
#: A table loses what does not fit the hidden console. Only PowerShell 7 has $IsWindows; 5.1 pads rows to the width.
_WIDEN = (
    "if ($IsWindows) { try { "
    "$Host.UI.RawUI.BufferSize = @{ Width = 300; Height = $Host.UI.RawUI.BufferSize.Height } } catch {} }"
)
#: A table is held back until its pipeline ends, so `exit`, `throw` or `break` would lose it. It therefore goes to a
#: pipeline of its own, which is ended at the latest when PowerShell is. `try` will not do, since within it an unknown
#: command stops the whole script. Only under the name Out-Default do programs still write straight to our pipe.
#: The variable is constant because many a script begins with `Remove-Variable *`.
_END_OUTPUT = "if ($AddiOut.To) { ${function:Out-Default} = $null; $AddiOut.To.End(); $AddiOut.To = $null }"
_BEGIN_OUTPUT = (
    "Set-Variable AddiOut @{ To = $null } -Option Constant; $AddiOut.To = { Out-Default }.GetSteppablePipeline(); "
    "if ($AddiOut.To) { $AddiOut.To.Begin($true); function Out-Default { process { $AddiOut.To.Process($_) } } }; "
    f"Register-EngineEvent PowerShell.Exiting -SupportEvent -Action {{ {_END_OUTPUT} }}"
)


def arguments(work: str, ending: str) -> tuple[str, ...]:
    """`work` takes its text from a variable, because `pwsh` may be a batch file, whose arguments cmd evaluates."""
    line = f"{_SETUP}; {_WIDEN}; {_BEGIN_OUTPUT}; . {{ {work} }} | Out-Default; {_END_OUTPUT}; {ending}"
    return ("-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", line)
